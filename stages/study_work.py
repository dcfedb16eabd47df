"""What a study has made from a corpus's recordings, for commands to use as its stages do."""

from pathlib import Path

from models.core.folders import check_model
from pipeline.base.errors import muted
from pipeline.corpus.scan.images import read_images
from pipeline.corpus.scan.lists import scanned_recordings
from pipeline.corpus.scan.media import read_media
from pipeline.inputs.prepare import StudyWork
from pipeline.talk.speech.run import SpeechWork
from pipeline.talk.speech.settings import SpeechSettings
from stages import layout
from stages.params import load_params


def study_work(model: Path, corpus: Path) -> StudyWork | None:
    """That of the study of `corpus`, if this is run in it, or the model or corpus lies in it."""
    # First, as only a study's own code can read the settings of a kind that it has added.
    check_model(model)
    if not corpus.is_dir():
        return None
    starts = (Path.cwd(), model.absolute(), corpus.absolute())
    for study in dict.fromkeys(folder for start in starts for folder in (start, *start.parents)):
        if not (study / layout.MEDIA).is_file():
            continue
        with muted():
            params = load_params(study / layout.PARAMS)
        if (study / params.corpus_folder).resolve() == corpus.resolve():
            return StudyWork(
                {entry.game: entry for entry in read_media(study / layout.MEDIA)},
                read_images(study / layout.SCAN),
                study / layout.POSE,
                study / layout.FEATURES,
                study / layout.LIPS,
                params.lips,
                _speech_work(study, params.speech),
            )
    return None


def _speech_work(study: Path, settings: SpeechSettings) -> SpeechWork:
    if (folder := study / settings.model).is_dir():
        settings = settings.model_copy(update={"model": str(folder)})
    return SpeechWork(settings, scanned_recordings(study / layout.SCAN), study / layout.SPEECH)
