"""docs/extending.md, followed to the letter in a study."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML

from models.core.added import pose_cues, word_cues
from models.core.folders import read_card
from models.core.saving import load_model
from pipeline.base.errors import InputError
from stages import layout
from stages.params import load_params
from stages.stored import stored_examples
from stages.tools.study import make_study
from stages.tools.sweep.plan import Planner
from stages.tools.sweep.read import find_sweep
from stages.validate import stage_code, stage_settings
from tests.helpers import ROOT, whom
from tests.models.tiny import tiny_language_model
from tests.pipeline.inputs.features.tiny import make_corpus
from tests.stages.study.studies import QUICK, repro_here, set_params

PAGE = (ROOT / "docs" / "extending.md").read_text()
FILES = dict(re.findall(r"`(additions/\w+\.py)`.*?```python\n(.*?)```", PAGE, re.S))
LISTED = YAML().load(re.search(r"```yaml\n(.*?)```", PAGE, re.S)[1])["model"]["additions"]
TRAINING = {"validate", "scan", "train@sti", "evaluate@sti"}


@pytest.fixture(autouse=True)
def extended(tmp_path, monkeypatch):
    make_study(tmp_path / "study", make_corpus(tmp_path / "corpus"), "demo")
    monkeypatch.chdir(tmp_path / "study")
    Path("additions").mkdir()
    for name, code in FILES.items():
        assert code.count("\n") <= 40
        Path(name).write_text(code)
    assert len(FILES) == 3
    set_params(".", QUICK | {"tasks": ["sti"], "model.additions": LISTED})


def append(name, text):
    with Path(name).open("a") as file:
        file.write(text)


def test_the_cues_reach_the_model_and_an_edit_trains_only_what_uses_them(tmp_path):
    encoder = tiny_language_model(tmp_path / "encoder")
    set_params(".", {"model.kind": "pointer", "model.language_model": str(encoder)})
    assert "baseline@sti" in repro_here(".", "evaluate@sti")
    card = load_model(layout.MODEL / "sti").card
    assert not read_card(layout.BASELINE / "sti").model.additions
    # Each line is a question, and the three players speak in turn.
    examples = stored_examples("sti", card.data.samples, "test")[0][:3]
    assert word_cues(card, examples).ravel().tolist() == [0, 0, 0, 1, 0, 0, 1, 1, 0]
    # The first speaker sits at the left, so both others are on the same side.
    own, second, third = pose_cues(card, examples, card.data.windows.steps)[:3, :, 0]
    assert not own.any() and second.all() and np.array_equal(second, third)

    append("additions/recent.py", "UNUSED = 1\n")
    append("additions/asked.py", "# a remark\n")
    assert repro_here(".", "evaluate@sti") == {"validate", "scan"}
    append("additions/reach.py", "EDITED = 1\n")
    with pytest.raises(InputError, match=r"another version of additions/reach\.py"):
        read_card(layout.MODEL / "sti")
    assert repro_here(".", "evaluate@sti") == TRAINING


def test_a_kind_is_trained_and_scored_but_never_run_from_a_models_folder(tmp_path, monkeypatch):
    set_params(".", {"model.kind": "recent"})
    repro_here(".", "evaluate@sti")
    staged = json.loads((layout.EVALUATION / "sti/metrics.json").read_text())
    own = json.loads(whom("evaluate", layout.MODEL, tmp_path / "corpus", "--json").stdout)
    assert own["sti"]["accuracy"] == pytest.approx(staged["accuracy"])
    # Lines go to the next speaker: unranked in the first two lines, then the one before the last.
    odds = load_model(layout.MODEL / "sti").network.odds.exp().tolist()
    assert odds == pytest.approx([1 / 6, 5 / 5, 1 / 1, 3 / 10])

    monkeypatch.chdir(shutil.copytree(layout.MODEL, tmp_path / "downloaded"))
    with pytest.raises(InputError, match=r"it needs additions/recent\.py"):
        load_model(Path("sti"))
    shutil.copytree(tmp_path / "study/additions", "additions")
    with pytest.raises(InputError, match="never run"):
        load_model(Path("sti"))


def test_a_sweep_switches_a_cue_off():
    set_params(".", {"model.kind": "pointer"})
    Path("mine.yaml").write_text(f"rows:\n  {re.search('`(no reach: .*?)`', PAGE)[1]}\n")
    rows = Planner(1, None).plan(find_sweep("mine.yaml"), [])
    assert [list(row.params.model.additions) for row in rows] == [["asked", "reach"], ["asked"]]


def test_a_paper_model_depends_on_nothing_of_pointers():
    set_params(".", {"model.kind": "paper"})
    params = load_params()
    assert not [file for file in stage_code(params)["train"] if "pointer" in file]
    assert "models/paper/network.py" in stage_code(params)["train"]
    model = stage_settings(params)["model"]
    assert model["additions"] == {} and "pointer" not in model


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model.additions.asked.line": 1}, r"asked\.line is 1.*'lines': 1"),
        ({"model.additions.asked.lines": "two"}, r"asked\.lines is 'two'"),
        ({"model.additions.aksed": {}}, r"no additions/aksed\.py"),
        ({"model.kind": "papr"}, "'papr'.*Choose paper, pointer"),
        ({"model.kind": "asked"}, "does not define `fit` and `scores`"),
    ],
)
def test_a_mistake_is_named_before_any_work(changes, message):
    set_params(".", changes)
    with pytest.raises(InputError, match=message):
        load_params()
