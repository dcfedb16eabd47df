import json
import re

import pytest
from typer.testing import CliRunner

from pipeline.results.spot_check import read_sample
from pipeline.sources.demo.build import build_demo
from pipeline.sources.demo.settings import DemoSettings
from pipeline.talk.transcripts.read import read_transcript
from stages.cli import app
from tests.models.use.recordings import meeting, untrained
from tests.pipeline.base.video.clips import counting


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    untrained(folder / "model")
    build_demo(folder / "demo", DemoSettings(games=2, rendered_games=0, lines=20))
    meeting(folder / "call.vtt")
    counting(folder / "call.mp4")
    return folder


@pytest.fixture
def review(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return lambda arguments: CliRunner().invoke(app, ["review", "model", *arguments.split()])


def content_of(folder):
    page = (folder / "review.html").read_text(encoding="utf-8")
    return page, json.loads(re.search(r'id="content">(.*?)</script>', page)[1])


def test_a_game_of_a_corpus_comes_with_its_labels_and_poses(review, folder):
    result = review("demo --game game-02")
    assert result.stdout.strip() == (folder / "review.html").as_uri()
    page, content = content_of(folder)
    lines = read_transcript(folder / "demo" / "transcripts" / "game-02.txt")
    labels = [
        name for line in lines for name in (line.addressee, *(r.name for r in line.referents))
    ]
    answers = [answer for line in content["lines"] for answer in line["questions"]]
    names = [player["name"] for player in content["players"]]
    assert [names[answer["label"]] for answer in answers] == list(filter(None, labels))
    assert content["poses"]["fps"] == 2.5 and 'id="synthetic"' in page


def test_a_video_call_plays_without_skeletons(review, folder):
    said = review("call.vtt --video call.mp4").stderr
    assert "No one was found" in said
    page, content = content_of(folder)
    assert content["poses"] is None and 'data-link="call.mp4"' in page
    assert "trained on synthetic data" in page


def test_the_authors_rules_can_label_part_of_a_word(review, folder, tmp_path):
    (tmp_path / "transcripts").mkdir()
    (tmp_path / "transcripts" / "a.txt").write_text("Ann (00:01): By him[Bob]self, he[Cy] said.\n")
    (tmp_path / "games.csv").write_text("game,players\na,Ann|Bob|Cy\n")
    (tmp_path / "corpus.json").write_text('{"rules": "mmsi"}')
    assert review(str(tmp_path)).exit_code == 0
    (line,) = content_of(folder)[1]["lines"]
    labels = [(line["text"][slice(*each["span"])], each["label"]) for each in line["questions"]]
    assert labels == [("him", 1), ("he", 2)]


def test_the_answers_that_spot_check_drew_are_marked(review, folder):
    for command in ("predict model call.vtt -o all.csv", "spot-check all.csv -n 2 -o drawn.csv"):
        assert CliRunner().invoke(app, command.split()).exit_code == 0
    assert review("call.vtt --sample drawn.csv").exit_code == 0
    lines = enumerate(content_of(folder)[1]["lines"], 1)
    marked = [number for number, line in lines for each in line["questions"] if "isSampled" in each]
    assert marked == sorted(each.line for each in read_sample(folder / "drawn.csv"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("demo", "Choose one with --game"),
        ("demo --game ../game-01", "not in games.csv"),
        ("demo --game game-01 --offset 2", "a corpus has its own"),
        ("call.vtt --game game-01", "not a folder"),
        ("call.vtt --sound call.mp4", "has no sound"),
        ("call.vtt --sound a.wav --video call.mp4", "the video's own sound"),
        ("call.vtt -o call.mp4", "ends in .html"),
    ],
)
def test_refusals(review, arguments, message):
    assert message in str(review(arguments).exception)
