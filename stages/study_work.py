"""What a study has made from a corpus's recordings, for commands to use as its stages do."""

from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.base.errors import muted
from pipeline.base.machine import corpus_place
from stages import layout

if TYPE_CHECKING:
    from pipeline.inputs.visual import StudyWork


def study_work(model: Path, corpus: Path) -> "StudyWork | None":
    """That of the study of `corpus`, if this is run in it, or the model or corpus lies in it."""
    if not corpus.is_dir():
        return None
    # Imported late, since a single transcript needs nothing about video or speech.
    from pipeline.corpus.read import read_corpus
    from pipeline.corpus.scan.ledger import LEDGER, OLD_LIST, Ledger, image_hashes, recording_hashes
    from pipeline.inputs.visual import StudyWork
    from pipeline.talk.speech.run import SpeechWork
    from stages.params import load_params

    starts = (Path.cwd(), model.absolute(), corpus.absolute())
    for study in dict.fromkeys(folder for start in starts for folder in (start, *start.parents)):
        if not any((study / marker).exists() for marker in (LEDGER, OLD_LIST, layout.SCAN)):
            continue
        with muted():
            params = load_params(study / layout.PARAMS)
        ledger = Ledger.read(study, params.corpus_name)
        for name in dict.fromkeys([params.corpus_name, *sorted(ledger.corpora)]):
            if corpus_place(name, study).resolve() != corpus.resolve():
                continue
            with muted():
                files = ledger.update(read_corpus(corpus, ledger.transcribed), name).values()
            speech = params.speech
            if (folder := study / speech.model).is_dir():
                speech = speech.model_copy(update={"model": str(folder)})
            return StudyWork(
                {line.game: line.media for line in files if line.media},
                image_hashes(files),
                study / layout.POSE,
                study / layout.FEATURES,
                study / layout.LIPS,
                params.lips,
                SpeechWork(speech, recording_hashes(files), study / layout.SPEECH),
            )
    return None
