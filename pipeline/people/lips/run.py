"""The mouths of one game, and the `lips` stage's folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pipeline.base.earlier import EarlierFiles, drop_other_files, how_to_get, keep_in_store
from pipeline.base.errors import Fault, InputError, notice, raise_if_any, refuse, warn
from pipeline.base.files import copy_file
from pipeline.base.machine import Machine
from pipeline.base.text.faults import collecting
from pipeline.corpus.types import Corpus, Game
from pipeline.people.lips.settings import LipsSettings
from pipeline.people.lips.stretches import SpeechSpan
from pipeline.people.lips.table import (
    MOUTHS,
    Mouth,
    OpenSound,
    kept_mouths,
    origin_of,
    write_mouths,
)
from pipeline.people.pose.tracks import Tracks, read_tracks


def wants_lips(corpus: Corpus, game: Game, settings: LipsSettings) -> bool:
    """A simulated game's order was written by the simulation, and needs no check."""
    checked = settings.check_order and not corpus.part_of(game).synthetic
    return (game.order_by_lips or checked) and not game.pose_ids_are_players


def game_mouths(
    game: Game,
    video: Path | None,
    tracks: Tracks,
    turns: Sequence[SpeechSpan],
    machine: Machine,
    folder: Path | None,
    open_sound: OpenSound,
) -> list[Mouth]:
    """From the video or, without it, from a study's `folder`.

    Where lips only check a given order, what stops them does not stop the work.
    """
    if video is None:
        kept = kept_mouths(folder / f"{game.name}.parquet", tracks, turns) if folder else []
        if not kept and game.order_by_lips:
            cause = "its order is to come from lips, and its video is not on this machine"
            fix = f"{how_to_get('lips', 'video')} Or list the players from the left."
            raise refuse(game.name, cause, fix)
        if not kept:
            seating = ", ".join(game.players)
            notice(f"{game.name}: no video, so taken unchecked to sit, from the left: {seating}")
        return kept
    # Here, so that a study with no video to look at loads no decoder or network.
    from pipeline.people.lips.mouths import mouths_for

    try:
        return mouths_for(video, tracks, turns, open_sound, machine)
    except InputError as error:
        if game.order_by_lips:
            raise
        warn(f"{game.name}: lips could not check the order of the players. {error}")
        return []


def fill_lips_folder(
    corpus: Corpus,
    turns: Mapping[str, Sequence[SpeechSpan]],
    pose_folder: Path,
    folder: Path,
    settings: LipsSettings,
    machine: Machine,
    open_sound: OpenSound,
) -> None:
    """A table for each game whose lips are wanted. Without its video, a game keeps what it has."""
    wanted = {
        folder / f"{game.name}.parquet": game
        for game in corpus.games
        if wants_lips(corpus, game, settings) and (pose_folder / f"{game.name}.parquet").is_file()
    }
    drop_other_files(folder, "lips", ".parquet", wanted)
    earlier = EarlierFiles("lips", ".parquet", lambda table: MOUTHS.facts(table)["origin"])
    faults: list[Fault] = []
    for table, game in wanted.items():
        with collecting(faults):
            video, tracks = corpus.videos.get(game.name), read_tracks(pose_folder / table.name)
            if table.exists():
                keep_in_store(table, "lips")
            if video is None and not kept_mouths(table, tracks, turns[game.name]):
                _restore(table, tracks, turns[game.name], earlier)
            mouths = game_mouths(game, video, tracks, turns[game.name], machine, folder, open_sound)
            write_mouths(table, mouths, tracks)
    raise_if_any(faults)


def _restore(
    table: Path, tracks: Tracks, turns: Sequence[SpeechSpan], earlier: EarlierFiles
) -> None:
    """Put in place the fullest table that was ever made from these tracks."""
    tables = earlier.with_key(origin_of(tracks))
    if best := max(tables, key=lambda it: len(kept_mouths(it, tracks, turns)), default=None):
        copy_file(best, table)
