"""Every command that writes is aimed at every kind of file, by several spellings of its path."""

import json
import os
import shutil
from contextlib import chdir
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.main import get_command

from pipeline.base.errors import InputError
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.write import render_transcript
from stages.cli import app
from tests.models.use.recordings import PLAYERS, meeting, replies, untrained
from tests.pipeline.base.video.clips import counting
from tests.pipeline.people.players.scenes import Scene
from tests.pipeline.results.answered import answers_file, guess, said
from tests.pipeline.talk.speech.sounds import write_wav

WHOM = get_command(app)
# The command, with {} for a path; what it is given there; and a file that it then writes.
WRITERS = [
    ("convert talk.vtt -o {}", "out.eaf", "out.eaf"),
    ("convert answers.csv -o {}/", "out", "out/monday.csv"),
    ("predict model talk.vtt -o {}", "out.csv", "out.csv"),
    ("predict model corpus -o {}", "out.csv", "out.csv"),
    ("predict model talk.vtt --probabilities {}", "out.csv", "out.csv"),
    ("review model talk.vtt -o {}", "out.html", "out.html"),
    ("evaluate model corpus --predictions {}", "out.csv", "out.csv"),
    ("track poses.json --players A|B --pose-fps 2 -o {}", "out.parquet", "out.parquet"),
    ("track poses.json --players A|B --pose-fps 2 -o t.pq --overlay {}", "out.mp4", "out.mp4"),
    ("transcribe sound.wav -o {}", "out.vtt", "out.vtt"),
    ("spot-check answers.csv -o {}", "out.csv", "out.csv"),
    ("network answers.csv -o {}", "out", "out/people.csv"),
    ("network answers.csv -o {}", "out", "out/graphs/monday.svg"),
]
# These make a new folder, and have no --overwrite.
MAKERS = [
    "init {}",
    "import name-labels corpus {}",
    *(f"import {source} corpus {{}}" for source in ("ami", "gum", "friends", "werewolf")),
]
each_writer = pytest.mark.parametrize(("command", "given_as", "file"), WRITERS)


def linked(path):
    Path(link := f"link{Path(path).suffix}").symlink_to(path)
    return link


def through_a_linked_folder(path):
    Path("link").symlink_to("corpus/transcripts")
    return f"link/../../{path}"


SPELLINGS = [str, os.path.abspath, "nowhere/../{}".format, linked, through_a_linked_folder]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    untrained(folder / "model")
    talk = meeting(folder / "talk.vtt")
    meeting(folder / "corpus/transcripts/a.txt", replies(3, np.random.default_rng(0)))
    (folder / "corpus/games.csv").write_text(f"game,players,split\na,{'|'.join(PLAYERS)},test\n")
    lines = said(("Ann", "Did you see?"), ("Bob", "Did you?"))
    answers_file(folder / "answers.csv", monday=(lines, [guess(0, Bob=1), guess(1, Ann=1)]))
    tracks, _ = Scene(seconds=2, fps=2).seat(0).seat(1).build()
    people = [
        {"image_id": f"{step}.jpg", "idx": int(track), "keypoints": points.ravel().tolist()}
        for step, track, points in zip(tracks.step, tracks.track, tracks.keypoints, strict=True)
    ]
    (folder / "poses.json").write_text(json.dumps(people))
    write_wav(folder / "sound.wav", np.zeros(100))
    counting(folder / "video.mp4")
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setattr("pipeline.talk.speech.store.transcript_for", lambda *_: talk)
        yield folder


@pytest.fixture(scope="module")
def kinds(folder):
    """What people keep in files."""
    return [
        Path("corpus/transcripts/a.txt").read_bytes(),
        Path("answers.csv").read_bytes(),
        Path("video.mp4").read_bytes(),
        render_transcript(Path("coded.eaf"), read_transcript(Path("talk.vtt"))).encode(),
        "note,by\nlate start,Zoë\n".encode("utf-16"),
        b"game,name,game_pseudonym,pseudonym,whom_version\nmonday,Ann,G01,P01,1\n",
        b"alias,player\nAnnie,Ann\n",
    ]


def whom(command, path, *options):
    WHOM.main([*command.format(path).split(), *options], standalone_mode=False)


def plant(file, content):
    """Clear the last example away, and leave `content` in `file`."""
    for path in (*Path().glob("link*"), *Path().glob("out*"), *Path().glob("t.pq*")):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_bytes(content)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def assert_refused(match, *arguments):
    before = everything()
    with pytest.raises(InputError, match=match):
        whom(*arguments)
    assert everything() == before


def test_no_command_is_left_out():
    aimed = {command.split()[0] for command in (*MAKERS, *(each[0] for each in WRITERS))}
    write_nothing = {"agreement", "check", "preset", "push-check"}
    # The tests of sweeps aim `sweep` at its tables.
    choose_their_own_files = {"run", "sweep", "upgrade", "fetch-models"}
    assert not set(WHOM.list_commands(None)) - aimed - write_nothing - choose_their_own_files


@each_writer
def test_a_file_that_someone_else_wrote_is_refused(kinds, command, given_as, file):
    for content, spelling in product(kinds, SPELLINGS):
        plant(file, content)
        assert_refused("--overwrite", command, spelling(given_as))


@each_writer
@settings(max_examples=2)
@given(data=st.data())
def test_old_bytes_survive_unless_they_are_the_commands_own(kinds, command, given_as, file, data):
    content = data.draw(st.sampled_from(kinds) | st.binary(min_size=1))
    plant(file, content)
    path = data.draw(st.sampled_from(SPELLINGS[::-1]))(given_as)
    whom(command, path, "--overwrite")
    # A folder of networks is shared whole, so its old files are kept beside it.
    kept = f"{file}.bak".replace("out/", "out.bak/" if command.startswith("network") else "out/")
    assert Path(kept).read_bytes() == content != Path(file).read_bytes()
    whom(command, given_as)
    assert [*filter(Path.is_file, Path().rglob("*.bak"))] == [Path(kept)]
    Path(file).write_bytes(Path(file).read_bytes() + b"\n")
    assert_refused("has been changed", command, path)


@pytest.mark.parametrize(
    ("command", "source"),
    [
        ("convert talk.vtt -o {}", "talk.vtt"),
        ("predict model talk.vtt -o {}", "talk.vtt"),
        ("predict model talk.vtt --aliases answers.csv --probabilities {}", "answers.csv"),
        ("predict model corpus -o {}", "corpus/games.csv"),
        ("evaluate model corpus --predictions {}", "model/sti/model.json"),
        ("track video.mp4 --players A|B -o t.pq --overlay {}", "video.mp4"),
        ("transcribe talk.vtt -o {}", "talk.vtt"),
        ("spot-check answers.csv -o {}", "answers.csv"),
    ],
)
def test_an_input_is_never_replaced(folder, command, source):
    def hard_linked(path):
        os.link(path, link := f"link{Path(path).suffix}")
        return link

    for spelling in (*SPELLINGS, hard_linked):
        plant("out", b"")
        assert_refused("is an input", command, spelling(source), "--overwrite")


@pytest.mark.parametrize("command", MAKERS)
@pytest.mark.parametrize("file", ["out", "out/.hidden", "out/deep/notes.txt"])
def test_a_new_folder_replaces_nothing(folder, command, file, monkeypatch):
    monkeypatch.setattr("models.reader.encoder.ready_encoder", lambda: pytest.fail("long work"))
    for spelling in SPELLINGS:
        plant(file, b"mine")
        assert_refused("exists already", command, spelling("out"))
