"""One recording, read and checked, as a corpus of one game."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pipeline.base.errors import Fault, notice, refuse, warn
from pipeline.base.text.faults import quoted
from pipeline.base.text.limits import MAX_PLAYERS
from pipeline.corpus.aliases import read_aliases, with_named_voices
from pipeline.corpus.anchors import read_anchors
from pipeline.corpus.columns import parse_columns
from pipeline.corpus.folders import is_recording
from pipeline.corpus.roster import name_key, parse_roster
from pipeline.corpus.types import Alias, Corpus, Game, Rules
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.calls import Call, silent_people, unsettled_calls
from pipeline.talk.transcripts.names import roster_of
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.timing import check_has_times
from pipeline.talk.transcripts.types import Line, Utterance

if TYPE_CHECKING:
    from pipeline.inputs.visual import StudyWork
    from pipeline.people.players.run import Players

_LISTENER = "Listener"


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
    columns: str | Mapping[str, str] | None = None  # the user's names for a table's columns
    # The rest is for a source that is sound or video.
    speakers: int | None = None
    language: str | None = None
    microphones: Literal["auto", "each", "shared"] = "auto"
    other_microphones: tuple[Path, ...] = ()  # with a file for each person, all but the source

    @property
    def files(self) -> list[Path]:
        given = self.video, self.poses, self.anchors, self.aliases, *self.other_microphones
        return [path for path in given if path]


@dataclass(frozen=True)
class Recording:
    """One game as it was read: its files, its real lines, and their labels."""

    corpus: Corpus  # holds this game alone
    lines: list[Line]
    utterances: list[Utterance]
    bodies_are_named: bool = True  # by the roster's order, by anchors or by lips
    study: "StudyWork | None" = None
    sound: Sequence[Path] = ()  # the files that were transcribed
    presumed: tuple[str, ...] = ()  # players who never speak, known only from being called
    # `find_poses` keeps its results here by their settings, so that all tasks share them.
    found_players: dict[object, "Players"] = field(default_factory=dict, compare=False)

    @property
    def game(self) -> Game:
        return self.corpus.games[0]

    @property
    def video(self) -> Path | None:
        return self.corpus.videos.get(self.game.name)

    @property
    def pose_source(self) -> Path | None:
        return self.corpus.poses.get(self.game.name, self.video)

    def unsettled_calls(self) -> list[Call]:
        """The calls to a name that is no one player's, or a presumed one's."""
        if self.corpus.rules == "mmsi":
            return []
        return unsettled_calls(self.lines, self.known_game, self.corpus.aliases)

    @property
    def known_game(self) -> Game:
        known = tuple(name for name in self.game.players if name not in self.presumed)
        return replace(self.game, players=known)

    def rules_with(self, model_rules: Rules) -> Rules:
        """The rules by which a model is shown this recording."""
        return "mmsi" if "mmsi" in (model_rules, self.corpus.rules) else "whom"


def read_recording(source: Path, details: Details, name: str | None = None) -> Recording:
    """`source` is a transcript, or sound or video. The game has its name, unless given one."""
    is_heard = is_recording(source)
    if not is_heard and (details.speakers or details.language or details.microphones != "auto"):
        cause = "this is a transcript, and --speakers, --language and --microphones are for sound"
        raise refuse(source, cause, "Leave them out.")
    if not math.isfinite(details.offset):
        raise refuse("--offset", f"it is {details.offset}", "Give seconds, such as -2.5.")
    has_picture = details.video or details.poses
    if is_heard or has_picture or details.anchors or details.pose_fps is not None:
        from pipeline.inputs import recording_media as media  # A transcript alone needs none of it.

        details = media.checked_details(source, details)
    given = None if details.players is None else _given_roster(details.players)
    transcript, sound = media.transcribe(source, details, given) if is_heard else (source, [])
    lines = read_transcript(transcript, None if is_heard else parse_columns(details.columns))
    check_has_times(source, lines, details.video or details.poses)
    roster = given or roster_of(lines)
    if details.aliases and not given:
        roster = with_named_voices(roster, details.aliases)
    game = Game(name or source.stem, roster, pose_fps=details.pose_fps, offset=details.offset)
    aliases = read_aliases(details.aliases, [game]) if details.aliases else ()
    if details.players is None:
        game = replace(game, players=_each_once(game.players, aliases))
    if is_heard and not given and len(game.players) == 1:
        game = replace(game, players=(*game.players, _LISTENER))
        cause = f"only one voice was heard, so whoever it talks to is called {_LISTENER}"
        warn(Fault(source, cause, "If more people speak, give their number with --speakers."))
    _check_roster_size(game, source if details.players is None else "--players")
    # In a picture, each player needs a body, so there the roster is not guessed at.
    is_open = not (given or is_heard or has_picture)
    presumed = silent_people(lines, game, aliases) if is_open else []
    presumed = presumed[: MAX_PLAYERS - len(game.players)]
    if presumed:
        game = replace(game, players=(*game.players, *presumed))
        notice(f"{source}: counted as present, since they are asked by name: {', '.join(presumed)}")
    anchors = read_anchors(details.anchors, [game]) if details.anchors else ()
    if is_heard:
        from pipeline.talk.speech.naming import named_in_order

        lines = named_in_order(transcript, lines, game, aliases) if given else lines
        lines = media.named_lines(source, lines, game, aliases)
    elif not given and roster != roster_of(lines):
        from pipeline.talk.speech.naming import with_roster_names

        lines = with_roster_names(lines, game, aliases)
    utterances = anonymise(lines, game, aliases, source)
    if not is_heard:
        _warn_of_outsiders(source, lines, utterances)
    # The last player needs no anchor: they are whoever is left.
    placed = bool(given) or len({anchor.player for anchor in anchors}) >= len(game.players) - 1
    game = replace(game, order_by_lips=bool(details.video) and not placed)
    if details.video:
        media.check_overlap(details.video, lines, game.offset)

    corpus = Corpus(
        root=source.parent,
        games=(game,),
        transcripts={game.name: transcript},
        videos={game.name: details.video} if details.video else {},
        poses={game.name: details.poses} if details.poses else {},
        anchors=anchors,
        aliases=aliases,
    )
    are_named = placed or game.order_by_lips
    return Recording(corpus, lines, utterances, are_named, sound=sound, presumed=tuple(presumed))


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
