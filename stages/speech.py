"""Stage: transcribe each game that has a recording and no transcript."""

from pipeline.base.files import describe_folder
from pipeline.base.machine import load_machine
from pipeline.corpus.read import read_scanned_corpus
from pipeline.corpus.scan.lists import scanned_recordings
from pipeline.talk.speech.run import SpeechWork, fill_speech_folder
from stages import layout
from stages.params import Params


def run(params: Params) -> None:
    describe_folder(layout.SPEECH, "A transcript for each game that has only a recording.")
    work = SpeechWork(params.speech, scanned_recordings(layout.SCAN), layout.SPEECH)
    fill_speech_folder(read_scanned_corpus(params.corpus_folder), work, load_machine())
