from pathlib import Path

import numpy as np
import pytest

from pipeline.base.video.writer import write_video
from pipeline.people.attention import Attention
from pipeline.people.players.poses import State
from pipeline.results.review.page import write_review
from pipeline.talk.transcripts.types import Line
from tests.pipeline.base.video.clips import HEIGHT, WIDTH, counting
from tests.pipeline.results.review.browser import reload, wait_until_ready
from tests.pipeline.results.review.reviews import guess, make_review, sliding_poses


def shown(page):
    rows = "rows => rows.flatMap((row, place) => row.offsetParent ? [place] : [])"
    return page.eval_on_selector_all("#lines li", rows)


def arrows(page):
    ends = "arrows => arrows.map(({dataset}) => [+dataset.from, +dataset.to])"
    return page.eval_on_selector_all(".arrow", ends)


def click_line(page, row):
    page.click(f"#lines li >> nth={row}")


def wait_for_video(page, condition):
    page.wait_for_function(
        f"() => {{ const video = document.querySelector('video'); return {condition}; }}"
    )


def test_text_only_has_names_arrows_and_a_clock(show):
    page = show(make_review())
    assert page.locator(".tag").all_text_contents() == ["Ann", "Bob", "Cy"]
    for row, expected in enumerate([[[0, 1]], [[1, 0], [1, 2]], [], [[0, 1]], [[2, 0], [2, 1]]]):
        click_line(page, row)
        assert arrows(page) == expected
    assert page.locator("#lines mark").all_text_contents() == ["he"]
    assert not page.is_visible("#synthetic") and not page.is_visible("#skeletons")
    click_line(page, 3)
    page.keyboard.press("Space")
    page.wait_for_selector("#lines li:last-child.now")
    page.wait_for_selector("#play:text('Play')")


def test_filters(show):
    page = show(make_review())
    assert page.text_content("#score") == (
        "2 of 3 labelled answers right. Left out: 1 with a label that the model cannot give."
    )
    for name, rows in {"answered": [0, 1, 3, 4], "errors": [1], "doubtful": []}.items():
        page.click(f"[data-filter={name}]")
        assert shown(page) == rows
    page.fill("#threshold", "100")
    assert shown(page) == [4]  # the others have labels
    page.fill("#threshold", "10")
    assert shown(page) == [] and page.is_visible("#none")
    assert page.text_content(".wrong .verdict") == "✗ labelled Ann"


def test_the_figure_counts_who_talks_to_whom(show):
    page = show(make_review())
    cells = "cells => cells.map(cell => [cell.title, cell.textContent])"
    counts = dict(page.eval_on_selector_all("#counts button", cells))
    # A label is certain, and the line labelled Unknown is left out.
    assert counts == {"Ann to Bob": "1", "Bob to Ann": "1", "Cy to Everyone": "1"}
    page.wait_for_selector("#network g[opacity] >> nth=2")
    page.click("[title='Ann to Bob']")
    assert shown(page) == [0]
    page.click("#pair")
    assert len(shown(page)) == 5


def test_a_click_seeks_the_video_and_skeletons_stand_on_it(show, tmp_path):
    video = counting(tmp_path / "a #1 100%?é.mp4")
    page = show(make_review(video=video, poses=sliding_poses(), offset=0.4))
    click_line(page, 1)
    wait_for_video(page, "Math.abs(video.currentTime - 1.4) < 0.001 && !video.seeking")
    stage = page.locator("video").bounding_box()
    zoom = min(stage["width"] / WIDTH, stage["height"] / HEIGHT)
    box = page.locator(".skeleton[data-player='1']").bounding_box()
    centre = [
        (box[axis] + box[side] / 2 - stage[axis] - stage[side] / 2) / zoom + size / 2
        for axis, side, size in (("x", "width", WIDTH), ("y", "height", HEIGHT))
    ]
    np.testing.assert_allclose(centre, [20 + 35 + 5 * 1.4, 50], atol=0.2)  # between two steps
    page.uncheck("#skeletons")
    assert page.locator(".skeleton").count() == 0
    page.click("#play")
    wait_for_video(page, "video.currentTime > 2")
    page.wait_for_selector("#lines li:last-child.now")
    page.wait_for_selector("#play:text('Play')")  # the last line outlasts the video


