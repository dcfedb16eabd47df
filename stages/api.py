"""whom from Python."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from models.use.prediction_files import COLUMNS, predict_recording, question_rows
from pipeline.base.errors import InputError
from pipeline.inputs.recording import Details

__all__ = ["InputError", "predict"]

_Path = str | PathLike[str]


def predict(
    model: _Path,
    transcript: _Path,
    *,
    video: _Path | None = None,
    players: str | Sequence[str] | None = None,
    poses: _Path | None = None,
    pose_fps: float | None = None,
    anchors: _Path | None = None,
    aliases: _Path | None = None,
    offset: float = 0.0,
    all_lines: bool = False,
    min_confidence: float = 0.0,
    output: _Path | None = None,
) -> pd.DataFrame:
    """Who is being talked to, and who each pronoun means, in one recording.

    The arguments are those of `whom predict`; `players` may also be a list of names. The result
    has a row per question, in the transcript's order:

    - `line` (from 1), `start`, `end`, `speaker`, `text`: what was said, on the transcript's clock
    - `task`: "sti" for the addressee, or "pcr" for the `pronoun`, such as "his (2)"
    - `predicted`: a name or "Everyone"; missing where `confidence` is below `min_confidence`
    - `label`: the transcript's own, where it has one
    - `probabilities`: a dict from each possible answer to its probability

    Raises `InputError`, with the file, the cause and the fix. Warnings go to stderr.
    """
    details = Details(
        video=_optional(video),
        players=players,
        poses=_optional(poses),
        pose_fps=pose_fps,
        anchors=_optional(anchors),
        aliases=_optional(aliases),
        offset=offset,
    )
    lines, guesses = predict_recording(
        _path(model), _path(transcript), details, _optional(output), all_lines, min_confidence
    )
    table = pd.DataFrame(question_rows(lines, guesses), columns=list(COLUMNS))
    return table.astype({"line": int, "start": float, "end": float, "confidence": float})


def _path(path: _Path) -> Path:
    return Path(path).expanduser()


def _optional(path: _Path | None) -> Path | None:
    return None if path is None else _path(path)
