"""Tiny random language models and hand-built examples, so that model tests take seconds."""

import numpy as np

from models.core.card import ModelCard, TrainedOn
from models.core.settings import ModelSettings, TrainSettings
from models.pointer.text import FIRST_NAMES
from pipeline.base.skeleton import JOINT, JOINTS
from pipeline.inputs.example import Example
from pipeline.inputs.settings import DataSettings
from pipeline.inputs.windows.cut import Window
from pipeline.people.players.poses import State
from pipeline.talk.samples.types import Question
from pipeline.talk.transcripts.types import Utterance

SMALL_PAPER = {
    "point_size": 8,
    "hidden_size": 16,
    "feedforward_size": 32,
    "heads": 2,
    "visual_layers": 1,
    "fusion_layers": 1,
}
_WORDS = "player to you your did take my card i think is lying yes no why what saw it was the and"


def tiny_language_model(folder, family="bert"):
    """A random encoder of one of the paper's three families, with its own kind of tokenizer."""
    import torch
    import transformers

    tokenizer = _byte_pair_tokenizer() if family == "roberta" else _word_piece_tokenizer()
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        pad_token_id=tokenizer.pad_token_id,
        initializer_range=0.2,
    )
    torch.manual_seed(0)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def _word_piece_tokenizer():
    from transformers import BertTokenizer

    characters = [chr(code) for code in range(33, 127) if not chr(code).isupper()]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_WORDS.split()]
    tokens += [name.lower() for name in FIRST_NAMES] + characters + [f"##{c}" for c in characters]
    return BertTokenizer(vocab={token: i for i, token in enumerate(dict.fromkeys(tokens))})


def _byte_pair_tokenizer():
    from transformers import RobertaTokenizer

    special = {token: i for i, token in enumerate(["<s>", "<pad>", "</s>", "<unk>", "<mask>"])}
    text = f" {' '.join(FIRST_NAMES)} {_WORDS} [Player0]: [Player1], (To"
    return RobertaTokenizer(vocab=special, merges=[]).train_new_from_iterator([text] * 9, 900)


def make_card(language_model="none", kind="pointer", task="sti", data=None, train=None, **model):
    """`data`, `train` and `model` are as in params.yaml."""
    model = {"kind": kind, "language_model": language_model, "paper": SMALL_PAPER} | model
    return ModelCard(
        task=task,
        model=ModelSettings.model_validate(model),
        data=DataSettings.model_validate(data or {}),
        train=TrainSettings.model_validate({"epochs": 1, "learning_rate": 3e-3} | (train or {})),
        trained_on=TrainedOn(corpus="made up", synthetic=True),
    )


def make_window(players=4, steps=8, seed=0):
    """People in a row, 300 pixels apart, with their joints scattered about them."""
    rng = np.random.default_rng(seed)
    seats = np.array([[200.0 + 300 * player, 300] for player in range(players)])
    points = seats[:, None, None] + rng.normal(0, 40, (players, steps, len(JOINTS), 2))
    keypoints = np.concatenate([points, np.full((*points.shape[:3], 1), 0.9)], -1).astype("f4")
    state = np.full((players, steps), State.SEEN, np.int8)
    return Window(keypoints, state, keypoints[:, 0, JOINT["nose"], :2].copy())


def turn(speaker, text, start=0.0):
    return Utterance("game", 0, start, None, speaker, f"[Player{speaker}]", text)


def make_example(players=4, speaker=0, label=1, posed=True, seed=0, features=None, **sample):
    """By default the labelled player answers the question."""
    fields = {
        "game": "game",
        "task": "sti",
        "line": seed,
        "place": 0,
        "start": 10.0,
        "end": 12.0,
        "text": "did you take my card? (To [MASK])",
        "before": (turn(players - 1, f"i think [Player{speaker}] is lying", 7.0),),
        "after": (turn(max(label, 0), "no", 13.0),),
    }
    made = Question(players=players, speaker=speaker, label=label, **fields | sample)
    return Example(made, make_window(players, seed=seed) if posed else None, features)


def make_examples(count, seed=0, **options):
    rng = np.random.default_rng(seed)
    pairs = [rng.permutation(4)[:2].tolist() for _ in range(count)]
    return [
        make_example(4, speaker, label, seed=1000 * seed + row, **options)
        for row, (speaker, label) in enumerate(pairs)
    ]