def test_a_line_before_the_video_plays_into_it(show, tmp_path):
    page = show(make_review(video=counting(tmp_path / "a.mp4"), offset=-0.8))
    click_line(page, 0)
    assert arrows(page) == [[0, 1]]
    page.click("#play")
    wait_for_video(page, "video.currentTime > 0.2")


def test_a_moved_video_can_be_found_again(show, tmp_path):
    page = show(make_review(video=(video := counting(tmp_path / "a.mp4"))))
    assert not page.is_visible("#lost")
    moved = video.rename(tmp_path / "b.mp4")
    reload(page)
    page.wait_for_selector("#lost")
    click_line(page, 3)
    assert arrows(page) == [[0, 1]]
    page.set_input_files("#find", moved)
    wait_for_video(page, "video.currentTime == 2")
    assert not page.is_visible("#lost")


def test_another_video_gets_a_warning_and_can_be_removed(show, tmp_path):
    page = show(make_review(video=(video := counting(tmp_path / "a.mp4"))))
    video.unlink()
    reload(page)
    write_video(other := tmp_path / "b.mp4", [np.zeros((HEIGHT, WIDTH, 3), np.uint8)] * 9, 1)
    page.set_input_files("#find", other)
    page.wait_for_selector("text=b.mp4 is not the video that this page was made with")
    page.click("#unload")
    page.wait_for_selector("text=a.mp4 is missing")
    other.rename(video)
    reload(page)
    page.wait_for_selector("text=it lasts 0:09, not 0:0")


def test_poses_play_without_a_video_and_the_absent_can_be_meant(show):
    poses = sliding_poses()
    poses.state[:, 1], poses.keypoints[:, 1] = State.ABSENT, np.nan
    poses.state[:, 2] = State.BUFFERED
    page = show(make_review(poses=poses, synthetic=True))
    click_line(page, 0)
    assert page.locator(".tag").all_text_contents() == ["Ann", "Bob (not seen)", "Cy (not seen)"]
    assert page.locator(".skeleton").count() == 2 and arrows(page) == [[0, 1]]
    assert page.is_visible("#synthetic")


def test_text_from_users_stays_text(show):
    markup = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
    players, words = ("<script>A</script>", '"><b>{{ 7 }}'), f"<!-- {markup} you &amp; \u2028."
    review = make_review(
        [Line(1, 0, 1, players[0], words, players[1])],
        [guess(0, players[1], 0.9, players=players)],
        players,
        name=markup,
        trained_on=markup,
        caveats=[markup],
    )
    page = show(review)
    assert page.evaluate("window.ran") is None and page.locator("img, b").count() == 0
    assert page.text_content("h1") == markup and page.text_content("#lines bdi") == words
    assert page.locator(".tag").all_text_contents() == list(players)


def test_an_hour_of_six_people(show, tmp_path):
    players = tuple(f"P{number}" for number in range(6))
    lines = [Line(row, 2.4 * row, None, players[row % 6], "Did you?") for row in range(1500)]
    guesses = [guess(row, players[(row + 1) % 6], 0.9, players=players) for row in range(1500)]
    poses = sliding_poses(steps=36_000, fps=10, players=6, speed=0)
    page = show(make_review(lines, guesses, players, poses=poses))
    assert (tmp_path / "pages" / "review.html").stat().st_size < 11e6
    page.locator("#lines li:last-child").dispatch_event("click")
    assert page.text_content("#time") == "59:57 / 1:00:00"
    assert arrows(page) == [[5, 0]] and page.locator(".skeleton").count() == 6


