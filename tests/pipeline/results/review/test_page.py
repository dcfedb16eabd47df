import numpy as np
import pytest

from pipeline.people.players.poses import State
from pipeline.results.review.page import write_review
from pipeline.talk.transcripts.types import Line
from tests.pipeline.base.video.clips import HEIGHT, WIDTH, counting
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
    assert page.text_content("#score") == "2 of 3 labelled answers right"
    for name, rows in {"answered": [0, 1, 3, 4], "errors": [1], "doubtful": [3]}.items():
        page.click(f"[data-filter={name}]")
        assert shown(page) == rows
    page.fill("#threshold", "85")
    assert shown(page) == [1, 3]
    page.fill("#threshold", "10")
    assert shown(page) == [] and page.is_visible("#none")
    assert page.text_content(".wrong .verdict") == "✗ labelled Ann"


def test_the_figure_counts_who_talks_to_whom(show):
    page = show(make_review())
    cells = "cells => cells.map(cell => [cell.title, cell.textContent])"
    counts = dict(page.eval_on_selector_all("#counts button", cells))
    assert counts == {"Ann to Bob": "2", "Bob to Ann": "1", "Cy to Everyone": "1"}
    page.wait_for_selector("#network g[opacity] >> nth=2")
    page.click("[title='Ann to Bob']")
    assert shown(page) == [0, 3]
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
    page.reload()
    page.wait_for_selector("#lost")
    click_line(page, 3)
    assert arrows(page) == [[0, 1]]
    page.set_input_files("#find", moved)
    wait_for_video(page, "video.currentTime == 2")
    assert not page.is_visible("#lost")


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
