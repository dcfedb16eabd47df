"""The view of who is who, in a browser."""

import base64
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from pipeline.base.video.writer import write_video
from pipeline.corpus.anchors import read_anchors
from pipeline.corpus.types import Game
from pipeline.people.players.buffer import buffered_poses
from pipeline.people.players.identify import identify
from pipeline.people.players.run import Players, summarise
from pipeline.people.players.table import Unnamed
from pipeline.results.identities.view import recording_view
from tests.pipeline.people.players.scenes import HEAD_Y, SEATS, Scene
from tests.pipeline.results.review.browser import press, reload, saved, visit
from tests.pipeline.results.review.reviews import labels_in, make_review, talk
from tests.pipeline.results.test_identities import CLEAR, build


@pytest.fixture
def page(tab):
    return tab


def has_red(path):
    pixels = np.asarray(Image.open(path).convert("RGB"), int)
    return (np.abs(pixels - (200, 0, 0)).max(axis=-1) < 25).any()


def red_video(path):
    write_video(path, (np.full((600, 520, 3), (200, 0, 0), np.uint8) for _ in range(12)), 1)
    return path


def test_frames_can_be_kept_apart_from_the_pages(page, tmp_path):
    frames, videos = tmp_path / "frames #1", {CLEAR.name: red_video(tmp_path / "a.mp4")}
    build(tmp_path, [CLEAR], videos, frames=frames, synthetic=True)

    pictures = [path for path in (tmp_path / "out").iterdir() if path.name != "index.html"]
    assert len(pictures) == 2 and not any(map(has_red, pictures))
    (kept,) = frames.iterdir()
    assert has_red(kept)
    visit(page, tmp_path / "out" / "index.html")
    page.wait_for_function("() => document.querySelector('.frames').naturalWidth > 0")
    assert page.is_visible("text=Synthetic data") and not page.is_visible(".no-frames")
    kept.unlink()
    reload(page)
    page.wait_for_selector(".no-frames")


def test_links_land_on_their_game_and_clicks_become_anchors(page, tmp_path):
    games = [Game(f"game, {number}", ("Ann", "Bob")) for number in range(8)]
    layout = json.loads(re.search("data-sheet='(.+?)'", build(tmp_path, games))[1])
    visit(page, tmp_path / "out" / "index.html")
    for place in (7, 5):
        page.click(f"table a >> nth={place}")
        page.wait_for_function(
            "() => [...document.querySelectorAll('section:target .sheet')].every(e => e.complete)"
        )
        assert abs(page.locator("section").nth(place).bounding_box()["y"]) < 2
    sheet = page.locator("section:target .sheet")
    scale = sheet.bounding_box()["width"] / int(sheet.get_attribute("width"))
    sheet.click(position={"x": (layout["tile"][0] + 2) * scale, "y": 50})
    assert (
        "between" in page.text_content("#anchors [role=status]")
        and not page.locator(".mark").count()
    )
    chest = np.array([SEATS[0], HEAD_Y + 60]) * layout["zoom"] + (layout["pitch"][0], 0)
    sheet.click(position=dict(zip("xy", (chest * scale).tolist(), strict=True)))
    assert page.locator(".mark").all_text_contents() == ["?"]
    page.click("#choices >> text=Bob")
    reload(page)
    assert page.locator(".mark").all_text_contents() == ["Bob"]
    page.evaluate("() => { navigator.clipboard.writeText = async (t) => (window.copied = t) }")
    page.click("#copy")
    (path := tmp_path / "anchors.csv").write_text(page.evaluate("window.copied"))
    (anchor,) = read_anchors(path, games)
    assert (anchor.game, anchor.time, anchor.player) == ("game, 5", layout["times"][1], 1)
    np.testing.assert_allclose((anchor.x, anchor.y), (SEATS[0], HEAD_Y + 60), atol=3)
    page.click(".mark")
    assert not page.is_visible("#anchors")


def test_one_click_gives_a_speaker_a_body(show, tmp_path):
    tracks, _ = Scene(seconds=12, fps=1).seat(0, 1).build()
    found = identify(tracks, CLEAR, ())
    unsure = replace(found, player=np.where(found.player == 1, -1, found.player))
    poses = buffered_poses(tracks, unsure.player, CLEAR, "last_seen")
    summary, unnamed = summarise(CLEAR, poses, unsure), Unnamed.among(tracks, unsure.player)
    players, video = Players(poses, unsure, unnamed, summary), red_video(tmp_path / "a.mp4")
    lines, who = talk("Ann: You?", timed=True), recording_view(players, video)
    page = show(make_review(lines, [], CLEAR.players, CLEAR.name, video=video, who=who))
    press(page, "ArrowDown")
    page.click("[data-view=who]")
    page.wait_for_selector(".frames.drawn")
    assert has_red(io.BytesIO(page.locator(".layers").screenshot()))
    (written,) = (tmp_path / "pages").iterdir()  # the page itself holds no frame of the video
    pictures = re.findall(r'src="data:image/\w+;base64,(.+?)"', written.read_text())
    assert [has_red(io.BytesIO(base64.b64decode(each))) for each in pictures] == [False, False]
    assert page.locator(".offer").all_text_contents() == ["Bob?"] * 12
    page.click(".offer >> nth=3")
    assert not page.locator(".offer").count()
    (tmp_path / "anchors.csv").write_text(page.input_value("#anchors textarea"))
    press(page, "2")  # the keys of the other view are off
    page.click("[data-view=talk]")
    page.wait_for_selector("#lines:focus")
    assert labels_in(saved(page, tmp_path / "a.csv")) == [None]
    (anchor,) = read_anchors(tmp_path / "anchors.csv", [CLEAR])
    assert anchor.player == 1 and anchor.x == pytest.approx(SEATS[1], abs=10)
