"""Stage: find and follow the people in each video or pose file."""

from pipeline.base.files import describe_folder
from pipeline.base.machine import load_machine
from pipeline.corpus.read import read_scanned_corpus
from pipeline.corpus.scan.media import read_media
from pipeline.corpus.scan.run import pose_sources
from pipeline.people.pose.run import fill_pose_folder
from stages import layout
from stages.params import Params


def run(params: Params) -> None:
    describe_folder(layout.POSE, "A table for each game with a video or a pose file.")
    corpus, media = read_scanned_corpus(params.corpus_folder), read_media(layout.MEDIA)
    fill_pose_folder(
        media, pose_sources(corpus), layout.POSE, params.pose, load_machine(), videos=corpus.videos
    )
