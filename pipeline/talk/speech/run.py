"""A transcript for each game that has only a recording: for commands, and as the `speech` stage."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path

from pipeline.base.earlier import EarlierFiles, drop_other_files, how_to_get, keep_in_store
from pipeline.base.errors import Fault, notice, raise_if_any, refuse
from pipeline.base.files import copy_file, fingerprint
from pipeline.base.hashes import remembered_hash
from pipeline.base.machine import Machine
from pipeline.base.text.faults import collecting
from pipeline.corpus.types import Corpus, Game
from pipeline.talk.speech.settings import SpeechSettings


@dataclass(frozen=True)
class SpeechWork:
    """What a study has of the games that lack a transcript. Outside a study, nothing."""

    settings: SpeechSettings = field(default_factory=SpeechSettings)
    hashes: Mapping[str, str] = field(default_factory=dict)  # of recordings, here or elsewhere
    folder: Path | None = None


NO_SPEECH = SpeechWork()


def with_all_transcripts(corpus: Corpus, work: SpeechWork, machine: Machine) -> Corpus:
    games = [game for game in corpus.games if game.name not in corpus.transcripts]
    earlier = _earlier_transcripts()
    made = {game.name: _game_transcript(corpus, game, work, earlier, machine) for game in games}
    return replace(corpus, transcripts=corpus.transcripts | made)


def check_no_offset(video: Path, offset: float) -> None:
    if offset:
        cause = f"its offset is {offset:g}, but lines that are made from it are on its own clock"
        raise refuse(video, cause, "Remove the offset, or give the transcript that it is for.")


def _earlier_transcripts() -> EarlierFiles:
    return EarlierFiles(
        "speech", ".json", lambda it: fingerprint(json.loads(it.read_bytes())["speech"]["request"])
    )


def _game_transcript(
    corpus: Corpus, game: Game, work: SpeechWork, earlier: EarlierFiles, machine: Machine
) -> Path:
    """The study's or the store's, if it fits the recording and settings, and else a new one."""
    # Imported late, so that a study with nothing to transcribe loads no decoder.
    from pipeline.talk.speech.store import Request, check_transcript, transcript_for

    recording = corpus.recordings.get(game.name)
    if recording and recording == corpus.videos.get(game.name):
        check_no_offset(recording, game.offset)
    digest = remembered_hash(recording) if recording else work.hashes[game.name]
    request = Request.of(digest, len(game.players), work.settings)
    in_study = [work.folder / f"{game.name}.json"] if work.folder else []
    places = chain(in_study, [request.entry], earlier.with_key(fingerprint(asdict(request))))
    # An older method's transcript is better than none, where it cannot be made again.
    fitting = (path for path in places if request.is_met_by(path, or_version_1=not recording))
    if kept := next(fitting, None):
        check_transcript(kept, recording or game.name)
        return kept
    if recording is None:
        cause = (
            "its transcript is missing, or from other speech settings or another number of "
            "players, and its recording is not on this machine"
        )
        outdated = any(map(Path.exists, in_study))
        raise refuse(game.name, cause, how_to_get("speech", "recording", outdated=outdated))
    return transcript_for(recording, request.speakers, work.settings, machine)


def fill_speech_folder(corpus: Corpus, work: SpeechWork, machine: Machine) -> None:
    """Make the folder hold `<game>.json` for just the games in `work.hashes`.

    Each is kept as soon as it is made, and an unfinished one resumes where it stopped.
    """
    assert work.folder
    games = [game for game in corpus.games if game.name in work.hashes]
    wanted = {work.folder / f"{game.name}.json": game for game in games}
    drop_other_files(work.folder, "speech", ".json", wanted)
    earlier = _earlier_transcripts()
    faults: list[Fault] = []
    for number, (path, game) in enumerate(wanted.items(), 1):
        notice(f"speech: {game.name}, {number} of {len(wanted)}")
        with collecting(faults):
            if (made := _game_transcript(corpus, game, work, earlier, machine)) != path:
                if path.exists():
                    keep_in_store(path, "speech")
                copy_file(made, path)
    raise_if_any(faults)
