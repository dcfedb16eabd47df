"""What a model folder says of itself, and what happens when it is damaged or not ours."""

import json
from pathlib import Path

import pytest
import torch

from models.core.card import Source, TrainedOn
from models.core.language import load_tokenizer
from models.core.model import build_model
from models.core.saving import load_model, save_model
from models.training.fit import fit
from pipeline.base.errors import InputError
from pipeline.base.version import VERSION
from tests.models.tiny import make_card, make_examples

EDIT = {"models/pointer/turns.py": "0123"}


@pytest.fixture
def saved(bert, tmp_path):
    save_model(build_model(make_card(bert)), tmp_path / "sti")
    return tmp_path / "sti"


def change_json(path, **keys):
    path.write_text(json.dumps(json.loads(path.read_text()) | keys))


def test_the_weights_are_as_readable_as_any_new_file(saved):
    (saved / "plain").touch()
    assert {path.stat().st_mode for path in saved.rglob("*.*")} == {
        (saved / "plain").stat().st_mode
    }


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "tokenizer_config.json"])
@pytest.mark.parametrize("content", [None, "", "[1]", '{"cut'])
def test_a_damaged_language_folder_is_named_as_part_of_the_model(saved, file, content):
    path = saved / "language" / file
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(InputError, match="Copy or train the model again") as error:
        load_model(saved)
    assert Path(error.value.faults[0].file).is_relative_to(saved / "language")


def test_code_in_a_model_folder_is_never_offered(saved, tmp_path, monkeypatch):
    prompts = []
    monkeypatch.setattr("builtins.input", lambda prompt: prompts.append(prompt) or "y")
    (saved / "language/own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForMaskedLM": "own.Model"}
    change_json(saved / "language/config.json", model_type="own", auto_map=classes)
    with pytest.raises(InputError, match="code of its own"):
        load_model(saved)
    assert not prompts and not (tmp_path / "ran").exists()


def test_a_first_use_offline_says_so(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="downloaded at its first use"):
        load_tokenizer("nobody/never-downloaded")


def test_a_model_of_an_edited_copy_is_refused_only_for_edits_to_its_own_kind(saved):
    change_json(saved / "model.json", edited_code={"models/paper/poses.py": "4567"})
    assert load_model(saved).card.model.kind == "pointer"
    change_json(saved / "model.json", edited_code=EDIT | {"models/paper/poses.py": "4567"})
    with pytest.raises(InputError, match=r"turns\.py, .*python -m stages evaluate"):
        load_model(saved)


def test_a_studys_own_kind_is_refused_for_its_edits_and_not_as_damage(saved):
    change_json(saved / "model.json", edited_code=EDIT, model={"kind": "mine"})
    with pytest.raises(InputError, match="python -m stages"):
        load_model(saved)


@pytest.mark.parametrize(("version", "fix"), [(2, "Upgrade whom"), (0, f"Use whom {VERSION}")])
def test_another_version_of_the_method_is_refused(saved, version, fix):
    change_json(saved / "model.json", method_version=version)
    with pytest.raises(InputError, match=fix):
        load_model(saved)


def test_fine_tuning_remembers_what_the_parent_saw(tmp_path):
    def card(train=None, **seen):
        made = make_card(kind="turns", train=train)
        return made.model_copy(update={"trained_on": TrainedOn(**seen)})

    parent = card(corpus="demo", synthetic=True, games=["a"], val_games=["b"])
    save_model(build_model(parent), tmp_path / "sti")
    ours = card({"init": str(tmp_path)}, corpus="ours", games=["c"], val_games=["d"])
    seen = fit(ours, make_examples(4), [], torch.device("cpu")).card.trained_on
    assert (seen.synthetic, seen.games, seen.val_games) == (True, ["a", "c"], ["b", "d"])
    assert seen.sources == [Source(name="demo", synthetic=True), Source(name="ours")]