def test_a_failure_leaves_the_earlier_page(tmp_path, monkeypatch):
    write_review(path := tmp_path / "review.html", make_review())
    before = path.read_bytes()

    def cut_short(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("pipeline.results.review.playable._decoding_time", cut_short)
    with pytest.raises(KeyboardInterrupt):
        write_review(path, make_review(video=(video := counting(tmp_path / "a.mkv"))))
    assert path.read_bytes() == before and set(tmp_path.iterdir()) == {path, video}


def talk_of(people, lines=60, **more):
    """Each line is to someone further along the roster than the last."""
    players = tuple(f"SPEAKER_{number:02}" for number in range(people))
    talk = [Line(row, row / 20, None, players[row % people], "You?") for row in range(lines)]
    guesses = [
        guess(
            row, players[(row + 1 + row % (people - 1)) % people], 0.5 + row % 2 / 3, None, players
        )
        for row in range(lines)
    ]
    return make_review(talk, guesses, players, **more)


COVERED = Path(__file__).with_name("covered.js").read_text()


@pytest.mark.parametrize(("people", "has_poses"), [(4, True), (8, False), (30, False)])
def test_no_name_covers_another_or_an_arrow(show, people, has_poses):
    poses = sliding_poses(players=people) if has_poses else None
    if poses:
        poses.keypoints[..., 0] = poses.keypoints[..., 0] / 2 + 100  # closer than names are wide
    page = show(talk_of(people, 30, poses=poses))
    for _ in range(30):
        page.keyboard.press("ArrowDown")
        assert len(arrows(page)) == 1 and not page.evaluate(COVERED)


@pytest.mark.parametrize("people", [8, 30])
def test_every_column_of_the_table_is_in_view_under_its_own_heading(show, people):
    page = show(talk_of(people))
    headings = page.locator("th[scope=col]").all_text_contents()
    assert [int(each) for each in headings[:people]] == list(range(people))
    assert page.text_content("th[scope=row] >> nth=7").endswith("7 SPEAKER_07")
    assert page.eval_on_selector("#counts", "box => box.scrollWidth <= box.clientWidth")


def test_a_filter_keeps_the_chosen_line_in_view(show):
    page = show(talk_of(4))
    click_line(page, 41)
    for name in ("doubtful", "all"):
        page.click(f"[data-filter={name}]")
        box, row = (page.locator(s).bounding_box() for s in ("#lines", "#line-42[aria-selected]"))
        assert box["y"] <= row["y"] <= box["y"] + box["height"] - row["height"]


def test_after_back_the_controls_show_what_is_in_force(show, tmp_path):
    page = show(make_review(video=counting(tmp_path / "a.mp4")))
    page.fill("#threshold", "85")
    page.select_option("#speed", "2")
    (other := tmp_path / "other.html").write_text("<p>Elsewhere</p>")
    page.goto(other.as_uri())
    page.go_back()
    wait_until_ready(page)
    page.wait_for_timeout(200)
    assert page.text_content("#threshold-value") == f"{page.input_value('#threshold')}%"
    assert page.evaluate("media.playbackRate") == float(page.input_value("#speed"))


def test_the_keyboard_reaches_lines_and_probabilities_in_few_stops(show):
    page = show(talk_of(4))
    stops = "nodes => nodes.filter((node) => node.tabIndex >= 0 && node.checkVisibility()).length"
    assert page.eval_on_selector_all("body *", stops) < 15
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    assert page.get_attribute("#lines", "aria-activedescendant") == "line-2"
    assert "3SPEAKER_0383%" in page.locator("#options button").all_text_contents()
    page.click("[data-filter=answered]")
    page.wait_for_selector("#lines:focus")
    page.keyboard.press("Space")
    page.wait_for_selector("#play:text('Pause')")


def test_it_shows_whom_each_person_attends_to_where_that_is_clear(show):
    chances = np.zeros((8, 3, 3), np.float32)
    chances[:, 0, 2], chances[:, 1, 0], chances[:, 2, 1] = 0.9, 0.6, 0.2
    attention = Attention(2.5, chances, np.ones(8, np.float32))
    page = show(make_review(poses=sliding_poses(), attention=attention))
    marks = page.locator(".attention").evaluate_all(
        "all => all.map((each) => [each.dataset.from, each.textContent])"
    )
    assert marks == [["0", "looks at Cy"], ["1", "looks at Ann"]]
