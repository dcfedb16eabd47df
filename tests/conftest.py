import os
from pathlib import Path

import pytest
from hypothesis import settings

from pipeline.base.errors import InputError
from tests.helpers import ROOT, lacking

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The real transcripts, videos and pose files, which are not part of the repository."""
    folder = Path(os.environ.get("WHOM_TEST_DATA", ROOT.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        lacking("real test data: set WHOM_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def ready_model():
    from models.reader.encoder import ready_encoder

    try:
        ready_encoder()
    except InputError:
        lacking("the ready model's language model, from the Hugging Face Hub")


@pytest.fixture(scope="session", autouse=True)
def private_store(tmp_path_factory):
    """Keep tests out of the user's own store."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WHOM_CACHE", str(tmp_path_factory.mktemp("store")))
        yield
