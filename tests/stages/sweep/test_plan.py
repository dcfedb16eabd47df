"""What is run, what is refused and what is kept, with a runner that trains nothing."""

import shutil
from pathlib import Path

import pytest

from pipeline.base.errors import InputError
from pipeline.corpus.write import write_corpus_json
from stages.tools.sweep.read import find_sweep
from stages.tools.sweep.run import run_sweep
from tests.stages.sweep.conftest import Runs, set_params
from tests.stages.sweep.test_table import answers

pytestmark = pytest.mark.usefixtures("study")


@pytest.fixture
def runs_of():
    """Runs a sweep, and gives the runs that it had to train."""
    runs = []
    runner = Runs(lambda run: runs.append(run) or {task: answers(1, 2) for task in run.tasks})

    def sweep(name, seeds=1, **options):
        runs.clear()
        run_sweep(find_sweep(name), runner, seeds=seeds, **options)
        return list(runs)

    return sweep


def labels(runs):
    return [run.label for run in runs]


def test_a_row_is_run_once_across_sweeps_and_seeds(runs_of):
    assert len(runs_of("context")) == 3
    assert labels(runs_of("Table 7")) == ["without permutation, seed 0"]
    later = runs_of("7", seeds=2)
    assert labels(later) == ["without permutation, seed 1", "with permutation, seed 1"]
    assert [run.variant.params.train.seed for run in later] == [1, 1]
    assert runs_of("permutation", seeds=2, tasks=["pcr"]) == []


@pytest.mark.parametrize(
    ("file", "addition", "again"),
    [
        ("../corpus/transcripts/one.txt", "Ann (00:15): Hi\n", 2),
        ("dvc.yaml", "# edited\n", 2),
        ("../corpus/games.csv", "\n", 0),
        ("params.yaml", "# a comment\n", 0),
    ],
)
def test_a_run_is_repeated_when_its_data_or_code_changes(file, addition, again, runs_of):
    runs_of("permutation")
    Path(file).write_text(Path(file).read_text() + addition)
    assert len(runs_of("permutation")) == again


def test_a_corpus_that_changes_during_a_run_stops_the_sweep():
    def runner(run):
        Path("../corpus/transcripts/one.txt").write_text("Ann (00:01): Hi Bob\n")
        return {task: answers(1) for task in run.tasks}

    with pytest.raises(InputError, match="changed during the sweep"):
        run_sweep(find_sweep("permutation"), Runs(runner), seeds=1)
    assert not Path("sweeps").exists()


def test_an_edited_table_is_refused_before_any_run_and_kept_on_overwrite(runs_of):
    runs_of("permutation")
    Path("sweeps/permutation.tex").write_text("% for the paper")
    with pytest.raises(InputError, match=r"permutation\.tex: it has been changed"):
        run_sweep(find_sweep("permutation"), Runs(pytest.fail), seeds=2)
    runs_of("permutation", overwrite=True)
    assert Path("sweeps/permutation.tex.bak").read_text() == "% for the paper"


def test_only_tasks_with_samples_are_run(runs_of):
    Path("../corpus/transcripts/one.txt").write_text("Ann (00:01): Hi Bob\n")
    assert {run.tasks for run in runs_of("context")} == {("mpp",)}
    with pytest.raises(InputError, match="samples of sti"):
        runs_of("context", tasks=["sti"])


def test_a_row_that_lacks_its_files_is_marked_and_the_rest_run(runs_of):
    for folder in ("videos", "poses"):
        shutil.rmtree(f"../corpus/{folder}")
    assert labels(runs_of("crops")) == ["keypoints, seed 0"]
    table = Path("sweeps/crops.md").read_text()
    assert "not run: no videos or poses" in table and "corpus has no poses" in table


def test_a_table_says_when_its_keypoints_are_simulated(runs_of):
    runs_of("gaze")
    assert "are simulated" not in Path("sweeps/gaze.md").read_text(encoding="utf-8")
    write_corpus_json(Path("../corpus"), synthetic_poses=True)
    runs_of("gaze")
    assert "keypoints of corpus are simulated" in Path("sweeps/gaze.md").read_text(encoding="utf-8")


def test_the_papers_figures_stand_only_beside_its_benchmark(runs_of):
    Path("../corpus/corpus.json").unlink()
    runs_of("context")
    table = Path("sweeps/context.md").read_text()
    assert "Paper" not in table and "synthetic" not in table


def test_a_users_file_gains_a_base_row_and_its_folders_count_by_content(runs_of):
    Path("encoder").mkdir()
    Path("mine.yaml").write_text("rows:\n  local:\n    model: {language_model: encoder}\n")
    base, local = runs_of("mine.yaml")
    assert base.label == "params.yaml, seed 0"
    assert local.variant.params.model.language_model == "encoder"
    Path("encoder/config.json").write_text("{}")
    assert labels(runs_of("mine.yaml")) == ["local, seed 0"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("ok: {train.epochs: 77}\n  b: {model.gase: no}", r"mine.yaml:3: .*Did you mean gaze"),
        ("a: {train.epochs: 0}\n  b: {model.gaze: 3}", r"(?s):2: .*epochs is 0.*:3: .*gaze is 3"),
        ("a: {train.epochs: [1, 2]}", "train.epochs is"),
        ("a: {train.epochs.more: 1}", "is not a setting"),
        ("a: {train.epochs: 3, train: {epochs: 4}}", "sets a key twice"),
        ("a: {train.seed: 0}", "come to the same settings"),
        ("a: {corpus: nowhere}", "no such folder"),
        ("a: {train.init: old, model.gaze: false}", "train.init is set"),
        ("a: &loop {b: *loop}", "mine.yaml:2"),
        ("a: 3", "holds no settings"),
        ("- a", "holds no rows"),
        ("a: {}\n  a: {}", "mine.yaml:3: this is not valid YAML"),
    ],
)
def test_a_bad_row_is_refused_before_any_run(rows, message):
    Path("mine.yaml").write_text(f"rows:\n  {rows}\n")
    with pytest.raises(InputError, match=message):
        run_sweep(find_sweep("mine.yaml"), Runs(pytest.fail), seeds=1)


def test_a_bad_request_is_refused(study, runs_of):
    set_params(study, {"players.buffer": "off"})
    for name, options, message in (
        ("table8", {}, "no such sweep"),
        ("transfer", {}, "Add --test-corpus"),
        ("table2", {"tasks": ["mpp"]}, "has no task 'mpp'"),
        ("correction", {}, "come to the same settings"),
    ):
        with pytest.raises(InputError, match=message):
            runs_of(name, **options)


def test_a_reply_model_in_a_folder_counts_by_its_content(runs_of, study):
    (config := study / "encoder" / "config.json").parent.mkdir()
    config.write_text("{}")
    set_params(study, {"model.reader.reply_model": "encoder"})
    assert [len(runs_of("permutation")) for _ in range(2)] == [2, 0]
    config.write_text('{"changed": true}')
    assert len(runs_of("permutation")) == 2
