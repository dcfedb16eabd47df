import errno
import os
import shutil
import stat
from pathlib import Path

import pytest

from pipeline.base import hashes
from pipeline.base.files import atomic_file, content_hash, os_fault, remove_folder, store_folder
from tests.helpers import lacking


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
