"""The rule itself. tests/stages/test_nothing_is_lost.py aims every command at it."""

import stat

import pytest

from pipeline.base.errors import InputError
from pipeline.base.files import write_text
from pipeline.results.guard import Guard


def write(path, text, command="predict", **options):
    with Guard(command, **options).writing(path):
        write_text(path, text)
    return path


def contents(folder):
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.mark.parametrize(
    "name", ["games.csv", "anchors.csv", "transcripts/a.csv", "one/poses/a.json", "sti/model.json"]
)
def test_what_is_read_in_a_folder_is_an_input(tmp_path, name):
    output = write(tmp_path / name, "ours")
    with pytest.raises(InputError, match="is an input"):
        Guard("predict", [None, tmp_path], overwrite=True).check(output)


def test_only_the_command_that_wrote_a_file_replaces_it(tmp_path):
    path = write(tmp_path / "a.csv", "first")
    write(path, "second", inputs=[tmp_path])
    with pytest.raises(InputError, match=r"what `whom predict` wrote.*a\.csv\.bak"):
        write(path, "third", "convert")
    assert contents(tmp_path) == {"a.csv": "second"}


def test_an_edit_during_the_long_work_is_noticed(tmp_path):
    (guard := Guard("predict")).check(path := write(tmp_path / "a.csv", "first"))
    path.write_text("fixed")
    with pytest.raises(InputError, match="has been changed"), guard.writing(path):
        write_text(path, "second")


def test_every_overwritten_file_is_kept_as_private_as_it_was(tmp_path):
    (path := tmp_path / "a.csv").touch(0o600)
    for edit in ("one", "two"):
        path.write_text(edit)
        write(path, "new", overwrite=True)
    write(path, "newer", overwrite=True)
    assert contents(tmp_path) == {"a.csv": "newer", "a.csv.bak": "one", "a.csv.2.bak": "two"}
    assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()} == {0o600}


def test_a_write_that_fails_leaves_the_file_and_no_copy(tmp_path):
    (path := tmp_path / "a.csv").write_text("mine")
    with pytest.raises(KeyboardInterrupt), Guard("predict", overwrite=True).writing(path):
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"a.csv": "mine"}


def test_a_store_that_cannot_be_written_fails_nothing_and_loses_nothing(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "file" / "store"))
    path = write(tmp_path / "a.csv", "first")
    with pytest.raises(InputError, match="no record"):
        write(path, "second")


def test_a_folder_keeps_its_old_results_until_the_new_ones_are_whole(tmp_path):
    def run(*names, fails=False):
        earlier = [tmp_path / "a", tmp_path / "graphs" / "b"]
        with Guard("network").writing_folder(tmp_path, earlier) as scratch:
            for name in names:
                write_text(scratch / name, " ".join(names))
            if fails:
                raise KeyboardInterrupt

    (tmp_path / "notes").write_text("mine")
    run("a", "graphs/b")
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        run("a", fails=True)
    assert contents(tmp_path) == before and len(before) == 3
    run("a", "c")
    assert contents(tmp_path) == {"notes": "mine", "a": "a c", "c": "a c"}
