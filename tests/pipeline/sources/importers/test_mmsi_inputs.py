"""The corners of the authors' loader that their sample games do not reach."""

import numpy as np
import pytest

from models.core.language import load_tokenizer
from models.paper.poses import speaker_view
from models.paper.text import NumberTemplater, spell
from tests.pipeline.sources.importers.releases import examples_of, imported, person

JOINT_OFFSETS = np.arange(17)[:, None] * (1, 2)


def view(folder, frames, second=1):
    """What the network sees when Player0 speaks. The reference frame is frame 1."""
    line = [f"[Player0] (00:{second:02}): Hi [Player1]"]
    (example,) = examples_of(imported(folder, plain=line, labelled=line, frames=frames), "mpp")
    return speaker_view(example, steps=8, slots=6)


def still(*people):
    return [list(people) for _ in range(20)]


def test_idx_is_the_player_wherever_they_sit(tmp_path):
    seats = [person(2, 100, 10), person(0, 500, 20), person(3, 700, 5), person(1, 300, 50)]
    _, positions = view(tmp_path, still(*seats))
    assert positions.tolist() == [[0, 0], [-200, 30], [-400, -10], [0, 0], [0, 0], [0, 0]]


def test_a_coordinate_of_zero_stays_zero_and_confidence_is_ignored(tmp_path):
    speaker = person(0, 500, 20)
    speaker["keypoints"][15:24] = [0, 0, 0, 0, 77, 0.5, 600, 90, 0]
    keypoints, positions = view(tmp_path, still(speaker, person(1, 0, 50), person(2, 100, 0)))
    assert keypoints[0, 4:8].tolist() == [[4, 8], [0, 0], [0, 57], [100, 70]]
    assert positions[:3].tolist() == [[0, 0], [0, 30], [-400, 0]]


def test_an_absent_speaker_leaves_the_others_in_absolute_pixels(tmp_path):
    keypoints, positions = view(tmp_path, still(person(1, 300, 50), person(2, 100, 10)))
    assert not keypoints.any()
    assert positions[:3].tolist() == [[0, 0], [300, 50], [100, 10]]


@pytest.mark.parametrize("nobody", [[], [{"idx": 1, "keypoints": [0, 0, 0.5] * 17}]])
def test_a_missing_player_takes_the_reference_frame_not_the_last_seen(tmp_path, nobody):
    frames = [[person(0, 500, 20), person(1, 100 + frame, 20)] for frame in range(20)]
    frames[5] = [person(0, 500, 20), *nobody]
    assert view(tmp_path, frames)[1][1].tolist() == [101 - 500, 0]


def test_the_last_of_two_entries_for_a_player_counts(tmp_path):
    later = person(1, 200, 20)
    later["keypoints"][2::3] = [0.1] * 17
    frames = still(person(0, 500, 20), person(1, 100, 20), later)
    assert view(tmp_path, frames)[1][1].tolist() == [-300, 0]


def waving(frames):
    """The speaker's last joint is `frame` pixels right of its usual place."""
    people = [person(0, 500, 20) for _ in range(frames)]
    for frame, each in enumerate(people):
        each["keypoints"][-3] += frame
    return [[each] for each in people]


@pytest.mark.parametrize(
    ("second", "empty", "expected"),
    [
        (0, 0, [0, 0, 0, 1, 3, 5, 7, 9]),
        (2, 0, [5, 7, 9, 11, 11, 11, 11, 11]),
        (59, 0, [11] * 8),
        (2, 3, [5, 7, 9, 11, 1, 1, 1, 1]),
    ],
)
def test_windows_are_clamped_to_the_file_with_its_empty_last_frames(
    tmp_path, second, empty, expected
):
    keypoints, _ = view(tmp_path, waving(12) + [[]] * empty, second)
    assert (keypoints - JOINT_OFFSETS)[:, -1, 0].tolist() == expected


def tokens_of(folder, tokenizer, texts):
    lines = [f"[Player0] (00:01): {text}" for text in texts]
    (example,) = examples_of(imported(folder, plain=lines, labelled=lines), "mpp")
    return spell(NumberTemplater(tokenizer, 512).template(example.sample), range(6))


def joined(tokenizer, texts):
    lines = (tokenizer.encode(f"[Player0]: {text}", add_special_tokens=False) for text in texts)
    return [tokenizer.cls_token_id, *(t for line in lines for t in [*line, tokenizer.sep_token_id])]


@pytest.mark.parametrize(("words", "fits"), [(392, True), (393, False)])
def test_each_line_that_still_fits_in_512_tokens_is_added(tmp_path, words, fits):
    # A line costs its words and 6: the speaker's 5 tokens, and SEP. 1 + 7 + 106 + 398 is 512.
    bert = load_tokenizer("google-bert/bert-base-uncased")
    far, near, long = "far", "a " * 100, "b " * words
    tokens = tokens_of(tmp_path, bert, [far, near, "[Player1]", long])
    assert tokens == joined(bert, [near, "[MASK]", long] if fits else [far, near, "[MASK]"])
    assert len(tokens) == (512 if fits else 121)


def test_roberta_sees_the_spacing_of_the_context_but_not_of_the_target(tmp_path):
    roberta = load_tokenizer("FacebookAI/roberta-base")
    context = 'So  ("[Player2]"), well… '
    tokens = tokens_of(tmp_path, roberta, [context, "Ask  [Player1]'s  pal "])
    assert tokens == joined(roberta, [context, "Ask <mask>'s pal"])
