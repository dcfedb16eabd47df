import errno
import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline.base import hashes
from pipeline.base.errors import InputError
from pipeline.base.files import (
    atomic_file,
    content_hash,
    new_folder,
    os_fault,
    remove_folder,
    store_folder,
    write_text,
)
from tests.helpers import ROOT, lacking, run


def test_a_full_disk_is_named_with_the_file_that_was_asked_for(tmp_path):
    if not Path("/dev/full").exists():
        lacking("/dev/full")
    with pytest.raises(OSError) as error, atomic_file(tmp_path / "answers.csv") as partial:
        partial.symlink_to("/dev/full")
        partial.write_text("rows")
    assert str(os_fault(error.value)).startswith(f"{tmp_path / 'answers.csv'}: the disk is full.")
    assert not list(tmp_path.iterdir())


def test_a_store_that_cannot_be_written_is_named_with_its_variable(tmp_path, monkeypatch):
    (tmp_path / "file").write_text("content")
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "file" / "store"))
    with pytest.raises(OSError) as error:
        store_folder("pose")
    assert "WHOM_CACHE" in os_fault(error.value).fix
    monkeypatch.setattr(hashes, "_SETTLED_SECONDS", -1)
    assert hashes.remembered_hash(tmp_path / "file") == content_hash(tmp_path / "file")


@pytest.mark.parametrize("damage", [lambda _: b"", lambda old: b"0" * 8 + old[8:], bytes.upper])
def test_a_damaged_remembered_hash_is_worked_out_again(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "store"))
    monkeypatch.setattr(hashes, "_SETTLED_SECONDS", -1)
    video = tmp_path / "game.mp4"
    video.write_bytes(b"frames")
    hashes.remembered_hash(video)
    (entry,) = store_folder("hashes").iterdir()
    sound = entry.read_bytes()
    entry.write_bytes(damage(sound))
    assert hashes.remembered_hash(video) == content_hash(video)
    assert entry.read_bytes() == sound


def test_read_only_files_are_removed_where_the_system_refuses_as_windows_does(
    tmp_path, monkeypatch
):
    unlink = os.unlink

    def as_on_windows(path, *, dir_fd=None):
        if not os.stat(path, dir_fd=dir_fd).st_mode & stat.S_IWUSR:
            raise PermissionError(errno.EACCES, "Access is denied", path)
        unlink(path, dir_fd=dir_fd)

    objects = tmp_path / "clone" / ".git" / "objects"
    objects.mkdir(parents=True)
    (objects / "pack").touch(0o444)
    monkeypatch.setattr(os, "unlink", as_on_windows)
    shutil.rmtree(tmp_path / "clone", ignore_errors=True)
    assert objects.exists()
    remove_folder(tmp_path / "clone")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_permissions_and_its_link(tmp_path, mode):
    (key := tmp_path / "key.csv").write_text("old")
    key.chmod(mode)
    (link := tmp_path / "link.csv").symlink_to(key)
    write_text(link, "new")
    assert link.is_symlink() and key.read_text() == "new"
    assert stat.S_IMODE(key.stat().st_mode) == mode


@pytest.mark.parametrize("spelling", ["study", "nowhere/../study", "link", "study/x/..", "."])
def test_a_new_folder_never_takes_the_place_of_another(tmp_path, monkeypatch, spelling):
    monkeypatch.chdir(tmp_path)
    write_text(Path("study/notes.txt"), "mine")
    Path("link").symlink_to("study")
    with pytest.raises(InputError, match="exists already"), new_folder(Path(spelling)):
        pass
    assert sorted(map(str, Path().rglob("*"))) == ["link", "study", "study/notes.txt"]


@pytest.mark.parametrize("exists", [False, True])
def test_a_killed_run_does_not_block_the_next_and_is_cleared_by_it(tmp_path, exists):
    study = tmp_path / "study"
    if exists:
        study.mkdir()
    killed = (
        "import os, pathlib, signal, sys; from pipeline.base.files import new_folder\n"
        "with new_folder(pathlib.Path(sys.argv[1])) as folder:\n"
        "    (folder / 'half').touch(); os.kill(os.getpid(), signal.SIGKILL)"
    )
    assert run("python", "-c", killed, study, cwd=ROOT, check=False).returncode == -signal.SIGKILL
    with new_folder(study) as folder:
        (folder / "whole").touch()
    assert sorted(tmp_path.rglob("*")) == [study, study / "whole"]


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_short_is_an_error(tmp_path, unbuffered):
    import resource

    with (tmp_path / "out.csv").open("wb") as output:
        result = subprocess.run(
            [sys.executable, "-B", "-m", "stages", "convert", "examples/meeting.vtt"],
            cwd=ROOT,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert result.returncode == 1
    assert result.stderr.startswith("error: standard output:") and result.stderr.count("\n") == 1
