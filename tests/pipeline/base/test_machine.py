import os

import pytest

from pipeline.base.errors import InputError
from pipeline.base.machine import corpus_place, load_machine


@pytest.fixture(autouse=True)
def local(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("WHOM_")]:
        monkeypatch.delenv(name)
    return tmp_path / "local.yaml"


def test_the_environment_wins_over_the_file(local, monkeypatch):
    local.write_text("workers: 3\ndevice: cpu\nalphapose_gpus: [0, 1]\nalphapose_root: ap\n")
    monkeypatch.setenv("WHOM_WORKERS", "5")
    machine = load_machine()
    assert (machine.workers, machine.device, machine.alphapose_gpus) == (5, "cpu", "0,1")
    assert machine.alphapose_root == local.with_name("ap")


def test_another_file_can_be_named(tmp_path, monkeypatch):
    monkeypatch.setenv("WHOM_LOCAL", str(tmp_path / "mine.yaml"))
    with pytest.raises(InputError, match="WHOM_LOCAL"):
        load_machine()
    (tmp_path / "mine.yaml").write_text("workers: 7")
    assert load_machine().workers == 7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("worker: 2", "Did you mean workers"),
        ("workers: 0", "workers is 0"),
        ("device: gpu", "auto, cpu"),
        ("workers: 1\nworkers: 2", "local.yaml:2"),
        ("- 1", "no keys"),
    ],
)
def test_a_bad_file_is_refused(local, text, message):
    local.write_text(text)
    with pytest.raises(InputError, match=message):
        load_machine()


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("WHOM_WORKERS", "many")
    with pytest.raises(InputError, match="WHOM_WORKERS: workers is 'many'"):
        load_machine()


def test_a_corpus_lies_where_this_machine_says_even_for_an_experiment(local, monkeypatch):
    local.write_text("corpora:\n  corpora/games: ../my games\n")
    copy = local.parent / ".dvc/tmp/exps/standalone/tmp1"
    copy.mkdir(parents=True)
    for folder in (local.parent, copy):
        monkeypatch.chdir(folder)
        assert corpus_place("./corpora/games/").resolve() == local.parents[1] / "my games"
        assert corpus_place("inside").resolve() == local.with_name("inside")
