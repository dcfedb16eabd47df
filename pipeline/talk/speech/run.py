"""The `speech` stage's folder: a transcript for each game that has only a recording."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from pipeline.base.errors import Fault, notice, raise_if_any
from pipeline.base.files import atomic_file, remove_partial_files
from pipeline.base.machine import Machine
from pipeline.base.text.faults import collecting
from pipeline.corpus.types import Game
from pipeline.talk.speech.settings import SpeechSettings
from pipeline.talk.speech.store import Request, check_transcript, transcript_for


def fill_speech_folder(
    games: Sequence[Game],
    hashes: Mapping[str, str],
    sources: Mapping[str, Path],
    folder: Path,
    settings: SpeechSettings,
    machine: Machine,
) -> None:
    """Make `folder` hold `<game>.json` for just the games whose recordings are in `hashes`.

    `sources` has the recordings at hand. Each transcript is kept as soon as it is made.
    """
    folder.mkdir(parents=True, exist_ok=True)
    remove_partial_files(folder)
    wanted = {folder / f"{game.name}.json": game for game in games if game.name in hashes}
    for dropped in set(folder.glob("*.json")) - wanted.keys():
        dropped.unlink()
    faults: list[Fault] = []
    for number, (path, game) in enumerate(wanted.items(), 1):
        request = Request.of(hashes[game.name], len(game.players), settings)
        with collecting(faults):
            if request.is_met_by(path):
                check_transcript(path, game.name)
            elif request.is_met_by(request.entry):
                check_transcript(request.entry, game.name)
                _deliver(request.entry, path)
            elif game.name in sources:
                notice(f"speech: {game.name}, {number} of {len(wanted)}")
                _deliver(
                    transcript_for(sources[game.name], request.speakers, settings, machine), path
                )
            else:
                faults.append(_no_recording(game))
    raise_if_any(faults)


def _deliver(entry: Path, path: Path) -> None:
    with atomic_file(path) as partial:
        shutil.copyfile(entry, partial)


def _no_recording(game: Game) -> Fault:
    cause = (
        "its transcript is missing, or from other speech settings or another number of players, "
        "and its recording is not on this machine"
    )
    fix = "Put the recording back, `dvc pull` the transcript, or undo the change."
    return Fault(game.name, cause, fix)
