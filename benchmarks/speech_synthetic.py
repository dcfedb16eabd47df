"""Speakers, growth with length, and lost answers, on a synthetic meeting of three voices.

    python -m benchmarks.speech_synthetic FOLDER speakers answers length [--model NAME]

FOLDER keeps the two-minute meeting, as meeting.mp4 and its true transcript, for the next run.
`answers` needs the ready model. `length` repeats the sound, and always uses whisper-tiny.
"""

import argparse
import os
import sys
import wave
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

import whom
from benchmarks.spoken_game import simulate_spoken_game, write_spoken_video
from pipeline.base.machine import Machine
from pipeline.talk.speech.settings import SpeechSettings
from pipeline.talk.speech.sound import RATE, open_sound
from pipeline.talk.speech.store import transcript_for
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import Line
from pipeline.talk.transcripts.write import write_transcript

LINES = 37  # two minutes


def make_meeting(video: Path, truth: Path) -> None:
    rng = np.random.default_rng(0)
    game = simulate_spoken_game(LINES, rng)
    write_spoken_video(video, game, rng)
    write_transcript(truth, [turn.line for turn in game.scene.turns])


def nearest(true: list[Line], start: float) -> Line:
    return min(true, key=lambda line: max(line.start - start, start - (line.end or 0)))


def voice_names(true: list[Line], heard: list[Line]) -> tuple[dict[str, str], float]:
    """The best pairing of voices with people, and the share of words that it gives to theirs."""
    voices = [line.speaker for line in heard for _ in line.text.split()]
    people = [
        nearest(true, start).speaker
        for line in heard
        for start in np.linspace(line.start, line.end or 0, len(line.text.split()), endpoint=False)
    ]
    words = pd.crosstab(np.array(voices), np.array(people))
    rows, columns = linear_sum_assignment(words, maximize=True)
    names = dict(zip(words.index[rows], words.columns[columns], strict=True))
    return names, float(words.to_numpy()[rows, columns].sum() / len(voices))


def compare_answers(video: Path, truth: Path, made: Path, scratch: Path) -> None:
    """A labelled question that the made transcript does not pose counts as wrong."""
    true = read_transcript(truth)
    names, _ = voice_names(true, read_transcript(made))
    aliases = scratch / "aliases.csv"
    pd.DataFrame(names.items(), columns=["alias", "player"]).to_csv(aliases, index=False)
    given = whom.predict(truth, video=video)
    given = given[given.label.isin({line.speaker for line in true})]
    heard = whom.predict(made, video=video, aliases=aliases)
    answers = {
        (nearest(true, row.start).start, row.task): row.predicted for row in heard.itertuples()
    }
    again = pd.Series(
        [answers.get((row.start, row.task)) for row in given.itertuples()], given.index
    )
    print(
        f"{len(given)} labelled questions; from the recording {again.notna().sum()} are posed, and "
        f"{(again == given.predicted).sum()} get the same answer. Right: "
        f"{(given.predicted == given.label).sum()} with the true transcript, "
        f"{(again == given.label).sum()} from the recording."
    )


def cost_of(video: Path, repeats: int, scratch: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes of `whom transcribe`."""
    with open_sound(video) as sound, wave.open(str(path := scratch / "long.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.tile(sound.between(0, sound.duration) * 2**15, repeats).astype("<i2"))
    command = [sys.executable, "-m", "stages", "transcribe", str(path), "--overwrite"]
    command += ["--model", "openai/whisper-tiny", "-o", str(scratch / "long.vtt")]
    settings = os.environ | {"WHOM_WORKERS": "1", "WHOM_CACHE": str(scratch)}
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, settings), 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="+", choices=("speakers", "answers", "length"))
    parser.add_argument("--model", default=SpeechSettings().model)
    options = parser.parse_args()
    video, truth = options.folder / "meeting.mp4", options.folder / "meeting.vtt"
    if not truth.exists():
        make_meeting(video, truth)

    def made() -> Path:
        return transcript_for(video, None, SpeechSettings(model=options.model), Machine(workers=1))

    with TemporaryDirectory() as scratch:
        # First, since a child's peak memory starts at its parent's.
        if "length" in options.parts:
            for repeats in (1, 10):
                seconds, megabytes = cost_of(video, repeats, Path(scratch))
                print(f"{2 * repeats} minutes: {seconds:.0f} CPU s, {megabytes:.0f} MB", flush=True)
        if "speakers" in options.parts:
            heard = read_transcript(made())
            share = voice_names(read_transcript(truth), heard)[1]
            voices = len({line.speaker for line in heard})
            print(f"{voices} voices found; {share:.1%} of words have the right one", flush=True)
        if "answers" in options.parts:
            compare_answers(video, truth, made(), Path(scratch))


if __name__ == "__main__":
    main()
