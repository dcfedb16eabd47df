import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.corpus.types import Anchor
from pipeline.people.players.identify import NOBODY, identify
from tests.pipeline.people.players.scenes import HEAD_Y, SEATS, Scene, game_of

A, B, C, D = SEATS[:4]


def on_row(tracks, row, player):
    return Anchor(
        "game", tracks.step[row] / tracks.fps, player, *tracks.keypoints[row, 0, :2].tolist()
    )


# A track ID, which of the places, the start, the length and the size. Places never overlap.
stretches = st.tuples(
    st.integers(0, 4), st.integers(0, 8), st.integers(0, 18), st.integers(1, 20), st.integers(1, 90)
)
marks = st.tuples(st.integers(0, 2), st.floats(0, 1))


@settings(max_examples=150)
@given(
    st.lists(stretches, min_size=1, max_size=9, unique_by=lambda part: part[1]),
    st.lists(marks, min_size=1, max_size=5),
    st.booleans(),
)
def test_any_tracks_give_one_row_per_player_and_keep_every_possible_anchor(parts, marks, pixels):
    scene = Scene(seconds=20, fps=2, pixels=pixels, cuts=(9,) if pixels else ())
    for number, (track, place, start, seconds, size) in enumerate(parts):
        scene.add(number, track, 300 * place, start, min(20, start + seconds), size)
    tracks, _ = scene.build()
    rows = {round(share * (len(tracks.step) - 1)): player for player, share in marks}
    # A name can be on only one person at a time, and its first anchor there holds.
    possible = {(tracks.step[row], player): row for row, player in reversed(rows.items())}

    found = identify(tracks, game_of(3), [on_row(tracks, *mark) for mark in rows.items()])

    pairs = np.column_stack([tracks.step, found.player])[found.player != NOBODY]
    assert len(np.unique(pairs, axis=0)) == len(pairs)
    assert [found.player[row] for row in possible.values()] == [player for _, player in possible]
    assert any("not used" in doubt.text for doubt in found.doubts) == (len(possible) < len(rows))


def random_table(seed):
    """A roster in its right order, with bystanders among the players and names out of view."""
    scene = Scene(seconds=40, pixels=seed % 2, seed=seed)
    rng, roster = scene.rng, 0
    roles = rng.choice(["player", "bystander", "unseen"], rng.integers(1, 6), p=[0.6, 0.25, 0.15])
    roles = rng.permutation([*roles, "player"])
    for seat, role in enumerate(roles):
        player = NOBODY if role == "bystander" else roster
        roster += role != "bystander"
        if role == "unseen":
            continue
        looks = {"size": rng.choice([50, 50, 44, 56, 30, 20]), "colour": seat}
        start, x = 0, SEATS[seat]
        if seat == len(roles) - 1 and rng.random() < 0.5:
            start = 12
            scene.add(player, seat, (1500, x), 10, start, **looks)
        if lost := rng.choice([0, 18, 26]):
            scene.add(player, 10 + seat, x, start=lost + 4, **looks)
        scene.add(player, seat, x, start, lost or None, **looks)
    return *scene.build(), roster


def changes_by_true_anchors(seed):
    """For each of three anchors in turn: the rows that it made wrong, and those it made right."""
    tracks, truth, roster = random_table(seed)
    playing, anchors = np.flatnonzero(truth != NOBODY), []
    right = (identify(tracks, game_of(roster), ()).player == truth)[playing]
    for row in np.random.default_rng(seed).choice(playing, 3):
        anchors.append(on_row(tracks, row, int(truth[row])))
        found = identify(tracks, game_of(roster), anchors).player
        assert found[row] == truth[row]
        before, right = right, (found == truth)[playing]
        yield (before & ~right).sum(), (right & ~before).sum()


def test_a_true_anchor_never_makes_a_right_name_wrong():
    changes = {seed: np.sum([*changes_by_true_anchors(seed)], axis=0) for seed in range(150)}
    assert [seed for seed, (lost, _) in changes.items() if lost] == []
    assert sum(mended > 0 for _, mended in changes.values()) > 30


def at(time, player, x):
    return Anchor("game", time, player, x, HEAD_Y + 60)


def test_an_anchor_renames_an_unbroken_track_and_the_others_close_up(scene):
    scene.add(3, 1, A).add(0, 2, B).add(1, 3, C).add(2, 4, D).check(anchors=[at(30, 3, A)])


def test_an_anchor_renames_through_breaks_of_one_player(scene):
    scene.add(1, 1, A, end=20).add(1, 7, A, start=25).add(0, 2, B).add(2, 3, C).add(3, 4, D)
    scene.check(anchors=[at(40, 1, A)])


