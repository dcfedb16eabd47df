"""One recording, read and checked, as a corpus of one game."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pipeline.base.errors import Fault, InputError, refuse, warn
from pipeline.base.machine import load_machine
from pipeline.base.text.faults import BadValue, quoted
from pipeline.base.text.limits import MAX_PLAYERS
from pipeline.base.video.frames import probe
from pipeline.corpus.aliases import read_aliases, with_named_voices
from pipeline.corpus.anchors import read_anchors
from pipeline.corpus.folders import is_recording
from pipeline.corpus.games import named_game
from pipeline.corpus.read import read_corpus
from pipeline.corpus.roster import name_key, parse_roster
from pipeline.corpus.types import Alias, Corpus, Game
from pipeline.people.pose.results import is_results_file
from pipeline.talk.speech.naming import unnamed_voices, with_roster_names
from pipeline.talk.speech.run import NO_SPEECH, SpeechWork, check_no_offset, with_all_transcripts
from pipeline.talk.speech.settings import SpeechSettings
from pipeline.talk.speech.sound import has_pictures
from pipeline.talk.speech.store import transcript_for
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.names import roster_of
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.run import read_game
from pipeline.talk.transcripts.timing import check_has_times
from pipeline.talk.transcripts.types import Line, Utterance


@dataclass(frozen=True)
class Details:
    """What games.csv and the files beside it would say of a recording that is in no corpus."""

    video: Path | None = None
    players: str | Sequence[str] | None = None
    poses: Path | None = None
    pose_fps: float | None = None
    anchors: Path | None = None
    aliases: Path | None = None
    offset: float = 0.0

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.video, self.poses, self.anchors, self.aliases) if path]


@dataclass(frozen=True)
class Recording:
    corpus: Corpus  # holds this game alone
    lines: list[Line]
    utterances: list[Utterance]
    bodies_are_named: bool = True  # by the roster's order, by anchors or by lips

    @property
    def game(self) -> Game:
        return self.corpus.games[0]

    @property
    def video(self) -> Path | None:
        return self.corpus.videos.get(self.game.name)

    @property
    def pose_source(self) -> Path | None:
        return self.corpus.poses.get(self.game.name, self.video)


def read_recording(source: Path, details: Details, name: str | None = None) -> Recording:
    """`source` is a transcript, or sound or video. The game has its name, unless given one."""
    is_heard = is_recording(source)
    if is_heard and details.video is None and has_pictures(source):
        details = replace(details, video=source)
    _check_details(details)
    given = None if details.players is None else _given_roster(details.players)
    transcript = _transcribe(source, details, given) if is_heard else source
    lines = read_transcript(transcript)
    check_has_times(source, lines, details.video or details.poses)
    roster = given or roster_of(lines)
    if details.aliases and not given:
        roster = with_named_voices(roster, details.aliases)
    game = Game(
        name or source.stem,
        roster,
        pose_fps=details.pose_fps,
        offset=details.offset,
    )
    aliases = read_aliases(details.aliases, [game]) if details.aliases else ()
    if details.players is None:
        game = replace(game, players=_each_once(game.players, aliases))
    _check_roster_size(game, source if details.players is None else "--players")
    anchors = read_anchors(details.anchors, [game]) if details.anchors else ()
    if is_heard:
        lines = _named_lines(source, lines, game, aliases)
    elif not given and roster != roster_of(lines):
        lines = with_roster_names(lines, game, aliases)
    utterances = anonymise(lines, game, aliases, source)
    if not is_heard:
        _warn_of_outsiders(source, lines, utterances)
    # The last player needs no anchor: they are whoever is left.
    placed = bool(given) or len({anchor.player for anchor in anchors}) >= len(game.players) - 1
    game = replace(game, order_by_lips=bool(details.video) and not placed)
    if details.video:
        _check_overlap(details.video, lines, game.offset)

    corpus = Corpus(
        root=source.parent,
        games=(game,),
        transcripts={game.name: transcript},
        videos={game.name: details.video} if details.video else {},
        poses={game.name: details.poses} if details.poses else {},
        anchors=anchors,
        aliases=aliases,
    )
    return Recording(corpus, lines, utterances, placed or game.order_by_lips)


def read_corpus_game(root: Path, name: str | None, speech: SpeechWork = NO_SPEECH) -> Recording:
    """`name` may be left out where the corpus has one game."""
    corpus = read_corpus(root, speech.hashes)
    games = {game.name: game for game in corpus.games}
    if name is None and len(games) > 1:
        fix = f"Choose one with --game, such as {quoted(corpus.games[0].name)}."
        raise refuse(root, f"this corpus has {len(games)} games", fix)
    try:
        game = corpus.games[0] if name is None else named_game(name, games)
    except BadValue as error:
        raise refuse("--game", error.cause, f"See {root / 'games.csv'}.") from None
    return game_recording(corpus, game, speech)


def game_recording(corpus: Corpus, game: Game, speech: SpeechWork = NO_SPEECH) -> Recording:
    alone = replace(corpus, games=(game,), synthetic=corpus.part_of(game).synthetic)
    alone = with_all_transcripts(alone, speech, load_machine())
    lines, utterances = read_game(alone, game)
    if game.name not in corpus.transcripts:
        lines = _named_lines(game.name, lines, game, corpus.aliases)
    recording = Recording(alone, lines, utterances)
    if recording.video:
        probe(recording.video)
    return recording


def _transcribe(source: Path, details: Details, players: Sequence[str] | None) -> Path:
    if source == details.video:
        check_no_offset(source, details.offset)
    for file in details.files:  # before the long work
        if not file.is_file():
            raise refuse(file, "there is no such file", "Check the path.")
    speakers = len(players) if players else None
    return transcript_for(source, speakers, SpeechSettings(), load_machine())


def _named_lines(
    source: Path | str, lines: list[Line], game: Game, aliases: Sequence[Alias]
) -> list[Line]:
    """Made lines under the roster's names. Without any of those, there would be no answer."""
    named = with_roster_names(lines, game, aliases)
    if fault := unnamed_voices(source, lines, game, aliases):
        if not any(line.speaker in game.players for line in named):
            raise InputError(fault)
        warn(fault)
    return named


