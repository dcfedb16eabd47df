from dataclasses import replace

import numpy as np

from models.core.logits import OTHER_COLUMNS, labels_of
from models.reader.attention import with_attention
from pipeline.corpus.types import Game
from pipeline.inputs.example import Example
from pipeline.inputs.windows.cut import cut_windows
from pipeline.inputs.windows.settings import WindowSettings
from pipeline.inputs.windows.table import read_windows, write_windows
from pipeline.talk.samples.types import Question
from pipeline.talk.transcripts.types import EVERYONE, Utterance
from tests.pipeline.people.rooms import Meeting


def examples_of(meeting, **options):
    lines = [
        Utterance("g", at, turn.start, turn.end, turn.speaker, "", "Well?")
        for at, turn in enumerate(meeting.turns)
    ]
    samples = [
        Question.about(line, 4, "sti", "", to)
        for line, to in zip(lines, meeting.addressees, strict=True)
    ]
    games = [Game("g", tuple("ABCD"))]
    windows, _ = cut_windows(
        samples, games, lines, lambda _: meeting.poses(), WindowSettings(), **options
    )
    return [Example(*pair) for pair in zip(samples, windows, strict=True)]


def undecided(examples):
    logits = np.full((len(examples), 4 + OTHER_COLUMNS), -np.inf)
    logits[:, [0, 1, 2, 3, EVERYONE]] = 0
    logits[np.arange(len(examples)), [each.sample.speaker for each in examples]] = -np.inf
    return logits


def test_it_finds_whom_the_speaker_looks_at_and_leaves_everyone_as_likely_as_before():
    examples = examples_of(Meeting())
    logits = with_attention(undecided(examples), examples)
    assert (logits[:, :4].argmax(1) == labels_of(examples)).mean() > 0.85
    np.testing.assert_allclose(np.exp(logits[:, :4]).sum(1), 3, rtol=1e-5)
    assert (logits[:, EVERYONE] == 0).all()


def test_heads_never_overturn_what_the_words_make_over_twenty_times_as_likely():
    examples = examples_of(Meeting())
    named = [({0, 1, 2, 3} - {e.sample.speaker, e.sample.label}).pop() for e in examples]
    text = undecided(examples)
    text[np.arange(len(named)), named] = np.log(21)
    assert with_attention(text, examples, np.full(5, 99.0)).argmax(1).tolist() == named


def test_a_recording_that_is_not_trusted_changes_no_answer():
    examples = examples_of(Meeting(seconds=60))
    examples[0] = replace(examples[0], window=None)
    np.testing.assert_allclose(with_attention(undecided(examples), examples), undecided(examples))


def test_online_cues_do_not_change_with_what_comes_after_their_line():
    meeting = Meeting()
    whole = examples_of(meeting, online=True)
    meeting.turn[round(meeting.turns[100].end * meeting.fps) + 1 :] *= -1
    changed = examples_of(meeting, online=True)
    cues, other_cues = (np.array([e.window.attention for e in each]) for each in (whole, changed))
    assert cues[100].any()
    np.testing.assert_array_equal(cues[:101], other_cues[:101])
    assert (cues[101:] != other_cues[101:]).any()


def test_the_cues_are_cached_with_the_windows(tmp_path):
    examples = examples_of(Meeting())
    samples, windows = [e.sample for e in examples], [e.window for e in examples]
    windows[1] = replace(windows[1], attention=None)
    write_windows(tmp_path / "windows.parquet", samples, windows, {})
    read = read_windows(tmp_path / "windows.parquet", samples)
    np.testing.assert_equal(list(map(vars, read)), list(map(vars, windows)))
