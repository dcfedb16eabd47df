import pytest

from tests.models.use.recordings import meeting, untrained


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return untrained(tmp_path_factory.mktemp("model"))


@pytest.fixture
def talk(tmp_path):
    return meeting(tmp_path / "talk.vtt")
