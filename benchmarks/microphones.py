"""Who gets each word, where every person has a microphone that also picks up the others.

    python -m benchmarks.microphones [--model openai/whisper-tiny] [--bleed -15] [--seeds 10 11 12]

The voices are real: the main speaker of each of four AMI clips, where they speak alone. The
conversations are synthetic: those stretches take turns, and every second turn starts before the
last has ended. Bleed has a delay and an echo, and each microphone has its own gain and noise.

A heard word counts if AMI's annotators have that word for someone during its line. It appears
twice if it was found both in its own microphone and in another. A misheard word can match
another person's by chance, so each such word is printed, and `--bleed -200` counts those alone.
"""

import argparse
import csv
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from scipy.io import wavfile
from scipy.signal import fftconvolve

from benchmarks.common import DATA
from pipeline.base.errors import muted
from pipeline.base.machine import Machine
from pipeline.talk.speech.lines import make_lines
from pipeline.talk.speech.settings import SpeechSettings
from pipeline.talk.speech.sound import RATE, TICK_SAMPLES, open_sound
from pipeline.talk.speech.transcriber import Transcriber
from pipeline.talk.speech.words import passages
from pipeline.talk.transcripts.types import Line

CLIPS = ("ES2003a", "EN2004a", "EN2003a", "EN2006a")
LONGEST_TURN, SLACK = 5.0, 0.5  # seconds


@dataclass(frozen=True)
class TrueWord:
    start: float
    end: float
    person: int
    text: str


def plain_words(text: str) -> list[str]:
    return re.sub(r"[^\w\s]|_", "", text.lower()).split()


def solo_turns(clip: str, person: int) -> list[tuple[NDArray, list[TrueWord]]]:
    """Runs of the main speaker's words that nobody talks over, at one level, from time 0."""
    with (DATA / "speech" / f"{clip}.words.csv").open(newline="") as file:
        rows = [(float(r["start"]), float(r["end"]), r) for r in csv.DictReader(file)]
    main = Counter(row["speaker"] for *_, row in rows).most_common(1)[0][0]
    others = [(start, end) for start, end, row in rows if row["speaker"] != main]
    runs: list[list[TrueWord]] = [[]]
    for start, end, row in sorted(rows, key=lambda row: row[0]):
        is_alone = not any(a < end and start < b for a, b in others)
        if not is_alone or (runs[-1] and end - runs[-1][0].start > LONGEST_TURN):
            runs.append([])
        if is_alone:
            runs[-1] += [TrueWord(start, end, person, one) for one in plain_words(row["word"])]
    turns = []
    with open_sound(DATA / "speech" / f"{clip}.flac") as sound:
        for run in (run for run in runs if len(run) >= 3):
            samples = sound.between(run[0].start, run[-1].end)
            turns.append((samples * 0.03 / samples.std(), shifted(run, -run[0].start)))
    return turns


def shifted(words: Sequence[TrueWord], by: float) -> list[TrueWord]:
    return [replace(word, start=word.start + by, end=word.end + by) for word in words]


def conversation(seed: int, bleed: float) -> tuple[NDArray[np.float32], list[TrueWord], float]:
    """(microphone, sample), the words, and the share of the talk in which people overlap."""
    random = np.random.default_rng(seed)
    turns = [turn for person, clip in enumerate(CLIPS) for turn in solo_turns(clip, person)]
    voices = np.zeros((len(CLIPS), sum(len(samples) + RATE for samples, _ in turns) + RATE))
    words: list[TrueWord] = []
    ends = np.zeros(len(CLIPS))
    for number, turn in enumerate(random.permutation(len(turns))):
        samples, said = turns[turn]
        gap = -random.uniform(0.5, 2) if number % 2 else random.uniform(0.1, 0.8)
        start = max(ends.max() + gap, ends[said[0].person] + 0.3)
        voices[said[0].person, round(start * RATE) :][: len(samples)] = samples
        ends[said[0].person] = start + len(samples) / RATE
        words += shifted(said, start)
    voices = voices[:, : round((ends.max() + 1) * RATE)]
    microphones = voices + random.normal(0, 3e-4, voices.shape)
    for source, target in np.argwhere(~np.eye(len(CLIPS), dtype=bool)):
        # Half of the power comes directly after 3 to 9 ms, and half as an echo of 0.4 s.
        echo = random.normal(size=6400) * 10 ** (-3 * np.arange(6400) / 6400)
        echo[0] = np.linalg.norm(echo)
        path = np.pad(echo / np.linalg.norm(echo), (random.integers(48, 144), 0))
        reached = fftconvolve(voices[source], path)[: voices.shape[1]]
        microphones[target] += reached * 10 ** (bleed / 20)
    microphones *= 10 ** (random.uniform(-4, 4, (len(CLIPS), 1)) / 20)
    talking = (voices != 0).sum(axis=0)
    return microphones.astype(np.float32), words, (talking > 1).sum() / (talking > 0).sum()


