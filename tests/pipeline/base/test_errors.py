import logging
import re
from pathlib import Path

import pytest

from pipeline.base.errors import muted, notice, shell_line, warn
from tests.helpers import ROOT, run


def test_messages_go_through_logging_and_can_be_muted(capsys, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("whom"), "propagate", True)
    with muted():
        warn("unseen")
    warn("100% odd")
    notice("done")
    assert capsys.readouterr().err == "warning: 100% odd\ndone\n"
    assert ("whom", logging.WARNING, "100% odd") in caplog.record_tuples


@pytest.mark.parametrize("name", ["week 1.csv", "Ann's $HOME; (2).csv", "-n.csv", "Zoë*.csv"])
def test_a_suggested_command_can_be_pasted(tmp_path, name):
    (tmp_path / name).write_text("found")
    assert run("sh", "-c", shell_line("cat", Path(name)), cwd=tmp_path).stdout == "found"


def test_no_message_puts_a_bare_path_into_a_command():
    command = r"(?:`|: |[Rr]un )(?:whom|dvc|git|pip|ffmpeg|cd|cp|mv|rm) (?:[\w.=-]+ )*"
    bare_path = re.compile(rf"{command}\{{[\w.]*(?:path|file|folder|source|output|video)\w*\}}")
    assert bare_path.search('f"Give the answers: whom predict {path} -o answers.csv"')
    sources = [
        file for name in ("pipeline", "models", "stages") for file in ROOT.glob(f"{name}/**/*.py")
    ]
    assert not [file for file in sources if bare_path.search(file.read_text(encoding="utf-8"))]
