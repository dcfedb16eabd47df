import numpy as np
import pytest

from pipeline.people.players.identify import NOBODY, identify
from pipeline.people.pose.results import read_results
from tests.pipeline.people.players.scenes import SEATS, Scene, game_of

A, B, C, D = SEATS[:4]
OFFSCREEN = 1300


def test_names_go_from_left_to_right(scene):
    assert scene.seat(0, 1, 2, 3).check() == ""


def test_a_new_id_after_occlusion(scene):
    scene.seat(0, 2, 3).seat(1, end=20).add(1, 77, B + 15, start=24)
    assert scene.check() == ""


def test_an_id_reused_for_someone_else(scene):
    scene.seat(0, 3).add(1, 1, B, end=20).add(1, 5, B, start=40)
    scene.add(2, 2, C, end=18).add(2, 1, C, start=20)
    assert scene.check() == ""


def test_two_ids_that_trade_places_at_once(scene):
    scene.seat(0, 3).add(1, 1, B, end=30).add(2, 2, C, end=30)
    doubts = scene.add(1, 2, B, start=30).add(2, 1, C, start=30).check()
    assert ("change places at 30.0 s" in doubts) != scene.pixels


def test_leaving_and_returning_behind_the_others(scene):
    scene.seat(0, 2, 3).add(1, 1, B, end=15).add(1, 1, (B, OFFSCREEN), 15, 20, y=150)
    scene.add(1, 20, (OFFSCREEN, 900), 35, 37, y=150).add(1, 21, (900, B), 37, 40, y=150)
    assert scene.add(1, 22, B, start=40).check() == ""


def test_walking_to_each_others_seats(scene):
    scene.seat(1, 2).add(0, 1, A, end=20).add(3, 2, D, end=20)
    scene.add(0, 1, (A, D), 20, 24, y=160).add(3, 2, (D, A), 20, 24, y=230)
    scene.add(0, 30, D, start=24).add(3, 31, A, start=24).check()


def test_coming_back_to_another_seat(scene):
    doubts = scene.seat(0, 2, 3).seat(1, end=20).add(1, 30, 1100, start=30).check()
    assert ("Bob only because no one else fits" in doubts) != scene.pixels
    assert ("Bob is in another place at 30.0 s" in doubts) != scene.pixels


def test_a_late_arrival_comes_last_even_on_the_left(scene):
    scene.add(0, 1, B).add(1, 2, C).add(2, 3, D)
    assert scene.add(3, 4, (-50, A), 30, 32).add(3, 4, A, start=32).check() == ""


def test_someone_found_a_step_late_keeps_their_place(scene):
    assert scene.seat(1, 2, 3).seat(0, start=0.8).check() == ""


def test_someone_who_turns_up_already_seated_shifts_no_name(scene):
    scene.seat(0).add(NOBODY, 2, C, colour=2).add(NOBODY, 3, D, colour=3)
    doubts = scene.add(NOBODY, 4, B, start=10, colour=1).check()
    assert "first seen at 10.0 s" in doubts and "Bob, Cy and Di are not named" in doubts


def test_a_passer_by_is_not_the_player_who_is_away(scene):
    scene.seat(0, 2, 3).seat(1, end=20).add(1, 30, B, start=45)
    scene.add(NOBODY, 9, (OFFSCREEN, -50), 25, 32, y=140, size=45).check()


def test_a_bystander_who_stays_is_not_the_player_who_is_away(scene):
    scene.seat(0, 2, 3).seat(1, end=20).add(1, 30, B, start=45)
    assert "could be Bob" in scene.add(NOBODY, 40, 1100, 22, 43).check()


def test_a_bystander_in_the_background_from_the_start(scene):
    scene.seat(0, 1, 2, 3).add(NOBODY, 1, 300, y=100, size=32).check()


@pytest.mark.parametrize("size", [18, 50])
def test_a_poster_does_not_take_the_name_of_a_late_arrival(scene, size):
    scene.seat(0, 1, 2).seat(3, start=50).add(NOBODY, 1, 60, y=90, size=size, alive=0.1)
    assert scene.check() == ""


def test_a_spare_name_goes_to_no_poster_and_no_glimpse(scene):
    scene.seat(0, 1, 2).add(NOBODY, 1, 60, size=20, alive=0.1).add(
        NOBODY, 2, 1100, 10, 10.8, colour=9
    )
    assert "No one was found for Di" in scene.check()


def test_players_who_never_move_are_not_posters():
    scene = Scene()
    for player in range(4):
        scene.add(player, player, SEATS[player], alive=0)
    scene.check()


def test_a_second_skeleton_on_one_person_is_dropped(scene):
    scene.seat(0, 1, 2, 3).add(NOBODY, 50, B + 3, 10, 30, colour=1).check()


def test_a_cut_to_the_other_side_and_to_a_close_up():
    scene = Scene(pixels=True, cuts=(20, 30, 40)).seat(0, 1, 2, 3, end=20)
    for player in range(4):
        scene.add(player, 20 + player, SEATS[3 - player], 20, 30)
    scene.add(2, 30, B, 30, 40, size=120).seat(0, 1, 2, 3, start=40, first_id=50)
    assert scene.check() == ""


def test_seats_swapped_under_unbroken_ids_are_seen_by_appearance():
    scene = Scene(pixels=True).seat(0, 3).add(1, 1, B, end=30).add(2, 2, C, end=30)
    scene.add(2, 1, B, start=30).add(1, 2, C, start=30).check()