def loudest_microphone(networks: Transcriber, file: Path, microphones: NDArray) -> list[Line]:
    """The baseline: Whisper hears the mix, and each word goes to the loudest microphone."""
    whole = microphones.shape[1] // TICK_SAMPLES * TICK_SAMPLES
    power = (microphones[:, :whole].reshape(len(microphones), -1, TICK_SAMPLES) ** 2).sum(axis=2)
    activity, speech = (power == power.max(axis=0)).T.astype(np.float32), power[0] >= 0
    with open_sound(file) as sound:
        parts = passages(speech, power.sum(axis=0))
        words = [w for one in parts for w in networks.recogniser.words(sound, one, speech, "en")[1]]
    lines = make_lines(words, activity)
    spans = [slice(round(line.start * 50), round(line.end * 50) + 1) for line in lines]
    loudest = [activity[span].sum(axis=0).argmax() for span in spans]
    return [replace(a, speaker=f"Microphone {b + 1}") for a, b in zip(lines, loudest, strict=True)]


def counts_of(lines: Sequence[Line], truth: Sequence[TrueWord]) -> Counter[str]:
    found: set[TrueWord] = set()
    strays: list[TrueWord] = []
    counts = Counter(said=len(truth))
    for line in lines:
        person = int(line.speaker.removeprefix("Microphone ")) - 1
        near = [w for w in truth if w.start < line.end + SLACK and w.end > line.start - SLACK]
        counts["lines"] += 1
        counts["lines of a silent person"] += all(word.person != person for word in near)
        for text in plain_words(line.text):
            same = [word for word in near if word.text == text]
            if own := [word for word in same if word.person == person]:
                found.add(next((word for word in own if word not in found), own[0]))
            elif same:
                strays.append(same[0])
                print(f"  {text!r} of voice {same[0].person + 1} is in {line.speaker}: {line.text}")
    counts.update(right=len(found), wrong=len(strays), twice=len(found.intersection(strays)))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="openai/whisper-tiny")
    parser.add_argument("--bleed", type=float, default=-15)
    parser.add_argument("--seeds", type=int, nargs="+", default=[10, 11, 12])
    options = parser.parse_args()
    settings = SpeechSettings(model=options.model, language="en")
    networks = Transcriber(settings, Machine(workers=1, device="cpu"))
    totals: dict[str, Counter] = {"whom": Counter(), "loudest": Counter()}
    for seed in options.seeds:
        microphones, truth, overlap = conversation(seed, options.bleed)
        print(f"seed {seed}: {microphones.shape[1] / RATE:.0f} s, {overlap:.0%} overlap")
        with TemporaryDirectory() as folder, muted():
            wavfile.write(file := Path(folder, "all.wav"), RATE, microphones.T)
            for system, total in totals.items():
                print(system)
                began = time.process_time()
                if system == "whom":
                    lines = networks([file], None).lines
                else:
                    lines = loudest_microphone(networks, file, microphones)
                total.update(counts_of(lines, truth), cpu=time.process_time() - began)
    for system, total in totals.items():
        heard = total["right"] + total["wrong"]
        print(
            f"{system:8} right speaker {total['right'] / heard:.1%} of {heard} words heard; "
            f"{total['twice']} twice; {total['right'] / total['said']:.1%} of {total['said']} "
            f"said; {total['lines of a silent person']} of {total['lines']} lines by someone "
            f"who was silent; {total['cpu']:.0f} CPU s"
        )


if __name__ == "__main__":
    main()
