"""What planning a sweep must know of a corpus, before any stage has run."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pipeline.base.files import fingerprint
from pipeline.corpus.read import read_corpus
from pipeline.corpus.scan.ledger import GameFiles, Ledger
from pipeline.corpus.split.assign import assign_splits
from pipeline.corpus.types import Corpus
from pipeline.talk.samples.questions import ask
from pipeline.talk.samples.types import TASKS
from pipeline.talk.transcripts.run import read_utterances
from pipeline.talk.transcripts.types import Utterance
from stages import layout
from stages.params import Params


class DemoFacts:
    """The demo may not be built yet. Its params and its code say all that is in it."""

    name, digest, synthetic, benchmark = "demo", "demo", True, None
    has = frozenset({"poses", "video"})
    folder, is_whole, synthetic_poses = layout.DEMO, True, False

    def tasks_in(self, _split: str, _params: Params) -> set[str]:
        return set(TASKS)

    def has_changed(self) -> bool:
        return False


class CorpusFacts:
    """`digest` is the same in every clone, whichever of the videos it has."""

    def __init__(self, name_in_params: str, folder: Path) -> None:
        self._name_in_params, self.folder = name_in_params, folder
        self.name = Path(name_in_params).name
        corpus, files = self._read()
        self._corpus, self.digest = corpus, _digest(corpus, files)
        self._found: dict[object, set[tuple[str, str]]] = {}
        self.synthetic, self.benchmark = corpus.synthetic, corpus.benchmark
        self.synthetic_poses = corpus.synthetic_poses
        self.has = frozenset(
            kind for line in files for kind in (*line.hashes, *["poses"] * bool(line.media))
        )
        self.is_whole = all(
            line.game in corpus.videos | corpus.poses for line in files if line.media
        )

    def _read(self) -> tuple[Corpus, list[GameFiles]]:
        ledger = Ledger.read(Path(), self._name_in_params)
        corpus = read_corpus(self.folder, ledger.transcribed)
        return corpus, list(ledger.update(corpus, self._name_in_params).values())

    def tasks_in(self, split: str, params: Params) -> set[str]:
        """The tasks with a labelled sample in that split."""
        corpus, key = self._corpus, (params.samples, params.split)
        if key not in self._found:
            splits = assign_splits(corpus.games, params.split)
            samples = ask(corpus.games, self._utterances, params.samples, corpus.rules)
            self._found[key] = {(splits[sample.game], sample.task) for sample in samples}
        return {task for task in TASKS if (split, task) in self._found[key]}

    def has_changed(self) -> bool:
        return _digest(*self._read()) != self.digest

    @cached_property
    def _utterances(self) -> list[Utterance]:
        """Without the games that are still to be transcribed, which have no labels."""
        games = [game for game in self._corpus.games if game.name in self._corpus.transcripts]
        return read_utterances(replace(self._corpus, games=tuple(games)))


Facts = DemoFacts | CorpusFacts


def _digest(corpus: Corpus, files: list[GameFiles]) -> str:
    tables = [
        repr(replace(it, root=Path(), transcripts={}, videos={}, poses={}, recordings={}, parts={}))
        for it in (corpus, *corpus.parts.values())
    ]
    return fingerprint(tables, [(line.transcript, line.hashes) for line in files])
