"""docs/your-recording.md, followed block by block."""

import csv
import re

import numpy as np
from ruamel.yaml import YAML

from pipeline.base.video.writer import write_video
from pipeline.sources.demo.build import demo_scene
from pipeline.sources.demo.draw import draw_frame
from pipeline.sources.demo.settings import DemoSettings
from pipeline.talk.transcripts.read import read_transcript
from tests.helpers import ROOT, run
from tests.models.use.recordings import PLAYERS, meeting, replies
from tests.pipeline.results.review.browser import opened

# In place of the preset's language model, which would take minutes.
QUICK = {"model": {"kind": "turns"}, "train": {"learning_rate": 0.01, "epochs": 5}}


def stand_in_for_ami(root):
    rng = np.random.default_rng(0)
    rows = ["game,players,split"]
    for split in ("train", "val", "test"):
        talk = [*replies(60, rng), ("Ann", "Thank you all. [To Everyone]")]
        meeting(root / "transcripts" / f"{split}.txt", talk)
        rows.append(f"{split},{'|'.join(PLAYERS)},{split}")
    (root / "games.csv").write_text("\n".join(rows))


def record_standup(folder):
    scene = demo_scene(DemoSettings(), 0)
    frames = [
        draw_frame(zip(scene.outfits, poses, strict=True)) for poses in scene.keypoints[:25:2]
    ]
    write_video(folder / "standup.mp4", frames, 2.5)
    talk = [("Cy", "Did you see it?"), ("Ann", "No."), ("Dee", "Did you see it?"), ("Bob", "No.")]
    meeting(folder / "standup.vtt", talk, gap=1.0)


def change_params(path, *changes):
    params = YAML().load(path)
    for section, values in (item for change in changes for item in change.items()):
        assert values.keys() <= params[section].keys()
        params[section].update(values)
    YAML().dump(params, path)


def test_the_page_leads_from_a_transcript_and_a_video_to_the_review(tmp_path, monkeypatch):
    stand_in_for_ami(tmp_path / "ami")
    record_standup(tmp_path)
    monkeypatch.chdir(tmp_path)
    manual = (ROOT / "docs" / "your-recording.md").read_text(encoding="utf-8")
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", manual, re.M | re.S):
        if language == "yaml":
            change_params(tmp_path / "meetings" / "params.yaml", YAML().load(block), QUICK)
        elif language == "python":
            exec(block, names := {})
            assert len(names["addressed"]) == 4
        else:
            run("bash", "-ec", block, env={"OMP_NUM_THREADS": "1", "DVC_NO_ANALYTICS": "1"})

    with (tmp_path / "answers.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["predicted"] for row in rows[::2]] == ["Ann", "Bob"]
    assert all("Everyone" in row["probabilities"] for row in rows)
    assert len(read_transcript(tmp_path / "answers.eaf")) == 4
    with opened(tmp_path / "review.html") as page:
        page.click("#lines li >> nth=2")
        page.wait_for_function("() => document.querySelector('video').currentTime == 2.5")
        assert page.locator(".skeleton").count() == 4
        assert page.locator(".arrow[data-from='3'][data-to='1']").count() == 1
