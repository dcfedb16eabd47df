"""whom from Python."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal

import pandas as pd

from models.core.folders import READY
from models.use.prediction_files import Options, predict_and_write
from models.use.saved import SavedModel
from pipeline.base.errors import raise_if_any
from pipeline.inputs.recording import Details
from pipeline.talk.transcripts.answer_rows import (
    LINE_COLUMNS,
    MODEL_COLUMN,
    QUESTION_COLUMNS,
    answer_rows,
    variable_names,
)
from stages.study_work import study_work

_Path = str | PathLike[str]


def predict(
    transcript: _Path,
    *,
    model: _Path = READY,
    video: _Path | None = None,
    players: str | Sequence[str] | None = None,
    poses: _Path | None = None,
    pose_fps: float | None = None,
    anchors: _Path | None = None,
    aliases: _Path | None = None,
    offset: float = 0.0,
    columns: str | Mapping[str, str] | None = None,
    speakers: int | None = None,
    language: str | None = None,
    microphones: Literal["auto", "each", "shared"] = "auto",
    all_lines: bool = False,
    min_confidence: float = 0.0,
    output: _Path | None = None,
    probabilities: _Path | None = None,
    pseudonyms: _Path | None = None,
    overwrite: bool = False,
) -> pd.DataFrame:
    """Who is being talked to, and who each pronoun means, in a recording or a folder of them.

    The arguments are those of `whom predict`; `players` may also be a list of names, and
    `columns` a dict. The result has a row per question, in the transcript's order:

    - `game`: only for a folder
    - `line` (from 1), `start`, `end`, `speaker`, `text`: what was said, on the transcript's clock
    - `task`: "sti" for the addressee, or "pcr" for the `pronoun`, such as "his (2)"
    - `predicted`: a name, "Everyone", "Nobody" or "Absent"; missing where
      `confidence` is below `min_confidence`
    - `label`: the transcript's own, where it has one
    - `probabilities`: a dict from each possible answer to its probability
    - `sentence`: the part of `text` that the row is about, where a line has several addressees
    - `replies_to`: the `line` that this one answers, missing if none; the label, if it has one
    - `answered`: the probability that another person answers this line
    - `aliases`: a dict of the aliases in the line, only if some line has one
    - the transcript's own columns, such as a phase or a condition

    Raises `InputError`, with the file, the cause and the fix. If only some files of a folder are
    bad, `output` is first written without them. Warnings go to stderr.
    """
    details = Details(
        video=_optional(video),
        players=players,
        poses=_optional(poses),
        pose_fps=pose_fps,
        anchors=_optional(anchors),
        aliases=_optional(aliases),
        offset=offset,
        columns=columns,
        speakers=speakers,
        language=language,
        microphones=microphones,
    )
    files = _optional(output), _optional(probabilities), _optional(pseudonyms)
    options = Options(all_lines, min_confidence, *files, overwrite)
    saved, source = SavedModel(_path(model)), _path(transcript)
    study = study_work(saved.path, source)
    games, faults = predict_and_write(saved, source, details, options, study)
    raise_if_any(faults)
    rows = [row for row in answer_rows(games) if row["probabilities"]]
    names = [*LINE_COLUMNS[0 if source.is_dir() else 1 :], *QUESTION_COLUMNS]
    names = [name for name in names if not name.endswith("_record")]
    if any(row["aliases"] for row in rows):
        names.append("aliases")
    names += variable_names(line for lines, _ in games.values() for line in lines)
    names.remove(MODEL_COLUMN)
    table = pd.DataFrame([row["variables"] | row for row in rows], columns=names)
    shares = dict.fromkeys(("start", "end", "confidence", "answered"), float)
    table.attrs |= saved.signature
    return table.astype({"line": int, "replies_to": "Int64", **shares})


def _path(path: _Path) -> Path:
    return Path(path).expanduser()


def _optional(path: _Path | None) -> Path | None:
    return None if path is None else _path(path)
