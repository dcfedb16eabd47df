"""Synthetic talks, as transcripts, and tiny `reader` models to read them."""

import numpy as np

from models.core.model import build_model
from pipeline.base.machine import Machine
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording import Details, read_recording
from tests.models.tiny import make_card

NAMES = ("Ann", "Bob", "Cy", "Dee")
ALL_ANSWERS = {"sti_lines": "all", "everyone": True, "nobody": True, "absent": True}


def reader_card(language_model, task="sti", samples=None, **train):
    return make_card(
        language_model,
        "reader",
        task,
        data={"samples": ALL_ANSWERS | (samples or {})},
        train={"precision": "fp32", "learning_rate": 1e-2} | train,
        visual="none",
        max_tokens=64,
        reader={"components": 8, "hidden_size": 16, "members": 2},
    )


def untrained(card, examples):
    """With its components fitted, so that the encoder's states reach the answers."""
    model = build_model(card)
    model.network.fit_components(model._read(examples, "fp32"))
    return model


def made_up_talk(rounds, seed=0, names=NAMES):
    """Whoever is called answers, and a pronoun means the last one named, or a mother."""
    rng, lines = np.random.default_rng(seed), []
    for _ in range(rounds):
        first, second, third = rng.permutation(names)[:3]
        lines += [f"{first}: {second}, did you take my card? [To {second}]"]
        if rng.random() < 0.5:
            lines += [f"{second}: No, {third} did. I think he[{third}] is lying. [To {first}]"]
        else:
            lines += [f"{second}: No, it was my mother. I think she[Absent] saw it. [To {first}]"]
        lines += [f"{third}: Mm. [To Nobody]", f"{third}: What did you all see? [To Everyone]"]
    return "\n".join(lines) + "\n"


def examples_in(folder, text, card, players=NAMES, name="talk", unlabelled_too=False):
    path = folder / f"{name}.txt"
    path.write_text(text, encoding="utf-8")
    recording = read_recording(path, Details(players=players))
    return prepare_examples(
        [recording], card.task, card.data, "none", Machine(), unlabelled_too=unlabelled_too
    )
