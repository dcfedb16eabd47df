"""From a recording's files to lines: with a microphone each, or by telling the voices apart."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import astuple, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.progress import Progress
from scipy.ndimage import binary_propagation

from pipeline.base.errors import notice, refuse
from pipeline.base.files import write_text
from pipeline.base.machine import Machine
from pipeline.base.progress import progress_bars
from pipeline.talk.speech import model_files
from pipeline.talk.speech.lines import make_lines, microphone_lines
from pipeline.talk.speech.microphones import Microphones, find_microphones, without_bleed
from pipeline.talk.speech.naming import microphone_names
from pipeline.talk.speech.segmenter import Segmenter, window_starts
from pipeline.talk.speech.settings import SpeechSettings
from pipeline.talk.speech.sound import BLOCK_TICKS, TICK, Channel, Sound, mix, read_channels
from pipeline.talk.speech.speakers import Voice, hear_voices, speaker_activity
from pipeline.talk.speech.voiceprints import VoiceEncoder
from pipeline.talk.speech.words import HeardWord, Recogniser, detect_speech, passages
from pipeline.talk.transcripts.types import Line

_SAME_LENGTH = 2.0  # seconds by which files that start and stop together may differ


@dataclass(frozen=True)
class Transcription:
    lines: list[Line]
    language: str | None  # None where there was no speech to tell it by
    microphones: Sequence[str] = ()  # the speakers' names, where each has their own


class Transcriber:
    """Holds the networks, for one recording after another."""

    def __init__(self, settings: SpeechSettings, machine: Machine) -> None:
        self.settings, self._machine = settings, machine
        folder = model_files.whisper_folder(settings.model, settings.revision)
        self.recogniser = Recogniser(folder, machine.device, machine.workers)
        self.recogniser.check_language(settings.language)

    @cached_property
    def segmenter(self) -> Segmenter:
        file = model_files.segmenter_file(self._machine.speech_models)
        return Segmenter(file, self._machine.workers)

    @cached_property
    def voiceprint(self) -> VoiceEncoder:
        return VoiceEncoder(model_files.voice_encoder_file(self._machine.speech_models))

    def __call__(
        self, files: Sequence[Path], speakers: int | None, steps: Path | None = None
    ) -> Transcription:
        """Each minute's results are kept in the folder `steps`, so that a killed run resumes."""
        with ExitStack() as stack:
            channels = read_channels(files, stack)
            sounds = [channel.sound for channel in channels]
            own = _own_microphones(channels, speakers, self.settings.microphones)
            run = _Run(self, steps, stack.enter_context(progress_bars()))
            if own is None:
                return run.by_voice(mix(sounds, stack), speakers)
            found, names = own
            return run.by_microphone(*without_bleed(sounds, found, stack), names)


def _own_microphones(
    channels: Sequence[Channel], speakers: int | None, choice: str
) -> tuple[Microphones, list[str]] | None:
    """The microphones and their names, or None where all channels are to be heard as one."""
    if choice == "shared" or (choice == "auto" and len(channels) == 1):
        return None
    lengths = {channel.file: channel.sound.duration for channel in channels}
    shortest, longest = (pick(lengths, key=lengths.__getitem__) for pick in (min, max))
    if choice == "auto" and (gap := lengths[longest] - lengths[shortest]) > _SAME_LENGTH:
        cause = f"it is {gap:.0f} s shorter than {longest.name}, so the two may not start together"
        fix = (
            "If they are microphones of one conversation and do, give `--microphones each`. "
            "Otherwise align them first, or give each recording on its own."
        )
        raise refuse(shortest, cause, fix)
    found = find_microphones([channel.sound for channel in channels])
    names = microphone_names([(one.file, one.track) for one in channels], found.channels)
    if choice == "auto" and not (found.are_separate or len(lengths) > 1):
        return None
    if choice == "auto" and (speakers or 0) > len(set(names)):
        notice(f"{speakers} people share {len(set(names))} microphones, so voices are told apart.")
        return None
    return found, [names[channel] for channel in found.channels]


