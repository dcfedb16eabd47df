"""A recording's transcript, made once and kept in the store. Nothing here needs the extra."""

import json
from dataclasses import asdict, dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.base.errors import Fault, refuse, warn
from pipeline.base.files import fingerprint, store_folder, store_lock, write_json
from pipeline.base.hashes import remembered_hash
from pipeline.base.machine import Machine
from pipeline.talk.speech.model_files import whisper_identity
from pipeline.talk.speech.settings import MOST_SPEAKERS, SpeechSettings
from pipeline.talk.speech.sound import check_sound
from pipeline.talk.transcripts.write import render_transcript

if TYPE_CHECKING:
    from pipeline.talk.speech.transcriber import Transcriber

METHOD_VERSION = 1  # raise it when the same recording and settings give other lines
_EXTRA = ("faster_whisper", "onnxruntime")


@dataclass(frozen=True)
class Request:
    """All that shapes a transcript. It is written into the transcript's file."""

    recording_hash: str
    speakers: int | None
    model: str
    language: str | None
    method: int = METHOD_VERSION

    @staticmethod
    def of(recording_hash: str, speakers: int | None, settings: SpeechSettings) -> "Request":
        model = whisper_identity(settings.model)
        return Request(recording_hash, speakers, model, settings.language)

    @property
    def entry(self) -> Path:
        return store_folder("speech") / f"{fingerprint(asdict(self))}.json"

    def is_met_by(self, path: Path) -> bool:
        try:
            return bool(json.loads(path.read_bytes())["speech"]["request"] == asdict(self))
        except (FileNotFoundError, ValueError, KeyError):
            return False


def transcript_for(
    recording: Path, speakers: int | None, settings: SpeechSettings, machine: Machine
) -> Path:
    """The JSON transcript in the store, which is made if it is not there."""
    if speakers is not None and not 1 <= speakers <= MOST_SPEAKERS:
        fix = f"whom can tell 1 to {MOST_SPEAKERS} voices apart."
        raise refuse(recording, f"it is said to have {speakers} speakers", fix)
    check_sound(recording)
    request = Request.of(remembered_hash(recording), speakers, settings)
    with store_lock(request.entry):
        if not request.is_met_by(request.entry):
            _check_extra(recording)
            result = _transcriber(settings, machine, request.model)(recording, speakers)
            content = json.loads(render_transcript(request.entry, result.lines))
            about = {"request": asdict(request), "language": result.language}
            write_json(request.entry, {"speech": about} | content)
    check_transcript(request.entry, recording)
    return request.entry


def check_transcript(path: Path, source: Path | str) -> None:
    """Say what its user must know of a transcript made from `source`, each time that it is used."""
    content = json.loads(path.read_bytes())
    if not content["segments"]:
        raise refuse(source, "no speech was found in it", "Check that it is the right recording.")
    if (language := content["speech"]["language"]) != "en":
        cause = f"its language is taken to be {language!r}, and whom answers by English rules"
        warn(Fault(source, cause, "If it is English, give the language as en."))
    heard = len({segment["speaker"] for segment in content["segments"]})
    if heard < (expected := content["speech"]["request"]["speakers"] or 0):
        cause = f"only {heard} of its {expected} speakers could be told apart"
        warn(Fault(source, cause, "Unless the others say next to nothing, correct the speakers."))


def _check_extra(recording: Path) -> None:
    if not all(map(find_spec, _EXTRA)):
        fix = 'In your clone of whom, run `pip install ".[speech]"`. Or give a transcript.'
        raise refuse(recording, "to transcribe it needs the speech extra, which is missing", fix)


@lru_cache(maxsize=1)
def _transcriber(settings: SpeechSettings, machine: Machine, model_identity: str) -> "Transcriber":
    """Loaded once for all the games of a stage, and again if the model's folder changes."""
    from pipeline.talk.speech.transcriber import Transcriber

    return Transcriber(settings, machine)
