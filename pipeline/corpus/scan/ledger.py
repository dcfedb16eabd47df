"""media.jsonl: the files that each game has ever had, by their hashes, with a line for each game.

It travels by git, so a clone without the videos still knows which games have them. No line is ever
dropped, git merges two versions by keeping the lines of both, and a line that this branch lacks is
looked for in git's history.
"""

import json
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from pipeline.base.errors import Fault, raise_if_any, refuse
from pipeline.base.files import content_hash, fingerprint, write_text
from pipeline.base.hashes import remembered_hash
from pipeline.base.settings import Settings
from pipeline.base.text.faults import collecting
from pipeline.corpus.scan.images import Source, image_sources, read_images
from pipeline.corpus.scan.lists import read_hashes, scanned_recordings
from pipeline.corpus.scan.media import Media, read_media
from pipeline.corpus.types import Corpus, Game

LEDGER = Path("media.jsonl")
# Where whom 0.2 and earlier kept the files of the last corpus that they had scanned.
OLD_LIST, _OLD_SCAN = Path("work/media.parquet"), Path("work/scan")

_FILES = ("video", "poses", "mvit", "recording")


class GameFiles(Settings):
    """One line."""

    corpus: str  # as params.yaml names it
    game: str
    version: Literal[1] = 1
    revision: int = 0  # it rises when a file changes, so that the later line wins in a merge
    text_only: Literal[True] | None = None  # a person adds it, to have the files forgotten
    video: str | None = None
    poses: str | None = None
    mvit: str | None = None
    recording: str | None = None  # what is transcribed, for a game with no transcript
    pose_fps: float | None = None
    # These two recognise a game after it, or its corpus, has been renamed.
    transcript: str | None = None
    roster: str | None = None

    @property
    def hashes(self) -> dict[str, str]:
        return {kind: digest for kind in _FILES if (digest := getattr(self, kind))}

    @property
    def media(self) -> Media | None:
        """Its number of players is left for `current_media` to take from games.csv."""
        if self.poses:
            return Media(self.game, "poses", self.poses, self.pose_fps, 0, self.video)
        return Media(self.game, "video", self.video, None, 0) if self.video else None


class Ledger:
    def __init__(self, lines: Iterable[GameFiles] = (), history: Iterable[GameFiles] = ()) -> None:
        self._lines = _by_game(lines)
        self._known = _by_game(history) | self._lines

    @classmethod
    def read(cls, study: Path, corpus_name: str) -> "Ledger":
        """`corpus_name` is the one in params.yaml, which an older whom's list may be about."""
        return cls([*_read_lines(study / LEDGER), *_old_lines(study, corpus_name)], _history(study))

    def write(self, study: Path) -> None:
        lines = [line for _, same in sorted(self._lines.items()) for line in same]
        text = "".join(f"{line.model_dump_json(exclude_none=True)}\n" for line in lines)
        path = study / LEDGER
        if text != (path.read_text(encoding="utf-8-sig") if path.exists() else ""):
            write_text(path, text)
        (study / OLD_LIST).unlink(missing_ok=True)

    @property
    def corpora(self) -> set[str]:
        return {corpus for corpus, _ in self._known}

    @property
    def transcribed(self) -> set[str]:
        """The games that may lack both a transcript and a recording on this machine."""
        return {line.game for same in self._known.values() for line in same if line.recording}

    def update(self, corpus: Corpus, corpus_name: str) -> dict[str, GameFiles]:
        """Each game's files: those on this machine, and those that it is known to have had."""
        names = {game.name for game in corpus.games}
        others: dict[str | None, list[GameFiles]] = defaultdict(list)
        for line in (line for same in self._known.values() for line in same):
            if line.corpus != corpus_name or line.game not in names:
                others[line.game].append(line)
                others[line.transcript].append(line)
        files, images = {}, image_sources(corpus)
        faults: list[Fault] = []
        for game in corpus.games:
            here, key = _at_hand(corpus, corpus_name, game, images), (corpus_name, game.name)
            with collecting(faults):
                earlier = self._known.get(key) or _under_another_name(here, others, names)
                files[game.name] = line = _merged(here, earlier)
                if line.hashes or earlier:
                    self._lines[key] = self._known[key] = [line]
        raise_if_any(faults)
        return files


def image_hashes(files: Iterable[GameFiles]) -> dict[Source, str]:
    kinds = ("video", "mvit")
    return {(it.game, kind): it.hashes[kind] for it in files for kind in kinds if kind in it.hashes}


def recording_hashes(files: Iterable[GameFiles]) -> dict[str, str]:
    return {line.game: line.recording for line in files if line.recording}


def _by_game(lines: Iterable[GameFiles]) -> dict[tuple[str, str], list[GameFiles]]:
    grouped = defaultdict(list)
    for line in lines:
        grouped[line.corpus, line.game].append(line)
    return dict(grouped)


def _at_hand(corpus: Corpus, corpus_name: str, game: Game, images: dict[Source, Path]) -> GameFiles:
    paths = {
        "video": corpus.videos.get(game.name),
        "poses": corpus.poses.get(game.name),
        "mvit": images.get((game.name, "mvit")),
        "recording": corpus.recordings.get(game.name),
    }
    transcript = corpus.transcripts.get(game.name)
    return GameFiles(
        corpus=corpus_name,
        game=game.name,
        pose_fps=game.pose_fps,
        transcript=content_hash(transcript) if transcript else None,
        roster=fingerprint(sorted(game.players)),
    ).model_copy(update={kind: remembered_hash(path) for kind, path in paths.items() if path})


