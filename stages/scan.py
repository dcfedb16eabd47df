"""Stage: list what the corpus holds, and the model folders that params.yaml names."""

from pipeline.corpus.read import read_corpus
from pipeline.corpus.scan.lists import scanned_recordings
from pipeline.corpus.scan.model_folders import write_model_folders
from pipeline.corpus.scan.run import scan
from stages import layout
from stages.params import FEATURE_MODEL_KEYS, TRAINING_MODEL_KEYS, Params


def run(params: Params) -> None:
    corpus = read_corpus(params.corpus_folder, scanned_recordings(layout.SCAN))
    scan(corpus, layout.SCAN, layout.MEDIA)
    write_model_folders(layout.TRAINING_MODELS, params.model_paths(TRAINING_MODEL_KEYS))
    write_model_folders(layout.FEATURE_MODELS, params.model_paths(FEATURE_MODEL_KEYS))
    write_model_folders(layout.SPEECH_MODELS, params.model_paths(["speech.model"]))
