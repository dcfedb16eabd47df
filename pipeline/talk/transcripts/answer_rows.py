"""A transcript with its answers, as a row per question. Every table of answers is made of these."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pipeline.base.text.sheets import csv_text
from pipeline.corpus.roster import find_player, name_key, unaccented
from pipeline.corpus.types import Alias, Game
from pipeline.talk.transcripts.calls import with_nicknames
from pipeline.talk.transcripts.corrections import pronoun_reference, record_of
from pipeline.talk.transcripts.replies import REPLY_COLUMNS, reply_cells
from pipeline.talk.transcripts.sentence_labels import sentence_reference
from pipeline.talk.transcripts.types import Answer, Line, Span

# For each game, its lines and the answers about them.
Games = Mapping[str, tuple[Sequence[Line], Sequence[Answer]]]

LINE_COLUMNS = ("game", "line", "start", "end", "speaker", "text")
QUESTION_COLUMNS = (
    *("task", "pronoun", "predicted", "confidence", "label", "probabilities", "model_record"),
    *("sentence", *REPLY_COLUMNS),
)
# Only some tables of answers have these. Any other column is the researcher's own.
EXTRA_COLUMNS = ("aliases", "left_out", "speaker_confidence", "saved")
# It travels with the researcher's columns, so that every copy of the answers names its model.
MODEL_COLUMN = "whom_model"
ATTENTION_COLUMN = "whom_attention"  # likewise: each person's share of the others' attention
# Where a line's rows would repeat more characters than this, only the first row has its text.
_MOST_REPEATED = 50_000


def with_aliases(lines: Sequence[Line], game: Game, aliases: Sequence[Alias]) -> list[Line]:
    """Each line with the aliases that occur in its speaker, its text or its labels."""
    aliases = with_nicknames(lines, game, aliases)
    own = {
        alias.alias: game.players[player]
        for alias in sorted(aliases, key=lambda alias: alias.game is not None)
        if alias.game in (None, game.name)
        and (player := find_player(alias.player, game.players)) is not None
    }
    keys = {alias: unaccented(name_key(alias)) for alias in own}

    def occurring(line: Line) -> tuple[tuple[str, str], ...]:
        cells = [line.speaker, line.text, line.addressee or "", *(e.name for e in line.referents)]
        words = unaccented(name_key(" ".join(cells)))
        return tuple((alias, own[alias]) for alias, key in keys.items() if key in words)

    return [replace(line, aliases=occurring(line)) if own else line for line in lines]


def with_variables(lines: Iterable[Line], more: Mapping[str, str]) -> list[Line]:
    return [replace(line, variables=(*dict(line.variables, **more).items(),)) for line in lines]


def answer_rows(games: Games) -> Iterator[dict[str, Any]]:
    """A row for each question with an answer or a label, and one for a line with neither."""
    for game, (lines, answers) in games.items():
        for number, (line, questions) in enumerate(questions_by_line(lines, answers), 1):
            said = game, number, line.start_or_none, line.end, line.speaker, line.text
            cells: dict[str, Any] = dict(zip(LINE_COLUMNS, said, strict=True))
            cells |= {"aliases": dict(line.aliases), "variables": dict(line.variables)}
            repeats_text = len(line.text) * (len(questions) - 1) <= _MOST_REPEATED
            questions = questions or [dict.fromkeys(QUESTION_COLUMNS) | reply_cells(line, None)]
            for place, question in enumerate(questions):
                yield cells | question | {"has_text": repeats_text or not place}


def questions_by_line(
    lines: Sequence[Line], answers: Sequence[Answer]
) -> Iterator[tuple[Line, list[dict[str, Any]]]]:
    """Each line's `QUESTION_COLUMNS`: for its addressee or each sentence's, then its pronouns."""
    by_line: defaultdict[int, dict[tuple[Span | None, Span | None], Answer]] = defaultdict(dict)
    for answer in answers:
        by_line[answer.line][answer.pronoun, answer.sentence] = answer
    for index, line in enumerate(lines):
        labels: dict[tuple[Span | None, Span | None], str] = {
            ((each.start, each.end), None): each.name for each in line.referents
        }
        if line.addressee:
            labels[None, None] = line.addressee
        asked = by_line[index]
        keys = sorted(labels.keys() | asked.keys(), key=lambda key: [span or () for span in key])
        questions = [_question(line, *key, labels.get(key), asked.get(key)) for key in keys]
        if questions and not any(each["task"] == "sti" for each in questions):
            questions[0] |= reply_cells(line, None)  # so that its label is not lost
        yield line, questions


def variable_names(lines: Iterable[Line]) -> list[str]:
    return list(dict.fromkeys(name for line in lines for name, _ in line.variables))


def rounded(row: dict[str, Any]) -> dict[str, Any]:
    """With its probabilities to four places, as files have them."""
    if not row["probabilities"]:
        return row
    chances = {name: round(float(chance), 4) for name, chance in row["probabilities"].items()}
    shares = {name: row[name] and round(float(row[name]), 4) for name in ("confidence", "answered")}
    return row | shares | {"probabilities": chances}


def answers_csv(games: Games, delimiter: str, with_game: bool = False, left_out: int = 0) -> str:
    """`left_out` is the number of faults that kept other talks of the folder out of the table."""
    header = [*LINE_COLUMNS[0 if with_game else 1 :], *QUESTION_COLUMNS]
    header += ["aliases"] * any(line.aliases for lines, _ in games.values() for line in lines)
    header += ["left_out"] * bool(left_out)
    variables = variable_names(line for lines, _ in games.values() for line in lines)

    def cells(row: dict[str, Any]) -> list[object]:
        row = rounded(row) | {"left_out": left_out, "text": row["text"] if row["has_text"] else ""}
        for name in ("probabilities", "aliases"):
            row[name] = json.dumps(row[name], ensure_ascii=False) if row[name] else None
        return [*(row[name] for name in header), *map(row["variables"].get, variables)]

    text = csv_text([*header, *variables], map(cells, answer_rows(games)), delimiter)
    # This file is made for a spreadsheet, and Excel garbles accents unless it finds the mark.
    return text if text.isascii() else f"\ufeff{text}"


def probabilities_csv(games: Games, delimiter: str) -> str:
    """A row for each possible answer to each question, so that no cell holds JSON."""
    keys = ("game", "line", "task", "pronoun", "sentence")
    rows = (
        (*(row[key] for key in keys), answer, round(probability, 6))
        for row in answer_rows(games)
        for answer, probability in (row["probabilities"] or {}).items()
    )
    return csv_text((*keys, "answer", "probability"), rows, delimiter)


def _question(
    line: Line,
    pronoun: Span | None,
    sentence: Span | None,
    label: str | None,
    answer: Answer | None,
) -> dict[str, Any]:
    reply = answer.reply if answer else None
    return {
        "task": "pcr" if pronoun else "sti",
        "pronoun": pronoun and pronoun_reference(line.text, pronoun),
        "predicted": answer and answer.predicted,
        "confidence": answer and answer.confidence,
        "label": label,
        "probabilities": answer and dict(answer.probabilities),
        "model_record": answer and record_of(answer.predicted),
        "sentence": sentence and sentence_reference(line.text, sentence),
        **(dict.fromkeys(REPLY_COLUMNS) if pronoun else reply_cells(line, reply)),
    }
