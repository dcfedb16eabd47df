import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.corpus.types import Game
from pipeline.talk.samples.questions import ask, with_context
from pipeline.talk.samples.settings import SampleSettings
from pipeline.talk.samples.table import read_samples, write_samples
from pipeline.talk.samples.types import conversations_of
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import EVERYONE, Utterance

GAME = Game("game", ("Ann", "Bob", "Cyrus"))
TRANSCRIPT = """\
Ann (00:12): Why did you take my card? [To Bob]
Bob (00:14.5): I think he[Cyrus] is lying, and Ann knows it, Ann. [To Ann]
Timer (00:20): Ten seconds left, Bob. Are you ready?
Cyrus (00:21): You're all wrong about her[Unknown]. [To Everyone]
Ann (00:23): The youth left with him.
"""


def asked(lines, settings, rules="whom", **options):
    conversation = conversations_of([GAME], lines)[GAME.name]
    questions = ask([GAME], lines, settings, rules, **options)
    return [with_context(each, conversation, settings, rules) for each in questions]


@pytest.fixture(scope="module")
def samples_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("transcript") / "game.txt"

    def samples_of(text, unlabelled_too=False, **settings):
        path.write_text(text, encoding="utf-8")
        lines = anonymise(read_transcript(path), GAME, (), Path("game.txt"))
        settings = SampleSettings(**settings)
        return asked(lines, settings, unlabelled_too=unlabelled_too)

    return samples_of


def test_each_task_masks_its_own_target(samples_of):
    assert [(each.task, each.text, each.label) for each in samples_of(TRANSCRIPT)] == [
        ("sti", "Why did you take my card? (To [MASK])", 1),
        ("pcr", "I think [MASK] is lying, and [Player0] knows it, [Player0].", 2),
        ("mpp", "I think he is lying, and [MASK] knows it, [Player0].", 0),
        ("mpp", "I think he is lying, and [Player0] knows it, [MASK].", 0),
    ]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({"sti_lines": "all"}, [(0, 1), (1, 0)]), ({"everyone": True}, [(0, 1), (3, EVERYONE)])],
)
def test_which_lines_sti_takes(samples_of, settings, expected):
    samples = samples_of(TRANSCRIPT, **settings)
    assert [(each.line, each.label) for each in samples if each.task == "sti"] == expected


def test_context_lengths_are_separate_and_include_other_speakers(samples_of):
    sample = samples_of(TRANSCRIPT, context_before=3, context_after=1)[1]
    assert list(map(str, sample.before)) == ["[Player0]: Why did you take my card?"]
    assert list(map(str, sample.after)) == ["Timer: Ten seconds left, [Player1]. Are you ready?"]


def test_samples_survive_their_table(samples_of, tmp_path):
    samples = samples_of(TRANSCRIPT, unlabelled_too=True, context_before=0, context_after=0)
    write_samples(tmp_path / "samples.parquet", samples)
    assert read_samples(tmp_path / "samples.parquet") == samples


NAMES = st.sampled_from(GAME.players)
WORDS = st.one_of(
    st.sampled_from(["you", "card", "it?", "[laughs]"]).map(lambda word: (word, word)),
    st.builds(str.format, st.sampled_from(["{}", "{}'s", '"{}!"', "(says {})"]), NAMES).map(
        lambda word: (word, word)
    ),
    st.builds(
        lambda pronoun, form, name: (form.format(pronoun, name), pronoun),
        st.sampled_from(["he", "She", "him", "her", "his"]),
        st.sampled_from(["{}[{}]", "{} ([{}])"]),
        NAMES,
    ),
)
ENDINGS = st.builds(str.format, st.sampled_from(["", " [To {}]", " (To {})"]), NAMES)
LINES = st.lists(st.tuples(NAMES, st.lists(WORDS, min_size=1, max_size=6), ENDINGS), min_size=1)


@given(lines=LINES)
def test_no_label_and_no_real_name_reaches_a_model(samples_of, lines):
    """Whatever a model is given is just what it would get from the transcript with no labels."""
    labelled = plain = ""
    for second, (speaker, words, ending) in enumerate(lines):
        head = f"{speaker} ({second // 60:02}:{second % 60:02}): "
        labelled += head + " ".join(word for word, _ in words) + f"{ending}\n"
        plain += head + " ".join(word for _, word in words) + "\n"
    blind = samples_of(plain, unlabelled_too=True, sti_lines="all")
    blind = [replace(sample, label=None) for sample in blind]
    for sample in samples_of(labelled, sti_lines="all"):
        assert replace(sample, label=None) in blind
        seen = " ".join([sample.text, *map(str, sample.before + sample.after)])
        assert not re.search("|".join(GAME.players), seen)
        assert seen.count("[MASK]") == 1


def line(index, start, end=None):
    return Utterance("game", index, start, end, 0, "[Player0]", "so you did", addressee=1)


def test_online_context_drops_earlier_lines_that_end_later():
    lines = [line(0, 0, 1), line(1, 2, 9), line(2, 30), line(3, 4, 5), line(4, 6, 7)]
    sample = asked(lines, SampleSettings(online=True))[3]
    assert ([turn.start for turn in sample.before], sample.after) == ([0], ())


@pytest.mark.parametrize(("after", "first", "last"), [(2, (0, 4), (4, 0)), (0, (0, 0), (2, 0))])
def test_the_authors_context_slides_unless_it_is_one_sided(after, first, last):
    lines = [line(index, index) for index in range(9)]
    samples = asked(lines, SampleSettings(context_before=2, context_after=after), "mmsi")
    assert [(len(each.before), len(each.after)) for each in samples[::8]] == [first, last]
