"""The poses and features that a study holds for a corpus, for commands to use as its stages do."""

from pathlib import Path

from pipeline.base.errors import muted
from pipeline.corpus.scan.images import read_images
from pipeline.corpus.scan.media import read_media
from pipeline.inputs.prepare import StudyWork
from stages import layout
from stages.params import load_params


def study_work(model: Path, corpus: Path) -> StudyWork | None:
    """That of the study of `corpus`, if this is run in it, or the model or corpus lies in it."""
    if not corpus.is_dir():
        return None
    starts = (Path.cwd(), model.absolute(), corpus.absolute())
    for study in dict.fromkeys(folder for start in starts for folder in (start, *start.parents)):
        if (study / layout.MEDIA).is_file() and _corpus_of(study) == corpus.resolve():
            return StudyWork(
                {entry.game: entry for entry in read_media(study / layout.MEDIA)},
                read_images(study / layout.SCAN),
                study / layout.POSE,
                study / layout.FEATURES,
            )
    return None


def _corpus_of(study: Path) -> Path:
    with muted():
        return (study / load_params(study / layout.PARAMS).corpus_folder).resolve()
