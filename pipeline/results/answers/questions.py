"""Answers about recordings as tables: a row per question, or one per question and answer."""

from collections.abc import Iterator
from pathlib import Path

from pipeline.base.errors import refuse
from pipeline.base.files import write_text
from pipeline.base.text.sheets import csv_text
from pipeline.talk.transcripts.corrections import pronoun_reference
from pipeline.talk.transcripts.sentence_labels import sentence_reference
from pipeline.talk.transcripts.write import Games

# These mean what they do in the CSV of `whom predict`.
QUESTION_COLUMNS = (
    *("game", "line", "start", "end", "speaker", "text"),
    *("task", "pronoun", "predicted", "confidence", "label", "probabilities", "sentence"),
)
_QUESTION_KEYS = ("game", "line", "task", "pronoun", "sentence")
_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def question_rows(games: Games) -> Iterator[dict]:
    for game, (lines, guesses) in games.items():
        labels = {
            (index, (each.start, each.end)): each.name
            for index, line in enumerate(lines)
            for each in line.referents
        }
        for guess in guesses:
            line, span = lines[guess.line], guess.pronoun
            yield {
                "game": game,
                "line": guess.line + 1,
                "start": line.start,
                "end": line.end,
                "speaker": line.speaker,
                "text": line.text,
                "task": guess.task,
                "pronoun": span and pronoun_reference(line.text, span),
                "predicted": guess.predicted,
                "confidence": guess.confidence,
                "label": labels.get((guess.line, span)) if span else line.addressee,
                "probabilities": dict(guess.probabilities),
                "sentence": guess.sentence and sentence_reference(line.text, guess.sentence),
            }


def check_probabilities_name(path: Path) -> None:
    if path.suffix.lower() not in _DELIMITERS:
        raise refuse(path, "the probabilities are written as a table", "End it in .csv or .tsv.")


def write_probabilities(path: Path, games: Games) -> None:
    """A row for each possible answer to each question, so that no cell holds JSON."""
    rows = (
        (*(row[key] for key in _QUESTION_KEYS), answer, round(probability, 6))
        for row in question_rows(games)
        for answer, probability in row["probabilities"].items()
    )
    header = (*_QUESTION_KEYS, "answer", "probability")
    write_text(path, csv_text(header, rows, _DELIMITERS[path.suffix.lower()]))
