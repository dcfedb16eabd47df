"""Stage: list what the corpus holds, and the model folders that params.yaml names."""

from pathlib import Path

from pipeline.corpus.read import read_corpus
from pipeline.corpus.scan.ledger import Ledger
from pipeline.corpus.scan.run import scan, write_model_folders
from stages import layout
from stages.params import FEATURE_MODEL_KEYS, TRAINING_MODEL_KEYS, Params


def run(params: Params) -> None:
    # A stage makes the demo on every machine, so nothing of it needs to be remembered.
    ledger = Ledger() if params.is_demo else Ledger.read(Path(), params.corpus_name)
    corpus = read_corpus(params.corpus_folder, ledger.transcribed)
    files = ledger.update(corpus, params.corpus_name)
    if not params.is_demo:
        ledger.write(Path())
    scan(corpus, files, layout.SCAN)
    write_model_folders(layout.TRAINING_MODELS, params.model_paths(TRAINING_MODEL_KEYS))
    write_model_folders(layout.FEATURE_MODELS, params.model_paths(FEATURE_MODEL_KEYS))
    write_model_folders(layout.SPEECH_MODELS, params.model_paths(["speech.model"]))
