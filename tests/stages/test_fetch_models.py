"""test_nothing_leaves.py fetches the real models, and runs from their folder."""

import pytest

from pipeline.base.errors import InputError
from stages.tools import fetch_models


def test_a_users_file_with_a_models_name_is_kept(tmp_path, monkeypatch):
    def copy(folder):
        (folder / "model.onnx").write_text("fetched")

    monkeypatch.setattr(fetch_models, "copy_pose_models", copy)
    (own := tmp_path / "model.onnx").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        fetch_models.fetch_models(tmp_path, ["pose"], None, overwrite=False)
    assert own.read_text() == "mine"
    fetch_models.fetch_models(tmp_path, ["pose"], None, overwrite=True)
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == ["fetched", "mine"]