class _Run:
    """One recording's way through the networks."""

    def __init__(self, networks: Transcriber, steps: Path | None, bars: Progress) -> None:
        self._networks, self._steps, self._bars = networks, steps, bars
        self._language = networks.settings.language

    def by_voice(self, sound: Sound, speakers: int | None) -> Transcription:
        activity = speaker_activity(list(self._voices(sound)), sound.duration, speakers)
        loudness = activity.sum(axis=1)
        # Far from the microphone, the segmenter and Silero each miss some speech.
        speech = (loudness > 0.5) | self._speech("mix", sound, len(activity))
        words = self._words("mix", sound, speech, loudness)
        return Transcription(make_lines(words, activity), self._language)

    def by_microphone(
        self, sounds: Sequence[Sound], active: NDArray[np.bool_], names: Sequence[str]
    ) -> Transcription:
        lines: list[Line] = []
        # Whoever says most goes first, since the first speech decides the language.
        for number in np.argsort(-active.sum(axis=1), kind="stable"):
            key, sound, own = f"microphone {number + 1}", sounds[number], active[number]
            # Knocks and breaths are a microphone's own too, so Silero must hear speech in a run.
            speech = binary_propagation(own & self._speech(key, sound, len(own)), mask=own)
            words = self._words(key, sound, speech, speech.astype(np.float32))
            lines += microphone_lines(words, own, active.max(axis=0), names[number])
        lines.sort(key=lambda line: line.start)
        numbered = [replace(line, number=number) for number, line in enumerate(lines, 1)]
        return Transcription(numbered, self._language, names)

    def _voices(self, sound: Sound) -> Iterator[list[Voice]]:
        def hear(starts: range) -> list[list[Any]]:
            windows = self._networks.segmenter.windows(sound, starts)
            found = (hear_voices(window, self._networks.voiceprint) for window in windows)
            return [[voice.to_json() for voice in voices] for voices in found]

        starts = window_starts(sound.duration)
        count = BLOCK_TICKS // starts.step - 3  # with their overlap, they span a minute
        for first in self._bars.track(range(0, len(starts), count), description="voices"):
            for window in self._step(f"voices {first}", partial(hear, starts[first:][:count])):
                yield [Voice.from_json(voice) for voice in window]

    def _speech(self, key: str, sound: Sound, ticks: int) -> NDArray[np.bool_]:
        speech = np.zeros(ticks, bool)
        for first in range(0, ticks, BLOCK_TICKS):
            detect = partial(detect_speech, sound, first, min(ticks, first + BLOCK_TICKS))
            for start, end in self._step(f"{key} speech {first}", detect):
                speech[start:end] = True
        return speech

    def _words(
        self, key: str, sound: Sound, speech: NDArray[np.bool_], loudness: NDArray
    ) -> list[HeardWord]:
        def recognise(ticks: NDArray) -> tuple[str, list[Any]]:
            language, found = self._networks.recogniser.words(sound, ticks, speech, self._language)
            return language, [astuple(word) for word in found]

        words: list[HeardWord] = []
        bar = self._bars.add_task(f"words of the {key}, by seconds", total=int(len(speech) * TICK))
        for ticks in passages(speech, loudness):
            name = f"{key} words {ticks[0]} {ticks[-1]}"
            self._language, found = self._step(name, partial(recognise, ticks))
            words += [HeardWord(*word) for word in found]
            self._bars.update(bar, completed=int(ticks[-1] * TICK))
        self._bars.update(bar, completed=int(len(speech) * TICK))
        return words

    def _step(self, name: str, compute: Callable[[], Any]) -> Any:
        """The result that an earlier run kept, or else a new one. It must be plain JSON."""
        if self._steps is None:
            return compute()
        file = self._steps / f"{name}.json"
        try:
            return json.loads(file.read_bytes())
        except (FileNotFoundError, ValueError):
            write_text(file, json.dumps(result := compute()))
            return result
