import shutil

import pytest

from pipeline.base.files import content_hash
from pipeline.corpus.read import read_corpus
from pipeline.corpus.scan.media import read_media
from pipeline.corpus.scan.run import scan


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
    work = corpus.parent / "work"
    scan(read_corpus(corpus), work / "scan", work / "media.parquet")
    return read_media(work / "media.parquet")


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
    media(corpus)
    other = shutil.copytree(corpus, corpus.with_name("other"), ignore=lambda *_: ["videos"])
    (other / "transcripts" / "007.txt").write_text("Bob (00:01): Another game.\n")
    assert media(other) == []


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
