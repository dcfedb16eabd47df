import json

import pytest
from ruamel.yaml import YAML

from pipeline.base.errors import InputError
from stages import validate
from stages.params import defaulted_keys, load_params
from stages.tools.study import preset_text
from tests.helpers import ROOT

PRESETS = sorted((ROOT / "presets").glob("*.yaml"))


def edited(tmp_path, old, new):
    text = (ROOT / "presets" / "demo.yaml").read_text()
    assert text.count(old) == 1
    (tmp_path / "params.yaml").write_text(text.replace(old, new))
    return tmp_path / "params.yaml", text[: text.index(old)].count("\n") + 1


@pytest.mark.parametrize("preset", PRESETS, ids=lambda path: path.stem)
def test_a_preset_is_written_out_with_every_setting_and_means_the_same(preset):
    text = preset_text(preset.stem)
    assert YAML(typ="safe", pure=True).load(text) == load_params(preset).model_dump(mode="json")
    assert "# let STI answer Nobody" in text


def test_the_demo_preset_explains_every_setting():
    assert defaulted_keys(load_params(ROOT / "presets" / "demo.yaml")) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "batch_size: 16",
            "batchsize: 16",
            "train.batchsize is not a setting. Did you mean batch_size?",
        ),
        ("train:", "trian:", "trian is not a setting. Did you mean train?"),
        ("batch_size: 16", "batch_size: many", "train.batch_size is 'many'"),
        ("batch_size: 16", "batch_size: 16.5", "train.batch_size is 16.5"),
        ("permute: true", "permute: no", "train.permute is 'no'"),
        ("length: 3.0", "length: 3,0", "windows.length is '3,0'"),
        ("length: 3.0", "length: .nan", "windows.length is nan"),
        ("buffer: last_seen", "buffer: last", "players.buffer is 'last'"),
        ("corpus: data/demo", "corpus: 007", "corpus is 7"),
        ("[sti, pcr, mpp]", "[sti, pcx]", "tasks.1 is 'pcx'"),
        ("version: 1", "version: 2", "version is 2"),
        ("test: 0.2", "test: 0.2: 3", "not valid YAML"),
    ],
)
def test_a_bad_setting_is_named_with_its_line(tmp_path, old, new, message):
    path, line = edited(tmp_path, old, new)
    with pytest.raises(InputError) as error:
        load_params(path)
    assert message in str(error.value)
    assert error.value.faults[0].line == line


def test_words_and_numbers_are_read_as_dvc_reads_them(tmp_path):
    assert (
        load_params(edited(tmp_path, "buffer: last_seen", "buffer: off")[0]).players.buffer == "off"
    )
    assert load_params(edited(tmp_path, "length: 3.0", "length: 5e-1")[0]).windows.length == 0.5
    assert load_params(edited(tmp_path, "length: 3.0", "length: 5")[0]).windows.steps == 13


def test_a_model_that_training_would_delete_cannot_be_fine_tuned(tmp_path):
    with pytest.raises(InputError, match="copy it out"):
        load_params(edited(tmp_path, "init: null", "init: results/model")[0])


def test_a_file_that_is_cut_short_says_which_keys_take_defaults(tmp_path, monkeypatch, capsys):
    text = (ROOT / "presets" / "demo.yaml").read_text()
    monkeypatch.chdir(tmp_path)
    for content in (text, text[: text.index("  learning_rate:")]):
        (tmp_path / "params.yaml").write_text(content)
        validate.run(load_params())
        said = capsys.readouterr().err
        assert bool(said) == (content != text)
    assert "8 key(s) are not in params.yaml" in said
    assert json.loads((tmp_path / "work/settings/train.json").read_text())["learning_rate"] == 5e-5


@pytest.mark.parametrize("sound", ["false", "true"])
def test_an_earlier_releases_demo_sound_opens_and_warns_if_on(tmp_path, monkeypatch, capsys, sound):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "params.yaml").write_text(f"corpus: data/demo\ndemo: {{games: 7, sound: {sound}}}")
    validate.run(load_params())
    assert ("the spoken game is no longer added" in capsys.readouterr().err) == (sound == "true")
    demo = json.loads((tmp_path / "work/settings/demo.json").read_text())
    assert demo["games"] == 7 and "sound" not in demo
