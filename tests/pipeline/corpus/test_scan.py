import shutil
from dataclasses import replace

import pytest

from pipeline.base.errors import InputError
from pipeline.base.files import content_hash
from pipeline.corpus.read import read_corpus
from pipeline.corpus.scan.ledger import LEDGER, Ledger
from pipeline.corpus.scan.media import read_media
from pipeline.corpus.scan.run import scan
from tests.helpers import ROOT
from tests.stages.study.studies import git


@pytest.fixture
def corpus(tmp_path):
    root = tmp_path / "corpus"
    for folder in ("transcripts", "videos"):
        (root / folder).mkdir(parents=True)
    (root / "games.csv").write_text("game,players\n007,Ann|Bob\n")
    (root / "transcripts" / "007.txt").write_text("Ann (00:01): Hello.\n")
    (root / "videos" / "007.mp4").write_bytes(b"scan reads only the hash")
    return root


def media(corpus):
    """What `scan` lists in a study that is the corpus's parent folder."""
    study = corpus.parent
    ledger = Ledger.read(study, corpus.name)
    read = read_corpus(corpus, ledger.transcribed)
    scan(read, ledger.update(read, corpus.name), study / "work/scan")
    ledger.write(study)
    return read_media(study / "work/scan/media.parquet")


def without_videos(corpus, name):
    return shutil.copytree(corpus, corpus.with_name(name), ignore=lambda *_: ["videos"])


def test_a_video_on_another_machine_keeps_its_entry(corpus, capsys):
    (first,) = media(corpus)
    shutil.rmtree(corpus / "videos")
    (corpus / "transcripts" / "007.txt").write_text("Ann (00:01): Corrected.\n")
    assert media(corpus) == [first]
    assert "keep their poses" in capsys.readouterr().err
    assert media(corpus.rename(corpus.with_name("moved"))) == [first]


def test_a_changed_roster_reaches_a_kept_entry(corpus):
    media(corpus)
    shutil.rmtree(corpus / "videos")
    (corpus / "games.csv").write_text("game,players\n007,Ann|Bob|Cy\n")
    assert media(corpus)[0].players == 3


def test_a_game_of_another_corpus_does_not_inherit_its_namesakes_poses(corpus):
    (first,) = media(corpus)
    other = without_videos(corpus, "other")
    (other / "transcripts" / "007.txt").write_text("Bob (00:01): Another game.\n")
    with pytest.raises(InputError, match=r"007: .*same name and players.*'corpus'") as asked:
        media(other)
    with (corpus.parent / LEDGER).open("a") as ledger:
        ledger.write(str(asked.value).partition("add the line ")[2])
    assert media(other) == []

    strangers = without_videos(other, "strangers")
    (strangers / "games.csv").write_text("game,players\n007,Bob|Cy\n")
    assert media(strangers) == []
    shutil.rmtree(corpus / "videos")
    assert media(corpus) == [first]


def test_a_renamed_game_keeps_its_video_but_a_copy_beside_it_gets_none(corpus):
    (first,) = media(corpus)
    shutil.rmtree(corpus / "videos")
    shutil.copy(corpus / "transcripts/007.txt", corpus / "transcripts/new.txt")
    (corpus / "games.csv").write_text("game,players\n007,Ann|Bob\nnew,Ann|Bob\n")
    assert media(corpus) == [first]
    (corpus / "games.csv").write_text("game,players\nnew,Ann|Bob\n")
    assert media(corpus) == [replace(first, game="new")]


def test_a_merge_that_keeps_an_old_line_beside_the_new_one_gives_the_new_video(corpus):
    ledger, video = corpus.parent / LEDGER, corpus / "videos/007.mp4"
    media(corpus)
    base, sides = ledger.read_text(), []
    for content in (b"theirs", b"ours"):
        ledger.write_text(base)
        video.write_bytes(content)
        (latest,) = media(corpus)
        sides.append(ledger.read_text())
    video.unlink()
    for lines in ((base, sides[1]), (sides[1], base)):
        ledger.write_text("<<<<<<< ours\n{}=======\n{}>>>>>>> theirs\n".format(*lines))
        assert media(corpus) == [latest]
    ledger.write_text("".join(sides))
    with pytest.raises(InputError, match=r"007: .*2 different files as its video"):
        media(corpus)


def test_a_game_becomes_text_only_when_its_line_says_so_and_not_when_it_is_lost(corpus):
    first, ledger = media(corpus), corpus.parent / LEDGER
    shutil.rmtree(corpus / "videos")
    for command in (("init",), ("add", LEDGER), ("commit", "-m", "Scan")):
        git(corpus.parent, *command)
    ledger.write_text(ledger.read_text()[:-20])
    with pytest.raises(InputError, match=r"media\.jsonl:1: this line"):
        media(corpus)
    ledger.write_text("")
    assert media(corpus) == first
    line = ledger.read_text()
    ledger.write_text(line.replace("}", ', "text_only": true}'))
    assert media(corpus) == []
    ledger.write_text(ledger.read_text() + line)  # as a merge may leave it
    assert media(corpus) == []


@pytest.mark.parametrize("release", ["v1", "v2"])
def test_an_earlier_release_s_list_is_carried_over(tmp_path, release):
    study = shutil.copytree(ROOT / "tests/stored" / release, tmp_path / "study")
    listed = read_media(study / "work/media.parquet")
    shutil.rmtree(study / "corpus/poses")
    assert media(study / "corpus") == listed != []
    assert not (study / "work/media.parquet").exists()
    assert media(study / "corpus") == listed


def test_a_replaced_video_of_the_same_size_is_noticed(corpus, monkeypatch):
    monkeypatch.setattr("pipeline.base.hashes._SETTLED_SECONDS", -1)
    (first,) = media(corpus)
    (corpus / "new").write_bytes(b"SCAN reads only the hash")
    (corpus / "new").replace(corpus / "videos" / "007.mp4")
    assert media(corpus)[0].hash != first.hash


def test_a_video_beside_a_pose_file_is_listed_and_kept(corpus):
    video = (corpus / "videos" / "007.mp4").rename(corpus.parent / "007.mp4")
    (corpus / "poses").mkdir()
    (corpus / "poses" / "007.json").write_text("[]")
    (corpus / "games.csv").write_text("game,players,pose_fps\n007,Ann|Bob,5\n")
    assert media(corpus)[0].video_hash is None
    shutil.copy(video, corpus / "videos")
    assert media(corpus)[0].video_hash == content_hash(video)
    shutil.rmtree(corpus / "videos")
    assert media(corpus)[0].video_hash == content_hash(video)


def test_naming_a_column_changes_the_list_on_which_the_transcripts_stage_depends(corpus):
    listed = corpus.parent / "work/scan/transcripts.parquet"
    media(corpus)
    before = listed.read_bytes()
    (corpus / "corpus.json").write_text('{"columns": {"text": "Said"}}')
    media(corpus)
    assert listed.read_bytes() != before
