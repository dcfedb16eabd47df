"""docs/extending.md, followed to the letter in a study."""

import json
import re
import sys

import pytest

from tests.helpers import ROOT, run, whom
from tests.stages.study.studies import set_params

CUE, KIND = re.split(r"^## .*", (ROOT / "docs" / "extending.md").read_text(), flags=re.M)[1:]


def follow(section, study):
    """Each block goes into the file that was last named before it."""
    for named, language, block in re.findall(r"`([\w/]+\.py)`|```(\w+)\n(.*?)```", section, re.S):
        if named:
            path = study / named
            if path.name == "__init__.py":
                path.parent.mkdir()
                path.touch()
        elif language == "python":
            path.write_text(block)
        else:
            old, new = (
                "\n".join(line[1:] for line in block.splitlines() if line[0] == sign)
                for sign in "-+"
            )
            assert path.read_text().count(old) == 1, old
            path.write_text(path.read_text().replace(old, new))


def test_a_cue_and_a_kind_are_added_as_the_page_says(study):
    command = ("evaluate", "results/model", "corpus", "--json")
    for section, kind, edited in (
        (CUE, "turns", "models/pointer/turns.py"),
        (KIND, "recent", "models/recent/model.py"),
    ):
        follow(section, study)
        set_params(study, {"model.kind": kind})
        ran = run("dvc", "repro", "evaluate@sti", cwd=study).stdout
        assert "Running stage 'train@sti'" in ran and "Running stage 'pose'" not in ran
        card = json.loads((study / "results/model/sti/model.json").read_text())
        assert card["model"]["kind"] == kind and edited in card["edited_code"]

        installed = whom(*command, cwd=study, check=False)
        assert installed.returncode == 1 and "python -m stages evaluate" in installed.stderr

    own = json.loads(run(sys.executable, "-m", "stages", *command, cwd=study).stdout)
    staged = json.loads((study / "results/evaluate/sti/metrics.json").read_text())
    assert own["sti"]["accuracy"] == pytest.approx(staged["accuracy"])