def _check_details(details: Details) -> None:
    if details.video and is_results_file(details.video):
        raise refuse(details.video, "this is a pose file", "Give it as --poses, with --pose-fps.")
    if details.poses and not (details.poses.is_file() and is_results_file(details.poses)):
        fix = "Give AlphaPose's results, as .json or .json.gz."
        raise refuse(details.poses, "there is no such pose file", fix)
    if details.poses and not (details.pose_fps and 0 < details.pose_fps <= 1000):
        cause = "a pose file does not say how many frames a second it has"
        raise refuse(details.poses, cause, "Give that with --pose-fps, above 0 and up to 1000.")
    if details.pose_fps is not None and not details.poses:
        fix = "Leave it out: a video is read at the model's own rate."
        raise refuse("--pose-fps", "it describes a pose file, and none was given", fix)
    if details.anchors and not (details.video or details.poses):
        raise refuse(details.anchors, "anchors point into a picture", "Add --video or --poses.")
    if not math.isfinite(details.offset):
        raise refuse("--offset", f"it is {details.offset}", "Give seconds, such as -2.5.")


def _given_roster(players: str | Sequence[str]) -> tuple[str, ...]:
    if isinstance(players, str):
        return parse_roster(players, "--players")
    if any("|" in name for name in players):
        raise refuse("players", "a name holds |", "Give the part of the name before it.")
    return parse_roster("|".join(players), "players")


def _each_once(speakers: Sequence[str], aliases: Sequence[Alias]) -> tuple[str, ...]:
    """Someone who also speaks under an alias is one player."""
    others = {name_key(a.alias) for a in aliases if name_key(a.alias) != name_key(a.player)}
    return tuple(name for name in speakers if name_key(name) not in others)


def _check_roster_size(game: Game, source: Path | str) -> None:
    if not 2 <= len(game.players) <= MAX_PLAYERS:
        cause = f"it names {len(game.players)} player(s), and whom needs 2 to {MAX_PLAYERS}"
        raise refuse(source, cause, 'List those who take part, silent or not: --players "Ann|Bob".')


def _warn_of_outsiders(path: Path, lines: list[Line], utterances: list[Utterance]) -> None:
    outside = [
        line
        for line, utterance in zip(lines, utterances, strict=True)
        if line.speaker and utterance.speaker is None
    ]
    if outside:
        names = ", ".join(map(quoted, list(dict.fromkeys(line.speaker for line in outside))[:5]))
        cause = f"{len(outside)} line(s) get no answer, as the roster lacks their speaker ({names})"
        fix = "If they take part, add them to --players or --aliases."
        warn(Fault(path, cause, fix, outside[0].number))


def _check_overlap(video: Path, lines: list[Line], offset: float) -> None:
    duration = probe(video).duration
    if not any(0 <= line.start + offset <= duration for line in lines):
        cause = f"no line starts within its {duration:.1f} s; the first is at {lines[0].start:g} s"
        fix = "Give --offset, the seconds to add to transcript times to get video times."
        raise refuse(video, cause, fix)
