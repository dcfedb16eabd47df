"""docs/your-recording.md, docs/python.md and docs/findings.md, followed block by block."""

import csv
import re
import shutil

import pandas as pd
import pytest

from pipeline.base.video.writer import write_video
from pipeline.sources.demo.build import demo_scene
from pipeline.sources.demo.draw import draw_frame
from pipeline.sources.demo.settings import DemoSettings
from pipeline.talk.transcripts.read import read_transcript
from tests.helpers import ROOT, run
from tests.models.use.recordings import PLAYERS, meeting
from tests.pipeline.results.answered import edit
from tests.pipeline.results.review.browser import opened

pytestmark = pytest.mark.usefixtures("ready_model")
TALK = [("Cy", "Did you see it?"), ("Ann", "No."), ("Dee", "Did you, Bob?"), ("Bob", "No.")]


def record_standup(folder):
    scene = demo_scene(DemoSettings(), 0)
    frames = [
        draw_frame(zip(scene.outfits, poses, strict=True)) for poses in scene.keypoints[:25:2]
    ]
    write_video(folder / "standup.mp4", frames, 2.5)
    meeting(folder / "standup.vtt", TALK, gap=1.0)


def follow(page, since="#", until=None):
    """Returns the names that its Python blocks set."""
    manual, names = (ROOT / "docs" / page).read_text(encoding="utf-8"), {}
    manual = manual[manual.index(since) : manual.index(until) if until else None]
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", manual, re.M | re.S):
        if language == "python":
            exec(block, names)
        elif language == "sh":
            run("bash", "-ec", block, env={"OMP_NUM_THREADS": "1", "DVC_NO_ANALYTICS": "1"})
    return names


def predicted(path):
    with path.open() as file:
        return [row["predicted"] for row in csv.DictReader(file)]


def test_the_page_leads_from_a_transcript_to_a_review_and_a_tuned_model(tmp_path, monkeypatch):
    record_standup(tmp_path)
    labelled = [("Bob", "Have you got it? [To Dee]"), ("Dee", "Yes, here. [To Bob]")]
    meeting(tmp_path / "checked" / "transcripts" / "monday.csv", labelled)
    (tmp_path / "checked" / "games.csv").write_text(f"game,players\nmonday,{'|'.join(PLAYERS)}")
    monkeypatch.chdir(tmp_path)
    follow("your-recording.md")
    assert len(follow("python.md")["addressed"]) == 4

    for answers in ("answers.csv", "tuned.csv"):
        assert predicted(tmp_path / answers)[::2] == ["Ann", "Bob"]
    assert len(read_transcript(tmp_path / "answers.eaf")) == 4
    with opened(tmp_path / "review.html") as page:
        page.click("#lines li >> nth=2")
        page.wait_for_function("() => document.querySelector('video').currentTime == 2.5")
        assert page.locator(".skeleton").count() == 4
        assert page.locator(".arrow[data-from='3'][data-to='1']").count() == 1


def test_the_page_leads_from_transcripts_and_conditions_to_a_report(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    checking = "From the top of sample.csv down"
    people = follow("findings.md", until=checking)["people"]
    assert len(people) == 6 * 3 * 2  # games, people, phases
    assert list(people.query("game == 'amber' and person == 'Ann'").lines) == [3, 2]
    contrasts = pd.read_csv("findings/contrasts.csv").query("measure == 'taken_up_share'")
    assert list(contrasts.dropna().variable) == ["condition", "role", "phase"]
    questions = pd.read_csv("findings/questions.csv").set_index("text")
    assert questions.answered_by["How much does the boathouse cost?"] == "Bob"
    assert (tmp_path / "findings" / "graphs" / "amber-decide.graphml").exists()

    edit(tmp_path / "sample.csv", lambda rows: [row.update(label="ok") for row in rows[:20]])
    follow("findings.md", since=checking)
    assert "A random sample was checked. 20 of" in (tmp_path / "checked/report.html").read_text()
    assert not re.search(r"\b(Ann|amber)\b", (tmp_path / "public/events.csv").read_text())
