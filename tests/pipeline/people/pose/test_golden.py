import pytest

from pipeline.people.pose import appearance, linking
from pipeline.people.pose.builtin import landmarks
from pipeline.people.pose.versions import METHOD_VERSIONS
from tests.pipeline.people.pose.golden import CASES, differences, file_of

NEEDS = {"builtin-drawn": ["models"], "builtin-filmed": ["slow_detector", "data"]}


def changes(case, request, tmp_path):
    given = {name: request.getfixturevalue(name) for name in NEEDS.get(case, ())}
    return differences(CASES[case](tmp_path, given.get("data")), case)


@pytest.mark.parametrize("case", CASES)
def test_results_change_only_with_their_version(case, request, tmp_path):
    record = "run `python -m tests.pipeline.people.pose.golden`"
    assert file_of(case).exists(), f"This version has no recorded results: {record}."
    raise_it = f"Raise this method's number in pipeline/people/pose/versions.py, and {record}."
    assert changes(case, request, tmp_path) == [], raise_it


def test_every_method_has_a_case():
    assert {case.partition("-")[0] for case in CASES} == set(METHOD_VERSIONS)


@pytest.mark.parametrize(
    ("case", "module", "name", "value"),
    [
        ("builtin-drawn", landmarks, "_PEAK_REACH", 1),
        ("appearance", appearance, "_TORSO_SPAN", (0.1, 2.0)),
        ("results", linking, "_MAX_MOVE", 0.5),
    ],
)
def test_a_changed_threshold_is_noticed(case, module, name, value, request, tmp_path, monkeypatch):
    monkeypatch.setattr(module, name, value)
    assert changes(case, request, tmp_path)
