"""A recording's transcript, made once and kept in the store. Nothing here needs the extra."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.base.errors import Fault, notice, refuse, warn
from pipeline.base.files import fingerprint, remove_folder, store_folder, store_lock, write_json
from pipeline.base.hashes import remembered_hash
from pipeline.base.machine import Machine
from pipeline.corpus.folders import is_recording, sound_game
from pipeline.talk.speech.model_files import whisper_identity
from pipeline.talk.speech.settings import MOST_SPEAKERS, SpeechSettings
from pipeline.talk.speech.sound import check_sound
from pipeline.talk.transcripts.write import render_transcript

if TYPE_CHECKING:
    from pipeline.talk.speech.transcriber import Transcriber

METHOD_VERSION = 2  # raise it when the same recording and settings give other lines
_EXTRA = ("faster_whisper", "onnxruntime")
_ZOOM_MICROPHONES = "Audio Record"  # the subfolder in which Zoom puts a file for each person
_ZOOM_MEETING = re.compile(r"(?:audio|video)\d?(\d{9})")  # each person's file ends in these digits


@dataclass(frozen=True)
class Request:
    """All that shapes a transcript. It is written into the transcript's file."""

    recording_hash: str
    speakers: int | None
    model: str
    revision: str | None
    language: str | None
    microphones: str
    method: int = METHOD_VERSION

    @staticmethod
    def of(recording_hash: str, speakers: int | None, settings: SpeechSettings) -> "Request":
        model, revision = whisper_identity(settings.model, settings.revision)
        return Request(
            recording_hash, speakers, model, revision, settings.language, settings.microphones
        )

    @property
    def entry(self) -> Path:
        return store_folder("speech") / f"{fingerprint(asdict(self))}.json"

    def is_met_by(self, path: Path, *, or_version_1: bool = False) -> bool:
        """Version 1 heard one track, and had no settings for the revision or the microphones."""
        try:
            stored = json.loads(path.read_bytes())["speech"]["request"]
        except (FileNotFoundError, ValueError, KeyError):
            return False
        if or_version_1 and stored["method"] == 1:
            stored = asdict(self) | stored | {"method": self.method}
        return bool(stored == asdict(self))


def sound_files(recordings: Sequence[Path], microphones: str = "auto") -> list[Path]:
    """The files that hold a conversation's sound. With "shared", a Zoom video's own is taken."""
    if microphones == "shared" and not any(map(Path.is_dir, recordings)):
        return list(recordings)
    return [file for recording in recordings for file in _sound_files(recording)]


def _sound_files(recording: Path) -> list[Path]:
    """The file itself, the files in a folder, or Zoom's file for each person."""
    if not recording.is_dir():
        zoom, folder = _ZOOM_MEETING.fullmatch(recording.stem), recording.parent / _ZOOM_MICROPHONES
        people = sorted(filter(is_recording, folder.glob(f"audio*{zoom[1]}.*"))) if zoom else []
        return people if people[1:] else [recording]
    if not (folder := recording / _ZOOM_MICROPHONES).is_dir():
        folder = recording
    files = [one for one in folder.iterdir() if is_recording(one) and not one.name.startswith(".")]
    if not files:
        raise refuse(folder, "this folder has no recording", "Give a sound or video file.")
    # Numbers are padded, so that Tr2 comes before Tr10.
    files.sort(key=lambda file: re.sub(r"\d+", lambda run: run[0].zfill(20), file.name.casefold()))
    return [file for file in files if sound_game(file)] or files


def transcript_for(
    recording: Path | Sequence[Path],
    speakers: int | None,
    settings: SpeechSettings,
    machine: Machine,
) -> Path:
    """The JSON transcript in the store, which is made if it is not there.

    A folder, or a list of files, is one conversation with a file for each microphone.
    """
    given = [recording] if isinstance(recording, Path) else recording
    source, files = given[0], sound_files(given, settings.microphones)
    if speakers is not None and not 1 <= speakers <= MOST_SPEAKERS:
        fix = f"whom can tell 1 to {MOST_SPEAKERS} voices apart."
        raise refuse(source, f"it is said to have {speakers} speakers", fix)
    for file in files:
        check_sound(file)
    hashes = [(file.stem, remembered_hash(file)) for file in files]
    request = Request.of(fingerprint(hashes) if files[1:] else hashes[0][1], speakers, settings)
    with store_lock(request.entry):
        if not request.is_met_by(request.entry):
            _check_extra(source)
            if (steps := request.entry.with_suffix(".steps")).exists():
                notice(f"{source}: going on from where an earlier run stopped.")
            result = _transcriber(settings, machine, request.model)(files, speakers, steps)
            content = json.loads(render_transcript(request.entry, result.lines))
            about = {
                "request": asdict(request),
                "language": result.language,
                "microphones": result.microphones,
            }
            write_json(request.entry, {"speech": about} | content)
            remove_folder(steps)
    check_transcript(request.entry, source)
    return request.entry


def check_transcript(path: Path, source: Path | str) -> None:
    """Tell the user how the transcript of `source` was made. This runs at each use."""
    content = json.loads(path.read_bytes())
    if not content["segments"]:
        raise refuse(source, "no speech was found in it", "Check that it is the right recording.")
    request = content["speech"]["request"]
    if not request["language"] and (language := content["speech"]["language"]) != "en":
        cause = f"its language is taken to be {language!r}, and whom answers by English rules"
        warn(Fault(source, cause, "If it is English, give the language as en."))
    heard = len({segment["speaker"] for segment in content["segments"]})
    if microphones := content["speech"].get("microphones"):
        notice(
            f"{source}: heard as a microphone for each person ({', '.join(microphones)}). "
            "If people share one, give `--microphones shared`."
        )
    if heard < (expected := request["speakers"] or 0):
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
