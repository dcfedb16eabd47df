"""The "Werewolf Among Us" data set (Lai et al. 2023) to corpora."""

import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from pipeline.base.errors import Fault, InputError, notice, refuse, warn
from pipeline.base.files import check_unused
from pipeline.corpus.types import Game
from pipeline.corpus.write import write_corpus_json, write_games
from pipeline.sources.importers.base import FOLDERS, BaseSubset, by_title, find_subsets, title_key
from pipeline.sources.importers.folders import (
    GameName,
    read_json,
    roster_in,
    write_corpora,
)
from pipeline.sources.importers.media import BaseMedia
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import Line

HUB_NAME = "bolinlai/Werewolf-Among-Us"


def import_werewolf(source: str, destination: Path, subset: str | None = None) -> list[Path]:
    """`source` is a folder, or the data set's name on the Hub. Returns the corpora written."""
    check_unused(destination)
    wanted = [subset] if subset else list(FOLDERS)
    root = Path(source)
    if source.casefold() == HUB_NAME.casefold() and not root.exists():
        root = _download(wanted)
    bases = {name: base for name, base in find_subsets(root).items() if name in wanted}
    if not bases:
        raise refuse(root, f"it has no {FOLDERS[wanted[0]]}/", "Download it, or drop --subset.")
    writers = {name: partial(_write_corpus, base) for name, base in bases.items()}
    return write_corpora(destination, writers)


def _download(subsets: Iterable[str]) -> Path:
    import huggingface_hub

    patterns = [f"{FOLDERS[subset]}/*" for subset in subsets]
    try:
        folder = huggingface_hub.snapshot_download(
            HUB_NAME, repo_type="dataset", allow_patterns=patterns
        )
    except Exception as error:  # The client raises its HTTP library's errors as well as its own.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        fix = "Run this again to resume, or download it yourself and name the folder."
        raise refuse(HUB_NAME, f"it could not be downloaded ({reason})", fix) from None
    return Path(str(folder))


def _write_corpus(base: BaseSubset, corpus: Path) -> None:
    media = BaseMedia(base, corpus)
    (corpus / "transcripts").mkdir()
    games = []
    for name, transcript in by_title((base.folder / "transcripts").glob("*.txt")).items():
        if game := _game(base, name, transcript):
            shutil.copyfile(transcript, corpus / "transcripts" / f"{name}.txt")
            media.add(name, _lines(transcript), transcript)
            games.append(game)
    if not games:
        cause = "it has no game with both a transcript and a roster"
        raise refuse(base.folder, cause, "Download its transcripts/ and vote_outcome folders.")
    media.warn_of_missing()
    if unlisted := [game.name for game in games if game.split is None]:
        cause = f"{len(unlisted)} game(s) are in no split file, such as {unlisted[0]}"
        warn(Fault(base.folder / "split", cause, "Their split is computed from the seed."))
    write_games(corpus / "games.csv", games)
    write_corpus_json(corpus)
    notice(f"{base.folder.name}: {len(games)} games")


def _game(base: BaseSubset, name: str, transcript: Path) -> Game | None:
    parts = GameName.parse(name, transcript)
    listing = base.listing(parts)
    records = [(listing.file, listing.record)] if listing else []
    if outcome_file := base.outcomes.get(title_key(parts.recording)):
        outcomes = read_json(outcome_file)
        if not isinstance(outcomes, dict):
            raise refuse(outcome_file, "this is not an object of games", "Download it again.")
        records.insert(0, (outcome_file, outcomes.get(parts.game, {})))
    for file, record in records:
        if not isinstance(record, dict) or "playerNames" in record:
            players = roster_in(record, file, parts.game)
            return Game(name, players, parts.recording, listing.split if listing else None)
    fix = "To use it, copy it into the corpus and add a row to games.csv."
    warn(Fault(transcript, "no file gives this game's playerNames, so it is left out", fix))
    return None


def _lines(transcript: Path) -> list[Line]:
    """A fault in one released transcript should not cost the whole import."""
    try:
        return read_transcript(transcript)
    except InputError as error:
        for fault in error.faults:
            fix = f"It was copied as it is; correct the copy. {fault.fix}"
            warn(Fault(fault.file, fault.cause, fix, fault.line))
        return []
