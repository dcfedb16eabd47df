"""The three networks, run in turn on one recording."""

from dataclasses import dataclass
from pathlib import Path

from pipeline.base.machine import Machine
from pipeline.base.progress import progress_bars
from pipeline.talk.speech import model_files
from pipeline.talk.speech.lines import make_lines
from pipeline.talk.speech.segmenter import TICK, Segmenter, window_starts
from pipeline.talk.speech.settings import SpeechSettings
from pipeline.talk.speech.sound import open_sound
from pipeline.talk.speech.speakers import hear_voices, speaker_activity
from pipeline.talk.speech.voiceprints import VoiceEncoder
from pipeline.talk.speech.words import HeardWord, Recogniser, detect_speech, passages
from pipeline.talk.transcripts.types import Line


@dataclass(frozen=True)
class Transcription:
    lines: list[Line]
    language: str | None  # None where there was no speech to tell it by


class Transcriber:
    def __init__(self, settings: SpeechSettings, machine: Machine) -> None:
        folder, threads = machine.speech_models, machine.workers
        self._language = settings.language
        self._recogniser = Recogniser(
            model_files.whisper_folder(settings.model), machine.device, threads
        )
        self._recogniser.check_language(settings.language)
        self._segmenter = Segmenter(model_files.segmenter_file(folder), threads)
        self._voiceprint = VoiceEncoder(model_files.voice_encoder_file(folder))

    def __call__(self, recording: Path, speakers: int | None) -> Transcription:
        language = self._language
        words: list[HeardWord] = []
        with open_sound(recording) as sound, progress_bars() as bars:
            count = len(window_starts(sound.duration))
            windows = bars.track(self._segmenter.windows(sound), count, description="voices")
            heard = hear_voices(windows, self._voiceprint, sound.duration)
            activity = speaker_activity(heard, speakers)
            speech = detect_speech(sound, activity)
            seconds = round(sound.duration)
            bar = bars.add_task("words, by seconds of sound", total=seconds)
            for ticks in passages(speech, activity):
                language, phrases = self._recogniser.phrases(sound, ticks, speech, language)
                for phrase in filter(None, phrases):
                    words += phrase
                    bars.update(bar, completed=int(phrase[-1].end * TICK))
            bars.update(bar, completed=seconds)
        return Transcription(make_lines(words, activity), language)
