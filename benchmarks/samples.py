"""Samples of the real corpora, for benchmarks that train without a study."""

from collections.abc import Mapping

from benchmarks.common import DATA
from models.core.card import ModelCard, TrainedOn
from pipeline.base.machine import load_machine
from pipeline.corpus.read import read_corpus
from pipeline.inputs.example import Example
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording_corpus import game_recordings
from stages.params import Params
from stages.tools.study import preset_path
from stages.tools.sweep.overrides import overridden


def preset_with(preset: str, settings: Mapping[str, object]) -> Params:
    return overridden(preset_path(preset).read_text(encoding="utf-8"), settings).params


def card_for(params: Params, task: str, corpus: str) -> ModelCard:
    return ModelCard(
        task=task,
        model=params.model,
        data=params.data,
        train=params.train,
        trained_on=TrainedOn(corpus=corpus),
    )


def text_examples(card: ModelCard, split: str) -> list[Example]:
    corpus = read_corpus(DATA / card.trained_on.corpus)
    games = [game for game in corpus.games if game.split == split]
    return prepare_examples(
        game_recordings(corpus, games), card.task, card.data, "none", load_machine()
    )