@pytest.mark.parametrize(
    "anchors", [[at(40, 1, C)], [at(40, 1, C), at(50, 2, B)], [at(5, 1, B), at(40, 1, C)]]
)
@pytest.mark.parametrize("back", [20, 30])
def test_an_anchor_mends_a_swap_from_where_it_happened(anchors, back):
    scene = Scene().seat(0, 3).seat(1, 2, end=20)
    scene.add(2, 30, B, start=back).add(1, 31, C, start=back).check(anchors=anchors)


@pytest.mark.parametrize("anchors", [[at(50, 0, C)], [at(5, 0, A), at(50, 0, C)]])
def test_anchors_part_tracks_that_swapped_where_they_met(anchors):
    scene = Scene().add(0, 1, A, end=20).add(0, 1, (A, 380), 20, 30).add(0, 2, (420, C), 30, 40)
    scene.add(1, 2, C, end=20, y=260).add(1, 2, (C, 420), 20, 30, y=260)
    scene.add(1, 1, (380, A), 30, 60, y=260).add(0, 2, C, start=40)
    found, truth, _ = scene.identify(2, anchors)
    assert (found == truth).mean() > 0.97


def test_an_anchor_makes_a_player_of_someone_passed_over(scene):
    scene.seat(0, 1, 2).add(NOBODY, 1, 60, colour=9).add(3, 2, D, size=20, alive=0.1)
    scene.check(anchors=[at(5, 0, A), at(5, 1, B), at(5, 2, C), Anchor("game", 5, 3, D, HEAD_Y)])


def test_an_anchor_answers_a_doubt():
    scene = Scene().seat(0, 2, 3).seat(1, end=20).add(1, 30, 1100, start=30)
    assert "Bob" in scene.check(anchors=[at(10, 1, B)])
    assert scene.check(anchors=[at(30, 1, 1100)]) == ""


def test_an_anchor_on_a_second_skeleton_means_the_person():
    scene = Scene().seat(0, 1, 2, 3).add(NOBODY, 50, B + 9, 10, 12)
    scene.check(anchors=[at(11, 1, B + 20)])


def test_one_anchor_settles_two_unnamed_people():
    scene = Scene().seat(0, 1).seat(2, 3, end=15).add(3, 30, 1050, start=25)
    scene.add(2, 31, 1250, start=25).check(anchors=[at(40, 3, 1050)])


@pytest.mark.parametrize(
    ("anchor", "cause"),
    [
        (at(10, 0, 1200), "no one was found there"),
        (at(1e12, 0, A), "no one was found there"),
        (at(10, 2, B), "an earlier one calls that person Bob"),
        (at(10, 1, C), "gives the name to someone else"),
    ],
)
def test_an_anchor_that_cannot_hold_is_reported(anchor, cause):
    assert cause in Scene().seat(0, 1, 2, 3).check(anchors=[at(10, 1, B), anchor])


def test_another_games_anchors_are_ignored():
    assert Scene().seat(0, 1, 2, 3).check(anchors=[Anchor("other", 10, 3, A, HEAD_Y)]) == ""


def test_an_anchor_on_a_player_who_was_taken_for_a_bystander(scene):
    scene.add(0, 1, A, size=44).add(1, 2, B).add(2, 3, C).add(NOBODY, 4, D, colour=9)
    assert scene.check(players=3, anchors=[at(0, 2, C)]) == ""


def test_an_anchor_on_a_title_card_says_that_they_play():
    scene = Scene(pixels=True, cuts=(4,)).add(0, 1, D, end=4, alive=0, colour=9)
    scene.seat(0, 1, 2, start=4)
    assert "title card" in scene.identify(3)[2]
    doubts = scene.check(players=3, anchors=[at(1, 0, D)])
    assert doubts == "The person who appears at 4.0 s was named Ann only because no one else fits."
    assert scene.check(players=3, anchors=[at(1, 0, D), at(50, 0, A)]) == ""


def test_anchors_settle_who_is_out_of_view():
    scene = Scene().seat(0, 2, 3)
    assert "add anchors" in scene.identify()[2]
    doubts = scene.check(anchors=[at(5, 0, A), at(5, 2, C)])
    assert doubts == "No one was found for Bob."


def test_anchors_settle_a_player_who_was_only_hidden():
    scene = Scene().seat(1, 2, 3).seat(0, start=10)
    assert "add anchors" in scene.identify()[2]
    assert scene.check(anchors=[at(50, 0, A)]) == ""


def test_an_anchor_against_the_roster_says_which_other_names_moved():
    scene = Scene().add(3, 1, A).add(0, 2, B).add(1, 3, C).add(2, 4, D)
    assert "also changed who is called Ann, Bob and Cy" in scene.check(anchors=[at(30, 3, A)])