def test_seats_swapped_out_of_view_are_seen_by_body_size():
    scene = Scene().seat(0, 3).add(1, 1, B, end=20, size=42).add(2, 2, C, end=20, size=60)
    scene.add(2, 3, B, start=30, size=60).add(1, 4, C, start=30, size=42).check()


def test_a_zoom_in_a_pose_file_keeps_the_order():
    scene = Scene().seat(0, 1, 2, 3, end=20).seat(0, 1, 2, 3, start=40, first_id=50)
    for player in range(4):
        scene.add(player, 20 + player, 1.4 * SEATS[player] + 120, 20, 40, size=70)
    assert "framing changes at 20.0 s" in scene.check()


def test_a_close_up_in_a_pose_file_gets_no_name():
    scene = Scene().seat(0, 1, 2, 3, end=20).seat(0, 1, 2, 3, start=40, first_id=50)
    assert "has no name" in scene.add(NOBODY, 30, B, 20, 40, size=110).check()


@pytest.mark.parametrize("pixels", [False, True])
def test_a_presenter_before_the_game_is_no_player(pixels):
    scene = Scene(pixels=pixels, cuts=(15,) if pixels else ()).seat(0, 1, 2, 3, start=15)
    scene.add(NOBODY, 30, 640, end=15, size=110).check()


def test_names_stay_with_the_first_shot_when_no_one_is_known_in_the_next():
    scene = Scene(pixels=True, cuts=(15,)).seat(0, 1, 2, 3, end=15)
    for place in range(4):
        scene.add(NOBODY, 20 + place, SEATS[place], start=15, colour=6 + place)
    assert "has no name" in scene.check()


def test_people_on_a_title_card_get_no_name(scene):
    scene.cuts = (round(4 * scene.fps),) if scene.pixels else ()
    for place in range(2):
        scene.add(NOBODY, 30 + place, 500 + 300 * place, end=4, size=70, alive=0, colour=8 + place)
    assert "taken for a title card" in scene.seat(0, 1, 2, start=4).check(players=3)


def test_a_short_first_shot_of_the_players_is_no_title_card():
    scene = Scene(pixels=True, cuts=(4,)).seat(0, 1, 2, end=4)
    for player in range(3):
        scene.add(player, 20 + player, SEATS[3 - player], start=4)
    assert scene.check(players=3) == ""


def test_someone_small_and_brief_who_is_passed_over_is_a_doubt(scene):
    scene.add(NOBODY, 1, 80, end=2, size=20, colour=9).add(0, 2, D)
    doubts = scene.add(1, 3, (OFFSCREEN, B), 20, 24, y=150).add(1, 3, B, start=24).check(players=2)
    assert "has no name, though seen before Bob" in doubts


def test_a_lookalike_is_a_new_player_only_if_that_fills_the_roster():
    def turns(last):
        scene = Scene(pixels=True)
        for turn, (player, colour) in enumerate([(0, 0), (1, 1), (last, 0)]):
            scene.add(player, turn, (OFFSCREEN, C), 20 * turn, 20 * turn + 2, colour=colour)
            scene.add(player, turn, C, 20 * turn + 2, 20 * turn + 15, colour=colour)
        scene.parts[-1][3][:, 5] += 0.3
        return scene

    assert "only because no one else fits" in turns(last=2).check(players=3)
    turns(last=0).check(players=2)
    turns(last=0).check(players=4)


def test_two_who_come_back_to_new_places_get_no_name():
    scene = Scene().seat(0, 1).seat(2, 3, end=15)
    doubts = scene.add(NOBODY, 30, 1050, start=25).add(NOBODY, 31, 1250, start=25).check()
    assert "could be Cy or Di" in doubts


def test_two_who_are_away_together_are_a_doubt_without_pixels():
    scene = Scene().seat(0, 1).seat(2, 3, end=20).seat(2, 3, start=30, first_id=40)
    assert "Cy and Di are out of view together" in scene.check()


def test_people_who_take_one_spot_in_turn():
    scene = Scene(pixels=True)
    for turn, player in enumerate([0, 1, 2, 0, 3]):
        scene.add(player, turn, C, 12 * turn, 12 * turn + 9)
    scene.check()


def test_many_fragments():
    scene = Scene(seconds=600, seed=1)
    for player in range(5):
        start = 0
        while start < 590:
            end = min(600, start + scene.rng.uniform(1, 12))
            scene.add(player, len(scene.parts), SEATS[player] + scene.rng.normal(0, 12), start, end)
            start = end + scene.rng.uniform(0, 3)
    scene.check(players=5)


def test_hair_that_changes_with_each_turn_of_the_head_loses_nobody():
    """A close view shows no clothes, and a head in profile is measured too small."""
    scene = Scene(pixels=True, cuts=(20, 40))
    for start in range(0, 60, 4):
        for player in range(4):
            size, hair = scene.rng.choice([30, 50]), scene.rng.random(3) + 1
            scene.add(player, len(scene.parts), SEATS[player], start, start + 4, size=size)
            scene.parts[-1][3][:] = [*hair, *[np.nan] * 9]
    scene.check()


def test_real_results_with_strays_and_a_borrowed_id(data):
    tracks = read_results(data / "alphapose" / "coco17-tracked-6ids.json.gz", 30)
    found = identify(tracks, game_of(4), ())
    expected = np.where(tracks.track <= 4, tracks.track - 1, NOBODY)
    expected[(tracks.track == 5) & (tracks.step == 95)] = 0
    np.testing.assert_array_equal(found.player, expected)
    assert found.doubts == ()
    np.testing.assert_array_equal(identify(tracks, game_of(5), ()).player, expected)
