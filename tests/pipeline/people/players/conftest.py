import pytest

from tests.pipeline.people.players.scenes import Scene


@pytest.fixture(params=[(2.5, False), (30, False), (2.5, True)], ids=["slow", "fast", "pixels"])
def scene(request):
    fps, pixels = request.param
    return Scene(fps=fps, pixels=pixels)
