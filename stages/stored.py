"""The examples that the earlier stages stored."""

from pipeline.corpus.scan.lists import scanned_roster
from pipeline.corpus.split.table import read_splits
from pipeline.inputs.example import Example
from pipeline.inputs.features.table import read_features
from pipeline.inputs.talk import talks_of
from pipeline.inputs.windows.table import read_windows
from pipeline.talk.samples.table import read_samples
from pipeline.talk.transcripts.table import load_utterances
from stages import layout


def stored_examples(task: str, *splits: str) -> list[list[Example]]:
    """A list for each of `splits`."""
    roster, split_of = scanned_roster(layout.SCAN), read_splits(layout.SPLIT)
    talks = talks_of(roster.games, load_utterances(layout.TRANSCRIPTS))
    samples = read_samples(layout.SAMPLES)
    seen = read_windows(layout.WINDOWS, samples), read_features(layout.FEATURES, samples)
    examples = [
        Example(sample, window, features, roster.rules, talks[sample.game])
        for sample, window, features in zip(samples, *seen, strict=True)
        if sample.task == task
    ]
    return [[each for each in examples if split_of[each.sample.game] == split] for split in splits]
