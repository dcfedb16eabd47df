"""Files of answers, as `whom predict` writes them, with probabilities that are given by hand."""

import csv
from dataclasses import replace

from pipeline.talk.transcripts.types import NO_TIME, Answer, Line, Reply
from pipeline.talk.transcripts.write import render_games

PLAYERS = ("Ann", "Bob", "Cy")


def said(*lines):
    return [Line(row, NO_TIME, None, *line) for row, line in enumerate(lines, 1)]


def guess(line, pronoun=None, sentence=None, players=PLAYERS, **chances):
    others = ("Absent",) if pronoun else ("Everyone", "Nobody")
    chances = dict.fromkeys((*players, *others), 0.0) | chances
    best = max(chances, key=chances.get)
    return Answer(
        line, "pcr" if pronoun else "sti", pronoun, best, chances[best], chances, sentence
    )


def linked(guesses, *replies):
    """Each reply is the answered line's number or 0, the confidence, and `answered`."""
    given = [Reply(number - 1, *rest) for number, *rest in replies]
    return [replace(each, reply=given[each.line]) for each in guesses]


def answers_file(path, **games):
    path.write_text(render_games(path, games), encoding="utf-8")
    return path


def edit(path, change):
    """`change` takes the list of rows, and alters it."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    header = list(rows[0])
    change(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, header)
        writer.writeheader()
        writer.writerows(rows)
    return rows
