"""A short meeting, and models that are made in no time."""

from pipeline.talk.transcripts.types import Line
from pipeline.talk.transcripts.write import write_transcript
from tests.models.tiny import make_card

PLAYERS = ("Ann", "Bob", "Cy", "Dee")
TALK = [
    ("Bob", "Did you take my card?"),
    ("Ann", "No."),
    ("Cy", "Dee says he lost his card."),
    ("Dee", "Is it your turn, and did she go?"),
    ("Bob", "Yes."),
]


def meeting(path, talk=TALK, gap=2.0):
    lines = [
        Line(row + 1, 0.5 + gap * row, 0.5 + gap * (row + 0.9), speaker, text)
        for row, (speaker, text) in enumerate(talk)
    ]
    write_transcript(path, lines)
    return path


def replies(count, rng, labelled=True):
    """Questions, each answered by the one who was asked."""
    talk = []
    for _ in range(count):
        asker, asked = rng.permutation(PLAYERS)[:2].tolist()
        talk += [(asker, "Did you see it?" + f" [To {asked}]" * labelled), (asked, "No.")]
    return talk


def untrained(folder, tasks=("sti", "pcr"), kind="turns", **options):
    import torch

    from models.core.model import build_model
    from models.core.saving import save_model

    torch.manual_seed(0)
    for task in tasks:
        card = make_card(kind=kind, task=task, **{"visual": "none"} | options)
        model = build_model(card)
        # Some layers start at zero, and would hide whether their input arrives.
        with torch.no_grad():
            for weight in model.network.parameters():
                weight += 0.05 * torch.randn_like(weight)
        save_model(model, folder / task)
    return folder
