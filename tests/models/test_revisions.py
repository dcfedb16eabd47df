import json

import pytest

from models.core.folders import read_card
from models.core.settings import ModelSettings
from pipeline.base.hub import PINNED, HubModel
from pipeline.inputs.feature_settings import FeatureSettings
from tests.models.use.recordings import untrained

ROBERTA = "FacebookAI/roberta-base"


@pytest.mark.parametrize(
    ("settings", "revision"),
    [
        ({"language_model": ROBERTA}, PINNED[ROBERTA]),
        ({"language_model": "maker/other"}, "main"),
        ({"language_model": ROBERTA, "revision": "v2"}, "v2"),
        ({"language_model": ROBERTA, "kind": "reader", "reader": {"revision": "v1"}}, "v1"),
        ({"language_model": "maker/other", "reader": {"revision": "v1"}}, "main"),
    ],
)
def test_a_name_means_its_own_pinned_commit_unless_a_setting_gives_another(settings, revision):
    assert ModelSettings.model_validate(settings).language.revision == revision


def test_the_card_records_the_commit_that_a_branch_meant(tmp_path, bert, monkeypatch):
    (snapshot := tmp_path / ("c" * 40)).symlink_to(bert)
    monkeypatch.setattr(HubModel, "folder", lambda _: snapshot)
    folder = untrained(tmp_path / "model", ["sti"], "pointer", language_model="maker/other") / "sti"
    assert read_card(folder).model.revision == snapshot.name
    assert str(tmp_path) not in json.dumps([path.read_text() for path in folder.rglob("*.json")])


def test_image_models_have_their_revisions_written_out_for_the_card():
    settings = FeatureSettings(crop_model="maker/other").with_revisions()
    assert settings.frame_revision == PINNED["facebook/dinov2-small"]
    assert settings.crop_revision == "main"
