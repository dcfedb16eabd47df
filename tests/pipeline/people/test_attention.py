import numpy as np
import pytest

from pipeline.people.attention import learn_attention
from tests.pipeline.people.rooms import Meeting


def learnt(meeting):
    return learn_attention(meeting.poses(), meeting.turns)


def share_right(meeting, steps=slice(None)):
    return (learnt(meeting).likeliest() == meeting.looks)[steps].mean()


@pytest.mark.parametrize("people", [3, 4, 6])
def test_it_learns_whom_each_head_faces_and_that_the_table_is_nobody(people):
    assert share_right(Meeting(1200, [1 / people] * people)) > 0.85


def test_chances_are_shares_of_the_others():
    chances = learnt(Meeting()).chances
    assert (chances >= 0).all()
    assert (chances.sum(2) <= 1).all()
    assert not chances[:, np.arange(4), np.arange(4)].any()


def test_someone_who_changes_seats_is_learnt_again():
    meeting = Meeting(1800)
    moved = slice(3000, None)
    meeting.places[moved, 0] += 1400
    meeting.turn[moved, 0] *= -1
    assert share_right(meeting, (moved, 0)) > 0.8


def test_someone_who_leaves_attends_to_nobody_known_and_the_rest_are_still_read():
    meeting = Meeting(1200)
    meeting.turn[1500:, 0] = np.nan
    assert np.isnan(learnt(meeting).chances[1500:, 0]).all()
    assert share_right(meeting, (slice(1500, None), slice(1, None))) > 0.85


def test_someone_who_never_speaks_is_not_taken_to_be_watched():
    meeting = Meeting(1200, (0.33, 0.33, 0.34, 0))
    is_at_a_speaker = np.isin(meeting.looks, (0, 1, 2))
    assert share_right(meeting, is_at_a_speaker) > 0.85


def test_heads_that_say_nothing_of_the_speaker_get_no_say():
    at_random, still, misnamed = Meeting(), Meeting(), Meeting()
    order = np.random.default_rng(1).permutation(len(at_random.turn))
    at_random.turn, at_random.tilt = at_random.turn[order], at_random.tilt[order]
    still.turn[:], still.tilt[:] = 0, 0
    misnamed.turn, misnamed.tilt = np.roll([misnamed.turn, misnamed.tilt], 1, axis=2)
    for meeting in (at_random, still, misnamed, Meeting(60), Meeting(4), Meeting(600, (0.5, 0.5))):
        assert not learnt(meeting).trust.any()
    assert (learnt(Meeting()).trust == 1).all()
