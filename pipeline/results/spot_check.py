"""A random sample of answers for a person to check, and the accuracy that it shows."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from pipeline.base.errors import Fault, notice, raise_if_any, refuse, shell_line
from pipeline.base.files import write_text
from pipeline.base.text.faults import BadValue, at_line, quoted
from pipeline.base.text.sheets import Row, csv_text, read_sheet
from pipeline.corpus.roster import split_roster
from pipeline.corpus.types import Game
from pipeline.results.answer_files import AnsweredGame, AnsweredLine, SavedAnswer, label_code
from pipeline.talk.transcripts.corrections import Corrections, record_of, recorded_answer
from pipeline.talk.transcripts.label_names import label_name, special_label
from pipeline.talk.transcripts.names import Names
from pipeline.talk.transcripts.replies import parse_target
from pipeline.talk.transcripts.types import NO_REPLY, UNKNOWN

REPLY_TASK = "reply"
_VERSION = 2  # 2 added reply links
_HEADER = (
    *("draw", "game", "line", "start", "before", "speaker", "text", "after"),
    *("task", "pronoun", "sentence", "predicted", "label", "players", "model_record"),
    "whom_version",
)
_REQUIRED = ("game", "line", "text", "task", "predicted", "label", "players", "model_record")
_CONTEXT_LINES = 3
_LINES_THAT_IDENTIFY = 3  # one "Yeah." at the same place could be in any game
# Where the labels come from corrected files, more gaps than this share show that they were chosen.
_MOST_SKIPPED = 0.1
_TITLES = {"all": "All answers", "sti": "Addressees", "pcr": "Pronouns", REPLY_TASK: "Reply links"}


@dataclass(frozen=True)
class Drawn:
    """One answer of a sample."""

    draw: int  # its place in the random order, from 1
    game: str
    line: int  # from 1
    text: str
    task: str
    pronoun: str
    sentence: str
    answer: float | None  # a person's code or, for a reply link, a line's number
    label: float | None


def write_sample(path: Path, games: Sequence[AnsweredGame], size: int, seed: int) -> None:
    """Every answer has the same chance, whatever its game, confidence or label.

    Of reply links, only those that the model gave are drawn: most lines plainly have none.
    """
    if path.suffix.lower() != ".csv":
        raise refuse(path, "a sample is a CSV file", "End the name in .csv.")
    answers = [
        (game, place, question)
        for game in games
        for place, line in enumerate(game.lines)
        for question in (*line.questions, _link(line, game))
        if question.answer is not None
    ]
    if not answers:
        fix = "Give the .csv, .tsv or .json that `whom predict` wrote."
        raise refuse(games[0].source, "it holds no answer of a model", fix)
    drawn = Random(seed).sample(answers, min(size, len(answers)))
    text = csv_text(_HEADER, (_sample_row(draw, *each) for draw, each in enumerate(drawn, 1)))
    text = text if text.isascii() else f"\ufeff{text}"  # without the mark, Excel garbles accents
    write_text(path, text)
    notice(
        f"Drew {len(drawn)} of {len(answers):,} answers. From the top down, type ok or the right "
        f"name or line under `label`, then run: {shell_line('whom spot-check', path)}"
    )


def read_sample(path: Path) -> list[Drawn]:
    """In the order of the draw, however the rows were left sorted."""
    faults: list[Fault] = []
    rows = read_sheet(path, dict.fromkeys(_HEADER, ()), ("line", "text"), faults)
    if not rows or "draw" not in rows[0].cells:
        cause = "this is not a random sample, and lines that someone chose to correct are not one"
        raise refuse(path, cause, f"Draw one: {shell_line('whom spot-check', path)} -o sample.csv")
    if missing := [name for name in _REQUIRED if name not in rows[0].cells]:
        raise refuse(path, f"it has lost its `{missing[0]}` column", "Put the column back.")
    sample: dict[int, Drawn] = {}
    for row in rows:
        with at_line(faults, path, row.line):
            drawn = _drawn(row, path)
            if drawn.draw < 1 or sample.setdefault(drawn.draw, drawn) is not drawn:
                raise BadValue("this row was not drawn, or comes twice", "Remove it.")
    raise_if_any(faults)
    return [sample[draw] for draw in sorted(sample)]


def drawn_from(sample: Sequence[Drawn], game: str, texts: Mapping[int, str]) -> list[Drawn]:
    """The sample's answers about one game, whose lines are `texts` by number.

    The answers for one recording are named after their file, so the words are tried after the name.
    """
    by_game = defaultdict(list)
    for each in sample:
        by_game[each.game].append(each)
    with_its_words = (
        drawn
        for drawn in by_game.values()
        if len(drawn) >= min(_LINES_THAT_IDENTIFY, len(sample))
        and all(texts.get(each.line) == each.text for each in drawn)
    )
    return by_game.get(game) or next(with_its_words, [])


def score_sample(path: Path, corrected: Sequence[AnsweredGame] = ()) -> dict[str, Any]:
    """`corrected` supplies the labels that the sample lacks, for the drawn answers alone.

    The order is random, so a person may stop early. What they skip before that may be anything.
    """
    sample, games = read_sample(path), {}
    for each in corrected:
        texts = {line.number: line.said.text for line in each.lines}
        if drawn := drawn_from(sample, each.game.name, texts):
            games[drawn[0].game] = {e.number: (*e.questions, _link(e, each)) for e in each.lines}
        else:
            notice(f"{each.source}: the sample has no line of {each.game.name}.")
    sample = [_with_correction(each, games) for each in sample]
    checked = [each for each in sample if each.label is not None]
    if not checked:
        fix = "Type ok or the right name under `label`, or add the files saved by `whom review`."
        raise refuse(path, "none of its answers is checked", fix)
    skipped = checked[-1].draw - len(checked)  # deleted rows too
    if corrected and skipped > _MOST_SKIPPED * len(checked):
        waiting = [each for each in sample if each.label is None]
        where = ", ".join(list(dict.fromkeys(quoted(each.game) for each in waiting))[:5])
        cause = f"{skipped} answers were skipped, so the {len(checked)} checked are not random"
        fix = f"Check those of {where}; ok accepts one." if waiting else "Put the rows back."
        raise refuse(path, cause, fix)
    judged = [each for each in checked if each.label != UNKNOWN]
    parts = {"all": judged} | {
        t: [e for e in judged if e.task == t] for t in ("sti", "pcr", REPLY_TASK)
    }
    return {
        "drawn": sample[-1].draw,
        "checked": len(checked),
        "skipped": skipped,
        "unknown": len(checked) - len(judged),
        "scores": {name: _scores(part, skipped) for name, part in parts.items() if part},
    }


def summary_lines(result: Mapping[str, Any]) -> Iterator[str]:
    yield f"{result['checked']} of {result['drawn']} sampled answers are checked."
    for name, scores in result["scores"].items():
        if name != "all" or len(result["scores"]) > 2:
            yield (
                f"{_TITLES[name]}: {scores['right']} of {scores['n']} right, "
                f"{scores['accuracy']:.1%} "
                f"(95% interval {scores['low']:.1%} to {scores['high']:.1%})"
            )
    if result["unknown"]:
        yield f"{result['unknown']} labelled Unknown are left out."
    if result["skipped"]:
        yield f"{result['skipped']} were skipped: the intervals allow for any outcome of those."


def _link(line: AnsweredLine, game: AnsweredGame) -> SavedAnswer:
    """A reply link as a question, with line numbers for its answer and its label."""

    def number(place: int | None) -> int | None:
        return None if place is None else 0 if place == NO_REPLY else game.lines[place].number

    guess = number(line.reply.target) if line.reply else None
    return SavedAnswer(REPLY_TASK, "", "", number(line.said.replies_to), guess or None, {})


def _sample_row(
    draw: int, answered: AnsweredGame, place: int, question: SavedAnswer
) -> list[object]:
    def said(lines: Sequence[AnsweredLine]) -> str:
        parts = (f"{f'[{e.number}] ' * is_link}{e.said.speaker}: {e.said.text}" for e in lines)
        return " / ".join(parts)

    line, players = answered.lines[place], answered.game.players
    is_link = question.task == REPLY_TASK
    first = min(place, line.reply.target if is_link and line.reply else place) - _CONTEXT_LINES
    before = answered.lines[max(0, first) : place]
    after = answered.lines[place + 1 : place + 1 + _CONTEXT_LINES]
    assert question.answer is not None
    answer = str(question.answer) if is_link else label_name(question.answer, players)
    return [
        *(draw, answered.game.name, line.number, line.said.start_or_none),
        *(said(before), line.said.speaker, line.said.text, said(after)),
        *(question.task, question.pronoun, question.sentence, answer, None),
        *("|".join(players), record_of(answer), _VERSION),
    ]


def _drawn(row: Row, path: Path) -> Drawn:
    if row.optional("whom_version") and row.number("whom_version") > _VERSION:
        raise BadValue("its format is newer than this whom reads", "Upgrade whom.")
    if not (answered := recorded_answer(row["model_record"])):
        raise BadValue("`model_record` no longer holds the model's answer", "Put it back.")
    game = Game(row["game"], split_roster(row["players"]))
    names = Names(game, ())
    typed, predicted = row.optional("label") or "", row.optional("predicted") or ""
    code: Callable[[str], float] = partial(label_code, names=names, game=game)
    if row["task"].lower() == REPLY_TASK:
        typed, code = "0" if row["label"].lower() == "none" else typed, parse_target
    label = Corrections(path).settle(typed, predicted, answered, row.line)
    if label and code is parse_target and special_label(label) == UNKNOWN:
        code = {label: UNKNOWN, answered: parse_target(answered)}.__getitem__
    return Drawn(
        draw=round(row.number("draw")),
        game=game.name,
        line=round(row.number("line")),
        text=row["text"],
        task=row["task"].lower(),
        pronoun=(row.optional("pronoun") or "").lower(),
        sentence=row.optional("sentence") or "",
        answer=code(answered),
        label=code(label) if label else None,
    )


def _with_correction(
    drawn: Drawn, games: Mapping[str, Mapping[int, Sequence[SavedAnswer]]]
) -> Drawn:
    question = drawn.task, drawn.pronoun, drawn.sentence
    for each in games.get(drawn.game, {}).get(drawn.line, ()) if drawn.label is None else ():
        is_same = (each.task, each.pronoun, each.sentence) == question
        if is_same and each.label is not None and each.answer is not None:
            # Its own answer, since people may have been renamed in that file.
            return replace(drawn, answer=each.answer, label=each.label)
    return drawn


def _scores(judged: Sequence[Drawn], skipped: int) -> dict[str, float]:
    """Wilson's interval, from all the skipped being wrong to all being right."""
    from scipy.stats import binomtest  # slow to import, and the review page has no need of it

    right = sum(each.label == each.answer for each in judged)
    worst, best = (
        binomtest(count, len(judged) + skipped).proportion_ci(method="wilson")
        for count in (right, right + skipped)
    )
    return {
        "right": right,
        "n": len(judged),
        "accuracy": right / len(judged),
        "low": float(worst.low),
        "high": float(best.high),
    }
