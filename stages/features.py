"""Stage: compute image features, if the model takes them."""

from models.core.settings import ModelSettings
from pipeline.base.files import describe_folder
from pipeline.base.machine import load_machine
from pipeline.corpus.read import read_scanned_corpus
from pipeline.corpus.scan.images import image_sources, read_images
from pipeline.corpus.scan.lists import scanned_roster
from pipeline.inputs.features.run import FeatureMaker, clear_features_folder
from pipeline.inputs.windows.table import read_windows
from pipeline.talk.samples.table import read_samples
from pipeline.talk.transcripts.table import load_utterances
from stages import layout
from stages.params import Params


def run(params: Params) -> None:
    model: ModelSettings = params.model
    describe_folder(layout.FEATURES, "A table for each game, if the model takes image features.")
    if not model.takes_images:
        clear_features_folder(layout.FEATURES)
        return
    samples = read_samples(layout.SAMPLES)
    FeatureMaker(
        model.visual,
        params.data,
        scanned_roster(layout.SCAN).games,
        load_utterances(layout.TRANSCRIPTS),
        hashes=read_images(layout.SCAN),
        files=image_sources(read_scanned_corpus(params.corpus_folder)),
        device=load_machine().device,
    ).fill(layout.FEATURES, samples, read_windows(layout.WINDOWS, samples))
