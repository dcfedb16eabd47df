"""`whom check`: it reads a corpus as the stages would, and lists every fault and likely slip."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pipeline.base.errors import Fault, InputError, warn
from pipeline.base.text.faults import collecting
from pipeline.corpus.read import read_sound_part
from pipeline.corpus.split.assign import assign_splits, split_warnings
from pipeline.corpus.split.settings import SplitSettings
from pipeline.corpus.types import SPLITS, Corpus, Game
from pipeline.talk.samples.questions import ask
from pipeline.talk.samples.settings import SampleSettings
from pipeline.talk.samples.types import TASKS
from pipeline.talk.transcripts.label_names import label_name
from pipeline.talk.transcripts.names import Names
from pipeline.talk.transcripts.near_misses import NearMiss, NearMisses, likely_player
from pipeline.talk.transcripts.run import read_game
from pipeline.talk.transcripts.types import Line, Utterance, has_times


@dataclass
class Outsider:
    """A speaker who is not on the roster, and whose lines are context only."""

    speaker: str
    file: str  # where they first speak
    line: int
    resembles: str | None
    lines: int = 0


@dataclass
class Findings:
    """The counts cover the games whose transcripts could be read."""

    games: int = 0
    utterances: int = 0
    samples: dict[str, dict[str, int]] = field(
        default_factory=lambda: {task: dict.fromkeys(SPLITS, 0) for task in TASKS}
    )
    # Labels that name no player. They are samples only for a model that gives such answers.
    other_labels: dict[str, int] = field(default_factory=dict)
    to_transcribe: int = 0  # games that have a recording, and no transcript yet
    games_by_corpus: dict[str, int] = field(default_factory=dict)  # where there are several
    videos: int = 0
    pose_files: int = 0
    lines_outside_video: int = 0
    not_on_roster: list[Outsider] = field(default_factory=list)
    suggested_aliases: list[NearMiss] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)


def check_corpus(root: Path, all_lines: bool = False) -> Findings:
    findings = Findings()
    try:
        corpus = read_sound_part(root, findings.faults)
    except InputError as error:
        return Findings(faults=list(error.faults))
    splits = assign_splits(corpus.games, SplitSettings())
    settings = SampleSettings(sti_lines="all" if all_lines else "you")
    near_misses = NearMisses()
    other_labels: Counter[str] = Counter()
    outsiders: dict[tuple[str, str | None], Outsider] = {}
    for game in corpus.games:
        if (path := corpus.transcripts.get(game.name)) is None:
            findings.to_transcribe += 1
            continue
        lines: list[Line] = []
        with collecting(findings.faults):
            lines, utterances = read_game(corpus, game)
            findings.games += 1
            findings.utterances += len(utterances)
            for utterance in utterances:
                other_labels.update(_other_labels(utterance))
            for sample in ask([game], utterances, settings, corpus.part_of(game).rules):
                findings.samples[sample.task][splits[game.name]] += 1
            names = Names(game, corpus.aliases)
            _note_speakers(outsiders, game, names, path, lines, utterances)
            if corpus.part_of(game).rules == "whom":
                near_misses.add(game, names, str(path), lines, utterances)
        if game.name in corpus.videos and has_times(lines):
            with collecting(findings.faults):
                findings.lines_outside_video += _check_video(corpus, game, lines, findings.faults)
    for warning in [] if findings.faults else split_warnings(corpus.games, splits):
        warn(warning)
    findings.other_labels = dict(sorted(other_labels.items()))
    findings.games_by_corpus = dict(Counter(game.corpus for game in corpus.games if game.corpus))
    findings.videos, findings.pose_files = len(corpus.videos), len(corpus.poses)
    findings.not_on_roster = sorted(outsiders.values(), key=lambda each: -each.lines)
    findings.suggested_aliases = near_misses.likely()
    return findings


def _other_labels(utterance: Utterance) -> list[str]:
    labels = [utterance.addressee, *(pronoun.player for pronoun in utterance.pronouns)]
    return [label_name(label, ()) for label in labels if label is not None and label < 0]


def _note_speakers(
    outsiders: dict[tuple[str, str | None], Outsider],
    game: Game,
    names: Names,
    path: Path,
    lines: Sequence[Line],
    utterances: Sequence[Utterance],
) -> None:
    others = [line for line, each in zip(lines, utterances, strict=True) if each.speaker is None]
    first_lines = {line.speaker: line.number for line in reversed(others)}
    for speaker, count in Counter(line.speaker for line in others if line.speaker).items():
        player = likely_player(speaker, game, names)
        new = Outsider(speaker, str(path), first_lines[speaker], player)
        outsiders.setdefault((speaker, player), new).lines += count
    speaking = {utterance.speaker for utterance in utterances}
    if silent := [name for player, name in enumerate(game.players) if player not in speaking]:
        fix = "If they speak under another name, add it to aliases.csv."
        warn(Fault(path, f"on the roster, but with no line: {', '.join(silent)}", fix))


def _check_video(corpus: Corpus, game: Game, lines: Sequence[Line], faults: list[Fault]) -> int:
    """Opens the video without decoding it, and returns how many lines start outside it."""
    # FFmpeg is slow to load, and a text-only corpus has no use for it.
    from pipeline.base.video.frames import probe

    path = corpus.videos[game.name]
    video = probe(path)
    size = f"{path.name} ({video.width}×{video.height}, {video.duration:.1f} s)"
    outside = [line for line in lines if not 0 <= line.start + game.offset <= video.duration]
    if outside:
        cause = f"{len(outside)} line(s) start outside {size} and get no pose, first here"
        fix = "If the two clocks differ, set `offset` in games.csv."
        warn(Fault(corpus.transcripts[game.name], cause, fix, outside[0].number))
    if (game.reference_time or 0) > video.duration:
        cause = f"the `reference_time` of {game.name} is past the end of {size}"
        warn(Fault(corpus.part_of(game).root / "games.csv", cause, "Give seconds into the video."))
    faults.extend(
        Fault(
            corpus.part_of(game).root / "anchors.csv",
            f"the anchor of {game.players[anchor.player]} at {anchor.time:g} s, "
            f"({anchor.x:g}, {anchor.y:g}), is outside {size}",
            "Give seconds into the video, and pixels of the upright frame.",
        )
        for anchor in corpus.anchors
        if anchor.game == game.name
        and (anchor.time > video.duration or anchor.x > video.width or anchor.y > video.height)
    )
    return len(outside)


def as_json(findings: Findings) -> str:
    return json.dumps({"version": 1} | asdict(findings), indent=2, default=str)


def as_text(findings: Findings) -> str:
    rows = [
        f"games: {findings.games:,}   utterances: {findings.utterances:,}   "
        f"videos: {findings.videos:,}   pose files: {findings.pose_files:,}",
        "",
        "samples" + "".join(f"{split:>9}" for split in SPLITS),
    ]
    for task, counts in findings.samples.items():
        rows.append(f"{task:<7}" + "".join(f"{counts[split]:>9,}" for split in SPLITS))
    if findings.games_by_corpus:
        rows += ["", *(f"{name}: {n:,} game(s)" for name, n in findings.games_by_corpus.items())]
    if findings.to_transcribe:
        rows += ["", f"games with a recording and no transcript yet: {findings.to_transcribe:,}"]
    if findings.other_labels:
        counts_text = ", ".join(f"{name} {n:,}" for name, n in findings.other_labels.items())
        rows += ["", f"labels that name no one player, and are not counted above: {counts_text}"]
    if findings.lines_outside_video:
        rows += ["", f"lines outside their video: {findings.lines_outside_video:,}"]
    if findings.not_on_roster:
        rows += ["", "Speakers who are not on the roster. Their lines are context only:"]
    for each in findings.not_on_roster:
        hint = f"; is this {each.resembles}?" if each.resembles else ""
        rows.append(f"  {each.speaker}: {each.lines:,} line(s) from {each.file}:{each.line}{hint}")
    if findings.suggested_aliases:
        rows += ["", "Possible names. Add the true ones to aliases.csv, under `alias,player`:"]
    for miss in findings.suggested_aliases:
        row = f"{miss.alias},{miss.player}"
        rows.append(f"  {row:<24} {miss.count:,} time(s) from {miss.file}:{miss.line}")
    verdict = f"{len(findings.faults)} fault(s)." if findings.faults else "No faults."
    return "\n".join([*rows, "", verdict])
