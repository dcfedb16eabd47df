"""The examples that the earlier stages stored."""

from pipeline.corpus.scan.lists import scanned_roster
from pipeline.corpus.split.table import read_splits
from pipeline.inputs.example import Example, examples_of
from pipeline.inputs.features.table import read_features
from pipeline.inputs.windows.table import read_windows
from pipeline.talk.samples.settings import SampleSettings
from pipeline.talk.samples.table import read_samples
from pipeline.talk.samples.types import conversations_of
from pipeline.talk.transcripts.table import load_utterances
from pipeline.talk.transcripts.types import Utterance, has_reply_labels
from stages import layout


def stored_examples(task: str, settings: SampleSettings, *splits: str) -> list[list[Example]]:
    """A list for each of `splits`. `settings` give the length of the context."""
    roster, split_of = scanned_roster(layout.SCAN), read_splits(layout.SPLIT)
    conversations = conversations_of(roster.games, load_utterances(layout.TRANSCRIPTS))
    samples = read_samples(layout.SAMPLES)
    seen = read_windows(layout.WINDOWS, samples), read_features(layout.FEATURES, samples)
    examples = examples_of(samples, *seen, conversations, settings, roster.rules)
    asked = [example for example in examples if example.sample.task == task]
    return [[each for each in asked if split_of[each.sample.game] == split] for split in splits]


def stored_links(*splits: str) -> list[list[list[Utterance]]]:
    """For each of `splits`, the lines of its games that have reply labels."""
    split_of, talks = read_splits(layout.SPLIT), dict[str, list[Utterance]]()
    for line in load_utterances(layout.TRANSCRIPTS):
        talks.setdefault(line.game, []).append(line)
    linked = [lines for lines in talks.values() if has_reply_labels(lines)]
    return [[lines for lines in linked if split_of[lines[0].game] == split] for split in splits]
