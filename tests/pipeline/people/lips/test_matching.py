"""From mouths whose movement is known to who is who."""

from dataclasses import replace

import numpy as np
import pytest

from pipeline.base.errors import InputError
from pipeline.base.machine import Machine
from pipeline.corpus.types import Anchor, Corpus
from pipeline.people.lips.identify import identify_with_lips
from pipeline.people.lips.run import fill_lips_folder
from pipeline.people.lips.settings import LipsSettings
from pipeline.people.lips.stretches import SpeechSpan, choose_stretches
from pipeline.people.lips.table import Mouth, read_mouths, write_mouths
from pipeline.people.players.identify import NOBODY
from tests.pipeline.people.players.scenes import HEAD_Y, SEATS, Scene, game_of, write_pose_folder

SHUT, TALKING = 0.003, 0.03


def seated(people=3):
    return Scene().seat(*range(people)).build()


def mouths_of(tracks, seats, seat_of_speaker, talking=TALKING):
    """The speakers take turns of a second. One whose seat is None is off camera."""
    found = []
    for second in range(6 * len(seat_of_speaker)):
        speaker = second % len(seat_of_speaker)
        for row in np.flatnonzero(tracks.step == round(second * tracks.fps)).tolist():
            movement = talking if seats[row] == seat_of_speaker[speaker] else SHUT
            found.append(Mouth(float(second), speaker, row, movement))
    return found


def by_lips(people, seat_of_speaker, anchors=(), order_by_lips=True, **options):
    """The player in each seat, and the doubts about the whole recording."""
    tracks, seats = seated(people)
    game = game_of(len(seat_of_speaker), order_by_lips=order_by_lips)
    mouths = mouths_of(tracks, seats, seat_of_speaker, **options)
    found = identify_with_lips(tracks, game, anchors, mouths)
    players = [np.unique(found.player[seats == seat]).item() for seat in range(people)]
    return players, [doubt.text for doubt in found.doubts if doubt.is_grave]


def test_each_speaker_gets_the_body_whose_lips_move(capsys):
    assert by_lips(3, [2, 0, 1]) == ([1, 2, 0], [])
    # (0.03 + 0.005) / (0.003 + 0.005)
    said = "no. 3 from the left: Ann (sure: that mouth moves 4.4 times as much in 6 s"
    assert said in capsys.readouterr().err


def test_a_speaker_off_camera_does_not_get_a_silent_onlookers_body():
    players, (doubt,) = by_lips(3, [2, None, 0])
    assert players == [2, NOBODY, 0]
    assert doubt.startswith("Bob, who speaks at 00:00:01, has no body")


def test_more_people_may_be_in_view_than_speak():
    assert by_lips(4, [3, 1]) == ([NOBODY, 1, NOBODY, 0], [])


def test_weak_lips_only_suggest_and_a_click_decides():
    players, doubts = by_lips(2, [1, 0], talking=0.007)
    assert players == [NOBODY, NOBODY]
    assert "lips only suggest the person no. 2 from the left" in doubts[0]
    click = Anchor("game", 0.0, 0, SEATS[1], HEAD_Y)
    players, (doubt,) = by_lips(2, [1, 0], [click], talking=0.007)
    assert players == [NOBODY, 0] and doubt.startswith("Bob")


def test_an_anchor_overrules_sure_lips():
    players, _ = by_lips(3, [0, 1, 2], [Anchor("game", 0.0, 0, SEATS[1], HEAD_Y)])
    assert players == [NOBODY, 0, 2]


def test_a_reversed_order_is_kept_and_disputed():
    players, (doubt,) = by_lips(3, [2, 1, 0], order_by_lips=False)
    assert players == [0, 1, 2]
    assert doubt.endswith("By the lips it is Cy|Bob|Ann.")


@pytest.mark.parametrize("talking", [TALKING, SHUT])
def test_the_true_order_is_not_disputed_even_where_no_lips_move(talking):
    assert by_lips(3, [0, 1, 2], order_by_lips=False, talking=talking) == ([0, 1, 2], [])


def test_stretches_leave_out_overlap_outsiders_and_what_the_video_lacks():
    turns = [
        SpeechSpan(0, 3, 0),
        SpeechSpan(2, 5.5, 1),
        SpeechSpan(6, 9, None),
        SpeechSpan(59, 70, 2),
    ]
    assert choose_stretches(turns, 60) == {0: 0, 1: 0, 3.25: 1, 4.25: 1, 59: 2}


def test_a_long_recording_is_sampled_throughout():
    starts = list(choose_stretches([SpeechSpan(0, 4000, 0)], 4000))
    assert starts == list(range(100, 4000, 200))


def test_shared_mouths_serve_without_the_video_until_the_poses_change(tmp_path):
    tracks, seats = seated(2)
    game, table = game_of(2, order_by_lips=True), tmp_path / "lips" / "game.parquet"
    mouths = mouths_of(tracks, seats, [1, 0])
    write_mouths(table, mouths, tracks)

    def fill(tracks):
        corrected = [SpeechSpan(second, second + 1, 1 - second % 2) for second in range(12)]
        poses = write_pose_folder(tmp_path / "pose", {"game": tracks})
        corpus = Corpus(tmp_path, (game,), {}, {}, {})
        fill_lips_folder(
            corpus, {"game": corrected}, poses, table.parent, LipsSettings(), Machine()
        )

    fill(tracks)
    assert read_mouths(table) == [replace(one, speaker=1 - one.speaker) for one in mouths]
    with pytest.raises(InputError, match="its video is not on this machine"):
        fill(replace(tracks, keypoints=tracks.keypoints + 1))
