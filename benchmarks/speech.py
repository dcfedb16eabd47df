"""Words and speakers on six clips of real meetings, beside plain faster-whisper, on one thread.

    pip install jiwer pyannote-metrics
    python -m benchmarks.speech [--model openai/whisper-small]

Both are told the language, and whom the number of speakers. The baseline tells no speakers apart,
so it is scored as one. Times are CPU seconds, without loading the models.
"""

import argparse
import csv
import re
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import jiwer
import numpy as np
import torch
from faster_whisper import WhisperModel
from pyannote.core import Annotation, Segment, Timeline
from pyannote.database.util import load_rttm
from pyannote.metrics.diarization import DiarizationErrorRate
from scipy.optimize import linear_sum_assignment

from benchmarks.common import DATA
from pipeline.base.errors import muted
from pipeline.base.machine import Machine
from pipeline.talk.speech.model_files import whisper_folder
from pipeline.talk.speech.settings import SpeechSettings
from pipeline.talk.speech.sound import open_sound
from pipeline.talk.speech.transcriber import Transcriber
from pipeline.talk.transcripts.types import Line

CLIP_SECONDS = 30
FILLERS = {"uh", "um", "mm", "hmm", "mmhmm", "uhhuh", "er", "erm", "ah", "eh"}


def words_of(lines: Sequence[Line], speaker: str | None = None) -> list[str]:
    text = " ".join(line.text for line in lines if speaker in (None, line.speaker)).lower()
    return [word for word in re.sub(r"[^\w\s]|_", "", text).split() if word not in FILLERS]


def word_errors(true: Sequence[str], heard: Sequence[str]) -> int:
    if not (true and heard):
        return len(true) + len(heard)
    counts = jiwer.process_words(" ".join(true), " ".join(heard))
    return counts.substitutions + counts.deletions + counts.insertions


def errors_by_speaker(true: Sequence[Line], heard: Sequence[Line]) -> int:
    """Those of cpWER: under the best pairing of speakers, where some may have no partner."""
    sides = [
        [words_of(lines, speaker) for speaker in {line.speaker for line in lines}]
        for lines in (true, heard)
    ]
    ours, theirs = (side + [[]] * (max(map(len, sides)) - len(side)) for side in sides)
    errors = np.array([[word_errors(one, other) for other in theirs] for one in ours])
    return int(errors[linear_sum_assignment(errors)].sum())


def true_words(clip: Path) -> list[Line]:
    with clip.with_suffix(".words.csv").open(newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: float(row["start"]))
    return [Line(0, float(r["start"]), float(r["end"]), r["speaker"], r["word"]) for r in rows]


def plain_lines(model: WhisperModel, clip: Path) -> list[Line]:
    with open_sound(clip) as sound:
        samples = sound.between(0, sound.duration)
    segments, _ = model.transcribe(samples, language="en", beam_size=1, word_timestamps=True)
    return [Line(0, one.start, one.end, "someone", one.text) for one in segments]


def counts_of(clip: Path, turns: Annotation, heard: Sequence[Line]) -> dict[str, float]:
    true, found = true_words(clip), Annotation()
    for number, line in enumerate(heard):
        found[Segment(line.start, line.end), number] = line.speaker
    whole = Timeline([Segment(0, CLIP_SECONDS)])
    parts = DiarizationErrorRate()(turns, found.support(), uem=whole, detailed=True)
    return {
        "words": len(words_of(true)),
        "errors": word_errors(words_of(true), words_of(heard)),
        "by speaker": errors_by_speaker(true, heard),
        "sound": CLIP_SECONDS,
        **{key: parts[key] for key in ("total", "missed detection", "false alarm", "confusion")},
    }


def report(name: str, system: str, counts: dict[str, float]) -> None:
    missed, added, confused = (
        counts[key] / counts["total"] for key in ("missed detection", "false alarm", "confusion")
    )
    print(
        f"{name:8} {system:5}  WER {counts['errors'] / counts['words']:6.1%}"
        f"  cpWER {counts['by speaker'] / counts['words']:6.1%}"
        f"  DER {missed + added + confused:6.1%} ({missed:.0%} missed, {added:.0%} added,"
        f" {confused:.0%} confused)  {counts['cpu'] / counts['sound']:.2f} CPU s a second",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=SpeechSettings().model)
    model = parser.parse_args().model
    torch.set_num_threads(1)
    ours = Transcriber(SpeechSettings(model=model, language="en"), Machine(workers=1, device="cpu"))
    plain = WhisperModel(str(whisper_folder(model)), "cpu", compute_type="int8", cpu_threads=1)
    totals: dict[str, Counter] = {"whom": Counter(), "plain": Counter()}
    for clip in sorted((DATA / "speech").glob("*.flac")):
        (turns,) = load_rttm(clip.with_suffix(".rttm")).values()
        speakers = len(turns.labels())
        for system, total in totals.items():
            began = time.process_time()
            with muted():
                lines = (
                    ours([clip], speakers).lines if system == "whom" else plain_lines(plain, clip)
                )
            counts = {"cpu": time.process_time() - began} | counts_of(clip, turns, lines)
            report(clip.stem, system, counts)
            total.update(counts)
    for system, total in totals.items():
        report("all", system, total)


if __name__ == "__main__":
    main()
