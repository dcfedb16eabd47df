"""From recordings to a model's examples. The stages take the same steps, and store each result."""

from collections.abc import Sequence

from pipeline.base.machine import Machine
from pipeline.corpus.types import Rules
from pipeline.inputs.example import Example, examples_of
from pipeline.inputs.feature_settings import IMAGE_VISUALS, Visual
from pipeline.inputs.recording import Recording
from pipeline.inputs.settings import DataSettings
from pipeline.talk.samples.questions import ask
from pipeline.talk.samples.types import conversations_of


def prepare_examples(
    recordings: Sequence[Recording],
    task: str,
    settings: DataSettings,
    visual: Visual,
    machine: Machine,
    *,
    unlabelled_too: bool = False,
    model_rules: Rules = "whom",
) -> list[Example]:
    """The recordings are of one corpus, whose rules say which questions are asked."""
    if not recordings:
        return []
    games = [each.game for each in recordings]
    lines = [utterance for each in recordings for utterance in each.utterances]
    samples, asked_by = settings.samples, recordings[0].corpus.rules
    questions = ask(games, lines, samples, asked_by, tasks=[task], unlabelled_too=unlabelled_too)
    rules = recordings[0].rules_with(model_rules)
    windows: Sequence = [None] * len(questions)
    features = windows
    may_have_poses = any(each.pose_source or each.study for each in recordings)
    if questions and (visual in IMAGE_VISUALS or (visual == "keypoints" and may_have_poses)):
        from pipeline.inputs.visual import visual_inputs  # A transcript alone needs none of it.

        windows, features = visual_inputs(recordings, questions, settings, visual, rules, machine)
    return examples_of(questions, windows, features, conversations_of(games, lines), samples, rules)
