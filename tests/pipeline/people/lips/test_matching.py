"""From mouths whose movement is known to who is who."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.lips import CASES, named
from pipeline.base.errors import InputError
from pipeline.base.machine import Machine
from pipeline.base.tables import TableFormat
from pipeline.base.video.writer import write_video
from pipeline.corpus.types import Anchor, Corpus
from pipeline.people.lips.identify import identify_with_lips
from pipeline.people.lips.mesh import Face
from pipeline.people.lips.mouths import mouths_for
from pipeline.people.lips.run import fill_lips_folder
from pipeline.people.lips.settings import LipsSettings
from pipeline.people.lips.sound import FRAMES, correlations, loudness_in
from pipeline.people.lips.stretches import SpeechSpan, choose_stretches
from pipeline.people.lips.table import (
    MOUTHS,
    OFFSETS,
    Mouth,
    kept_mouths,
    origin_of,
    read_mouths,
    write_mouths,
)
from pipeline.people.players.identify import NOBODY
from pipeline.talk.speech.sound import open_sound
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


def heard(tracks, seats, seat_of_speaker, late, rise=0.5, seed=0):
    """Every mouth moves alike. `late` is the offset at which each speaker's follows the sound."""
    rng = np.random.default_rng(seed)
    found = []
    for mouth in mouths_of(tracks, seats, seat_of_speaker):
        peak = np.exp(-(((OFFSETS - late[mouth.speaker]) / 0.04) ** 2))
        follows = rise * peak * (mouth.movement == TALKING) + rng.normal(0, 0.15, len(OFFSETS))
        found.append(replace(mouth, movement=TALKING, follows=tuple(follows)))
    return found


def test_the_sound_tells_mouths_apart_that_all_move(capsys):
    tracks, seats = seated()
    mouths = heard(tracks, seats, [2, 0, 1], [0.2] * 3)
    found = identify_with_lips(tracks, game_of(3, order_by_lips=True), (), mouths)
    np.testing.assert_array_equal(found.player, np.array([1, 2, 0])[seats])
    assert "The sound is +200 ms from the picture." in capsys.readouterr().err


def test_a_likeness_at_another_offset_than_the_recordings_names_nobody():
    tracks, seats = seated()
    mouths = heard(tracks, seats, [0, 1, 2], [0.2, 0.2, -0.1])
    found = identify_with_lips(tracks, game_of(3, order_by_lips=True), (), mouths)
    np.testing.assert_array_equal(found.player, np.array([0, 1, NOBODY])[seats])


@pytest.mark.parametrize("seed", range(10))
def test_mouths_that_follow_no_voice_get_no_name(seed):
    tracks, seats = seated()
    mouths = heard(tracks, seats, [0, 1, 2], [0] * 3, rise=0, seed=seed)
    found = identify_with_lips(tracks, game_of(3, order_by_lips=True), (), mouths)
    assert set(found.player) == {NOBODY}


@pytest.mark.parametrize("jaw", [1, -1], ids=["jaw with the lips", "jaw against them"])
@pytest.mark.parametrize("late", [-0.2, 0, 0.14])
def test_a_mouth_follows_a_tone_best_at_its_offset(late, jaw):
    levels = np.random.default_rng(0).normal(size=60)

    def level(times):
        return np.interp(times, np.arange(60) / 12, levels)

    def between(start, end):
        times = start + np.arange(round((end - start) * 16_000)) / 16_000
        return np.exp(level(times - late)) * np.sin(2000 * np.pi * times)

    opening = level(2 + (np.arange(FRAMES) + 0.5) / FRAMES)
    signs = np.outer([1, 1, jaw], opening)
    follows = correlations(signs, loudness_in(SimpleNamespace(between=between), 2))
    assert OFFSETS[np.argmax(follows)] == pytest.approx(late) and max(follows) > 0.95


def test_silence_is_no_evidence():
    assert loudness_in(SimpleNamespace(between=lambda *_: np.zeros(25_600)), 2) is None


@pytest.mark.parametrize(("fps", "measured"), [(5, False), (6, True)])
def test_lips_are_not_measured_in_a_video_of_few_frames(
    tmp_path, monkeypatch, capsys, fps, measured
):
    def always_a_face(picture, crop):
        return Face(0.1, 0.1, 0.5, crop)

    monkeypatch.setattr("pipeline.people.lips.mouths.FaceMesh", lambda _: always_a_face)
    write_video(video := tmp_path / "game.mp4", [np.zeros((32, 32, 3), np.uint8)] * 4 * fps, fps)
    tracks, _ = Scene(seconds=4).seat(0).build()
    for _ in ("first run", "second run"):
        mouths = mouths_for(video, tracks, [SpeechSpan(0, 2, 0)], open_sound, Machine())
        assert len(mouths) == 2 * measured
        assert ("under 6 frames a second" in capsys.readouterr().err) != measured


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("case", [0, 1])
def test_four_real_faces_are_named_with_the_sound_off(tmp_path, case):
    assert named(tmp_path, *CASES[case]) == list(CASES[case][0])


@pytest.mark.parametrize("roster", [[0, 1, 2, 3], [1, 2, 3, 0]], ids=["hidden", "late"])
def test_lips_settle_whether_someone_was_hidden_or_came_late(roster, capsys):
    tracks, seats = Scene().seat(1, 2, 3).seat(0, start=4).build()
    found = identify_with_lips(tracks, game_of(4), (), heard(tracks, seats, roster, [0] * 4))
    np.testing.assert_array_equal(found.player, np.argsort(roster)[seats])
    assert found.doubts == () and "for Ann (sure" in capsys.readouterr().err


def test_a_table_from_before_the_sound_was_used_still_serves(tmp_path):
    tracks, _ = seated()
    first = TableFormat("mouths", 1, pa.schema(list(MOUTHS.schema)[:4]))
    row = {"start": 1.0, "speaker": 0, "row": 7, "movement": 0.5}
    first.write(tmp_path / "t.parquet", [row], {"origin": origin_of(tracks)})
    assert kept_mouths(tmp_path / "t.parquet", tracks, [SpeechSpan(0, 3, 2)]) == [
        Mouth(1, 2, 7, 0.5)
    ]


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
            corpus, {"game": corrected}, poses, table.parent, LipsSettings(), Machine(), open_sound
        )

    fill(tracks)
    assert read_mouths(table) == [replace(one, speaker=1 - one.speaker) for one in mouths]
    with pytest.raises(InputError, match="its video is not on this machine"):
        fill(replace(tracks, keypoints=tracks.keypoints + 1))
