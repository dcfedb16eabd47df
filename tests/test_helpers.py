import re

import pytest

from tests.helpers import ROOT, lacking


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail), ("", pytest.skip)])
def test_what_a_test_lacks_is_a_failure_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as ended:
        lacking("its data")
    assert ended.type is outcome.Exception


def test_no_test_skips_but_through_lacking():
    skips = re.compile(r"\b(skip|skipif|importorskip)\(")
    files = (ROOT / "tests").rglob("*.py")
    assert [file.name for file in files if skips.search(file.read_text("utf-8"))] == ["helpers.py"]
