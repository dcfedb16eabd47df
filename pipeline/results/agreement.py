"""How far annotators agree: Krippendorff's alpha over their copies of the same transcripts."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from pathlib import Path

import krippendorff
import numpy as np

from pipeline.base.errors import Fault, raise_if_any, refuse, warn
from pipeline.base.text.faults import collecting
from pipeline.corpus.folders import transcript_game
from pipeline.corpus.read import is_corpus, read_corpus
from pipeline.corpus.roster import name_key
from pipeline.corpus.types import Corpus, Game
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.corrections import pronoun_reference
from pipeline.talk.transcripts.label_names import label_name, special_label
from pipeline.talk.transcripts.labels import pronoun_spans
from pipeline.talk.transcripts.names import Names, roster_of
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import NO_REPLY, Line, Utterance

# MPP is left out: its labels are the names in the text, which nobody annotates.
_TASKS = ("sti", "pcr", "reply")
_REPLY = -1  # the question of which line is answered; 0 is the addressee, and the pronouns follow


@dataclass(frozen=True)
class Item:
    """A line (STI, reply) or a pronoun (PCR), placed in the first copy that has it."""

    file: str
    line: int
    speaker: str
    text: str
    pronoun: str | None
    labels: list[str | None]  # one per copy


@dataclass(frozen=True)
class Agreement:
    alpha: float | None  # None with no items, or with one answer throughout
    n: int  # items that two or more copies label
    labelled_once: int
    disagreements: list[Item]


# A task, an item, and its labels as Player#, EVERYONE and so on. Names would add a category for
# each person in the corpus, and make agreement by chance look rarer than it is within a game.
# For the same reason, a reply link is coded by how many lines back it points.
_Rated = tuple[str, Item, list[int]]


def measure_agreement(copies: Sequence[Path]) -> dict[str, Agreement]:
    """Each copy is a transcript, a folder of them, or a corpus. An unlabelled item is missing."""
    _check_copies(copies)
    corpora = {copy: read_corpus(copy) for copy in copies if is_corpus(copy)}
    files = [corpora[copy].transcripts if copy in corpora else _files(copy) for copy in copies]
    faults: list[Fault] = []
    rated: list[_Rated] = []
    for name in sorted({name for each in files for name in each}):
        paths = {copy: each[name] for copy, each in enumerate(files) if name in each}
        if len(paths) == 1:
            warn(
                Fault(paths[min(paths)], "no other copy has it", "Give all copies the same names.")
            )
            continue
        with collecting(faults):
            rated += _rate(name, paths, len(copies), list(corpora.values()))
    raise_if_any(faults)
    if not any(len(codes) > 1 for *_, codes in rated):
        cause = "no line or pronoun is labelled in two of the copies"
        raise refuse(copies[0], cause, "Give labelled copies of the same transcripts.")
    by_task = {task: [each for each in rated if each[0] == task] for task in _TASKS}
    return {task: _agreement(own) for task, own in by_task.items() if own or task != "reply"}


def as_json(results: dict[str, Agreement]) -> str:
    return json.dumps({task: asdict(result) for task, result in results.items()}, indent=2)


def as_text(results: dict[str, Agreement], copies: Sequence[Path]) -> str:
    rows = ["task      alpha    items  disagree  labelled once"]
    for task, each in results.items():
        alpha = "undefined" if each.alpha is None else f"{each.alpha:.3f}"
        counts = f"{each.n:>9,}{len(each.disagreements):>10,}{each.labelled_once:>15,}"
        rows.append(f"{task:<5}{alpha:>10}{counts}")
    for task, each in results.items():
        for item in each.disagreements:
            question = f"{task}, {item.pronoun}" if item.pronoun else task
            rows += ["", f"{item.file}:{item.line}: [{question}] {item.speaker}: {item.text}"]
            answers = zip(copies, item.labels, strict=True)
            rows += [f"  {copy}: {label or '(no label)'}" for copy, label in answers]
    return "\n".join(rows)


def _check_copies(copies: Sequence[Path]) -> None:
    fix = "Give one copy per annotator: all of them files, or all of them folders."
    for place, copy in enumerate(copies):
        if not copy.exists():
            raise refuse(copy, "there is no such file or folder", "Check the path.")
        if any(copy.samefile(earlier) for earlier in copies[:place]):
            raise refuse(copy, "this copy is given twice", fix)
        if copy.is_dir() != copies[0].is_dir():
            raise refuse(copy, "files and folders cannot be compared", fix)
    if len(copies) < 2:
        raise refuse("whom agreement", "it takes two or more copies", fix)


def _files(copy: Path) -> dict[str, Path]:
    if not copy.is_dir():
        return {"": copy}
    folder = copy / "transcripts" if (copy / "transcripts").is_dir() else copy
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        name = None if path.name.startswith(".") else transcript_game(path)
        if name and found.setdefault(name, path) != path:
            raise refuse(path, f"{found[name].name} has the same name", "Keep one of them.")
    return found


def _rate(name: str, paths: dict[int, Path], count: int, corpora: list[Corpus]) -> Iterator[_Rated]:
    columns = next((each.columns for each in corpora if each.columns), None)
    lines = {copy: read_transcript(path, columns) for copy, path in paths.items()}
    known = ((game, each.aliases) for each in corpora for game in each.games if game.name == name)
    game, aliases = next(known, None) or (_game_of(name, lines, paths), ())
    first = min(paths)
    answers: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    for copy, path in paths.items():
        utterances = anonymise(lines[copy], game, aliases, path)
        pairs = _line_up(lines[first], lines[copy], paths[first], path)
        in_first: dict[int | None, int] = {own: index for index, own in pairs.items()}
        for index, own in pairs.items():
            for question, label in _labels(utterances[own]):
                answers[index, question][copy] = label
            if (target := utterances[own].replies_to) == NO_REPLY or target in in_first:
                answers[index, _REPLY][copy] = index - in_first.get(target, index)
    for (index, question), given in sorted(answers.items()):
        line = lines[first][index]
        span = pronoun_spans(line.text)[question - 1] if question > 0 else None
        pronoun = pronoun_reference(line.text, span) if span else None
        if question == _REPLY:
            task = "reply"
            spelled = {copy: str(index - n + 1) if n else "none" for copy, n in given.items()}
        else:
            task = "pcr" if pronoun else "sti"
            spelled = {copy: label_name(n, game.players, aliases) for copy, n in given.items()}
        labels = [spelled.get(copy) for copy in range(count)]
        item = Item(str(paths[first]), line.number, line.speaker, line.text, pronoun, labels)
        yield task, item, list(given.values())


def _game_of(name: str, lines: dict[int, list[Line]], paths: dict[int, Path]) -> Game:
    """Without a roster: the speakers, then anyone else whom a label names."""
    every = [line for copy in lines.values() for line in copy]
    game = Game(name, roster_of(every))
    names = Names(game, ())
    silent: dict[str, str] = {}
    for copy, own in lines.items():
        for line in own:
            for label in filter(None, [line.addressee, *(each.name for each in line.referents)]):
                is_known = names.candidates(label) or special_label(label) is not None
                if not is_known and name_key(label) not in silent:
                    silent[name_key(label)] = label
                    cause = f"the label {label!r} names nobody who speaks"
                    warn(Fault(paths[copy], cause, "Correct it if it is a slip.", line.number))
    return Game(name, (*game.players, *silent.values()))


def _labels(utterance: Utterance) -> Iterator[tuple[int, int]]:
    """Question 0 is the addressee, and the pronouns follow."""
    labels = [utterance.addressee, *(pronoun.player for pronoun in utterance.pronouns)]
    return ((question, label) for question, label in enumerate(labels) if label is not None)


def _line_up(first: list[Line], other: list[Line], first_path: Path, path: Path) -> dict[int, int]:
    """For each line of `first`, its place in `other`. A corrected typo does not part them."""
    keys = [[(name_key(line.speaker), line.text) for line in lines] for lines in (first, other)]
    pairs = {}
    for _, start, end, own, own_end in SequenceMatcher(None, keys[0], keys[1]).get_opcodes():
        for index, place in zip(range(start, end), range(own, own_end), strict=False):
            if _is_same_line(first[index], other[place]):
                pairs[index] = place
    if lone := sorted(set(range(len(other))) - set(pairs.values())):
        number = other[lone[0]].number
        cause = f"{len(lone)} of its {len(other)} lines are not in {first_path}, first here"
        if 2 * len(pairs) < min(len(first), len(other)):
            raise refuse(path, cause, "Give labelled copies of the same transcript.", number)
        warn(Fault(path, cause, "They are left out; make the words agree to count them.", number))
    elif len(pairs) < len(first):
        cause = f"it lacks {len(first) - len(pairs)} line(s) of {first_path}"
        warn(Fault(path, cause, "They count as unlabelled in this copy."))
    return pairs


def _is_same_line(one: Line, other: Line) -> bool:
    def pronouns(line: Line) -> list[str]:
        return [line.text[slice(*span)].lower() for span in pronoun_spans(line.text)]

    if name_key(one.speaker) != name_key(other.speaker) or pronouns(one) != pronouns(other):
        return False
    return one.text == other.text or (
        not abs(one.start - other.start) > 1  # true where either has no time
        and SequenceMatcher(None, one.text, other.text).quick_ratio() > 0.8
    )


def _agreement(rated: list[_Rated]) -> Agreement:
    paired = [(item, codes) for _, item, codes in rated if len(codes) > 1]
    values = sorted({code for _, codes in paired for code in codes})
    alpha = None
    if len(values) > 1:
        counts = np.array([[codes.count(value) for value in values] for _, codes in paired])
        alpha = float(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal"))
    differing = [item for item, codes in paired if len(set(codes)) > 1]
    return Agreement(alpha, len(paired), len(rated) - len(paired), differing)
