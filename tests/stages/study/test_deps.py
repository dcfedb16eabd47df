"""Each stage depends on the code that it imports and the data that it reads."""

import json
import os
import shutil
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from pipeline.base.code import PACKAGES
from pipeline.base.video.frames import sample_frames
from pipeline.base.video.writer import write_video
from stages.params import Params
from stages.tools.imports import SHAPES_NO_OUTPUT, StageCode
from stages.validate import stage_settings
from tests.helpers import ROOT, run
from tests.stages.study.studies import repro, repro_here, set_params

CODE = StageCode()
STAGES = {
    name: stage.get("do", stage)
    for name, stage in YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"].items()
}
AFTER_VALIDATE = [name for name in STAGES if name != "validate"]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize("stage", AFTER_VALIDATE)
def test_a_stage_depends_on_its_own_list_of_code_and_on_settings_that_are_written(stage):
    deps = STAGES[stage]["deps"]
    assert [dep for dep in deps if dep.startswith(("work/code", *PACKAGES))] == [
        f"work/code/{stage}.txt"
    ]
    assert not [file for file in CODE.of_stage(stage) if file.startswith("models/use")]
    named = {Path(dep.replace("${item}", "sti")).stem for dep in deps if "work/settings/" in dep}
    assert named <= set(stage_settings(Params(corpus="any")))


def test_what_the_stages_really_call_and_read_is_among_their_deps(finished):
    lock = YAML(typ="safe").load(finished / "dvc.lock")["stages"]
    del lock["validate"]
    for name, stage in lock.items():
        seen = json.loads((finished.parent / "spy" / f"sitecustomize.py.{name}.json").read_text())
        code = (finished / "work" / "code" / f"{name.partition('@')[0]}.txt").read_text().split()
        assert seen["called"], name
        outside = (
            set(seen["called"])
            - set(code)
            - {f"{it.replace('.', '/')}.py" for it in SHAPES_NO_OUTPUT}
        )
        assert outside <= {"stages/cli.py"}, name  # it flushes the output, after the stage
        known = [each["path"] for each in (*stage["deps"], *stage["outs"])] + ["results/frames"]
        unlisted = [
            path
            for path in seen["read"]
            if path.startswith(("work/", "results/"))
            and ".partial-" not in path
            and not any(Path(path).is_relative_to(each) for each in known)
        ]
        assert not unlisted, name


@pytest.mark.parametrize(
    ("file", "stage"),
    [
        ("pipeline/talk/samples/types.py", "train"),
        ("pipeline/inputs/features/table.py", "train"),
        ("pipeline/base/skeleton.py", "train"),
        ("pipeline/base/files.py", "split"),
        ("pipeline/inputs/settings.py", "players"),
        ("pipeline/results/report/page.html", "report"),
    ],
)
def test_code_that_is_far_from_a_stage_still_counts(file, stage):
    assert file in CODE.of_stage(stage)


def test_comments_and_other_commands_re_run_nothing(checkout):
    study = checkout
    for package in PACKAGES:
        for file in (study / package).rglob("*.py"):
            file.write_text(f"# a remark\n{file.read_text()}")
    for file in (study / "models" / "use").glob("*.py"):
        file.write_text(f"{file.read_text()}\nMESSAGE = 'reworded'\n")
    assert repro(study)[0] == {"validate", "scan"}


def test_a_new_module_counts_with_no_change_to_dvc_yaml(checkout):
    study = checkout
    (study / "pipeline" / "mine.py").write_text("SEED = 1\n")
    edit(
        study / "stages" / "split.py", "    games =", "    from pipeline import mine\n\n    games ="
    )
    assert "'split'" in run("dvc", "repro", "split", cwd=study).stdout.split("Running stage")[-1]
    (study / "pipeline" / "mine.py").write_text("SEED = 2\n")
    assert "Running stage 'split'" in run("dvc", "repro", "split", cwd=study).stdout


def test_a_video_overwritten_by_one_of_the_same_size_and_date_is_noticed(study):
    video = study / "corpus" / "videos" / "game-01.mp4"
    run("dvc", "repro", "scan", cwd=study)
    before, status = (study / "work/scan/media.parquet").read_bytes(), video.stat()
    with video.open("r+b") as file:
        file.seek(status.st_size // 2)
        file.write(b"other pixels")
    os.utime(video, ns=(status.st_atime_ns, status.st_mtime_ns))
    run("dvc", "repro", "scan", cwd=study)
    assert (study / "work/scan/media.parquet").read_bytes() != before


def test_a_video_added_beside_a_pose_file_reaches_the_contact_sheet(study):
    videos = study / "corpus" / "videos"
    frames = [frame for _, frame in sample_frames(videos / "game-01.mp4", 2.5)]
    write_video(videos / "game-02.mp4", frames, 2.5)
    assert "Running stage 'identities'" in run("dvc", "repro", "identities", cwd=study).stdout
    assert len(list((study / "results" / "frames").glob("*.jpg"))) == 2


def test_the_contents_of_train_init_count(study, tmp_path):
    parent = shutil.copytree(study / "results" / "model", tmp_path / "parent")
    set_params(study, {"train.init": str(parent)})
    listed = study / "work" / "scan" / "training-models.parquet"
    assert "work/scan/training-models.parquet" in STAGES["train"]["deps"]
    run("dvc", "repro", "scan", cwd=study)
    first = listed.read_bytes()
    shutil.copytree(parent / "sti", parent / "pcr", dirs_exist_ok=True)
    run("dvc", "repro", "scan", cwd=study)
    assert listed.read_bytes() != first


def test_a_moved_corpus_is_named_with_its_setting(study):
    (study / "corpus").rename(study / "moved")
    _, output = repro(study, check=False)
    assert "corpus: there is no such folder" in output and "in local.yaml" in output
    set_params(study, {"corpus": "moved"})
    assert repro_here(study) == {"validate", "demo", "scan", "report"}