def _under_another_name(
    here: GameFiles, others: dict[str | None, list[GameFiles]], names: set[str]
) -> list[GameFiles]:
    """The lines of a game with this very transcript, before it or its corpus was renamed."""
    twins = others[here.transcript] if here.transcript else []
    if same := [it for it in twins if it.game == here.game] or [
        it for it in twins if it.game not in names
    ]:
        return same
    namesakes = [it for it in others[here.game] if it.roster == here.roster and it.hashes]
    if namesakes and not here.hashes:
        marked = {"corpus": here.corpus, "game": here.game, "text_only": True}
        cause = (
            "it has no video or pose file here, but a game with the same name and players has one "
            f"in the corpus {namesakes[0].corpus!r}"
        )
        fix = (
            f"If they are one game, change the corpus in its line of {LEDGER} to {here.corpus!r}. "
            f"If this one is text only, add the line {json.dumps(marked, ensure_ascii=False)}"
        )
        raise refuse(here.game, cause, fix)
    return []


def _merged(here: GameFiles, earlier: list[GameFiles]) -> GameFiles:
    """A file on this machine counts before any line, and a later revision before an earlier."""
    earlier = sorted(earlier, key=lambda line: -line.revision)
    forgotten = max((line.revision for line in earlier if line.text_only), default=-1)
    known = {}
    for kind in _FILES:
        lines = [line for line in earlier if kind in line.hashes and line.revision > forgotten]
        latest = {line.hashes[kind] for line in lines if line.revision == lines[0].revision}
        if kind in here.hashes or not latest:
            continue
        if len(latest) > 1:
            cause = f"{LEDGER} gives it {len(latest)} different files as its {kind}, after a merge"
            raise refuse(here.game, cause, "Keep only the right line there, or bring the file.")
        known[kind] = latest.pop()
    if here.video and not here.poses:
        known.pop("poses", None)  # the pose file was taken away, so that the video is used
    if here.transcript:
        known.pop("recording", None)
    elif not (here.recording or "recording" in known):
        raise refuse(here.game, "it has no transcript", "Add one, or put its recording in videos/.")
    line = here.model_copy(update=known)
    changed = any(each.hashes != line.hashes for each in earlier) or not earlier
    rates = (each.pose_fps for each in (here, *earlier) if each.pose_fps and line.poses)
    revision = (earlier[0].revision if earlier else 0) + changed
    text_only = None if line.hashes else True
    return line.model_copy(
        update={"revision": revision, "pose_fps": next(rates, None), "text_only": text_only}
    )


def _read_lines(path: Path) -> Iterator[GameFiles]:
    lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines() if path.exists() else []
    for number, line in enumerate(lines, 1):
        # The marks of a conflict are passed over, since the lines of both sides are wanted.
        if not line.strip() or line.startswith((b"<<<<<<<", b"=======", b"|||||||", b">>>>>>>")):
            continue
        try:
            yield GameFiles.model_validate_json(line)
        except ValidationError as error:
            if any(problem["loc"] == ("version",) for problem in error.errors()):
                raise refuse(path, "a newer whom wrote this", "Upgrade whom.", number) from None
            fix = f"Correct it; `git diff {LEDGER}` shows the edits."
            raise refuse(path, "this line is not as whom wrote it", fix, number) from None


def _history(study: Path) -> Iterator[GameFiles]:
    """Every line that any commit on any branch has added."""
    if not ((study / ".git").exists() and shutil.which("git")):
        return
    plain = ("--format=", "--no-color", "--no-ext-diff", "--full-history", "--unified=0")
    log = subprocess.run(
        ["git", "log", "--all", *plain, "--", LEDGER], cwd=study, capture_output=True
    )
    for line in dict.fromkeys(log.stdout.splitlines()):
        if line.startswith(b"+{"):
            with suppress(ValidationError):
                yield GameFiles.model_validate_json(line[1:])


def _old_lines(study: Path, corpus_name: str) -> Iterator[GameFiles]:
    if not (study / OLD_LIST).exists():
        return
    scan = study / _OLD_SCAN
    origin, transcripts = scan / "origin.json", scan / "transcripts.parquet"
    if origin.exists() and fingerprint(str(Path(corpus_name))) not in origin.read_text("utf-8"):
        corpus_name = "(an earlier corpus)"
    games: dict[str, dict[str, object]] = defaultdict(dict)
    for media in read_media(study / OLD_LIST):
        games[media.game] = {"video": media.video_hash, media.kind: media.hash}
        games[media.game]["pose_fps"] = media.pose_fps
    for (game, kind), digest in read_images(scan).items():
        games[game][kind] = digest
    for game, digest in scanned_recordings(scan).items():
        games[game]["recording"] = digest
    words = read_hashes(transcripts) if transcripts.exists() else {}
    for game, files in games.items():
        line = GameFiles(corpus=corpus_name, game=game, transcript=words.get(game))
        yield line.model_copy(update=files)
