"""What planning a sweep must know of a corpus, before any stage has run."""

from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path

from pipeline.base.files import fingerprint
from pipeline.base.hashes import folder_hash
from pipeline.corpus.read import read_corpus
from pipeline.corpus.scan.images import image_sources, read_images
from pipeline.corpus.scan.lists import scanned_recordings
from pipeline.corpus.scan.media import read_media
from pipeline.corpus.scan.run import pose_sources
from pipeline.corpus.split.assign import assign_splits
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

    def tasks_in(self, _split: str, _params: Params) -> set[str]:
        return set(TASKS)

    def has_changed(self) -> bool:
        return False


class CorpusFacts:
    def __init__(self, folder: Path, *, of_study: bool) -> None:
        transcribed = scanned_recordings(layout.SCAN) if of_study else {}
        self._corpus = corpus = read_corpus(folder, transcribed)
        self._content = folder_hash(folder)
        self._found: dict[object, set[tuple[str, str]]] = {}
        self.name, self.synthetic, self.benchmark = folder.name, corpus.synthetic, corpus.benchmark
        at_hand = {(game, "poses") for game in pose_sources(corpus)} | set(image_sources(corpus))
        names = {game.name for game in corpus.games}
        elsewhere = {
            key: entry
            for key, entry in (_scanned() if of_study else {}).items()
            if key[0] in names and key not in at_hand
        }
        self.has = frozenset(kind for _, kind in at_hand | set(elsewhere))
        self.digest = fingerprint(self._content, sorted(elsewhere.items()))

    def tasks_in(self, split: str, params: Params) -> set[str]:
        """The tasks with a labelled sample in that split."""
        corpus, key = self._corpus, (params.samples, params.split)
        if key not in self._found:
            splits = assign_splits(corpus.games, params.split)
            samples = ask(corpus.games, self._utterances, params.samples, corpus.rules)
            self._found[key] = {(splits[sample.game], sample.task) for sample in samples}
        return {task for task in TASKS if (split, task) in self._found[key]}

    def has_changed(self) -> bool:
        return folder_hash(self._corpus.root) != self._content

    @cached_property
    def _utterances(self) -> list[Utterance]:
        """Without the games that are still to be transcribed, which have no labels."""
        games = [game for game in self._corpus.games if game.name in self._corpus.transcripts]
        return read_utterances(replace(self._corpus, games=tuple(games)))


Facts = DemoFacts | CorpusFacts


def _scanned() -> dict[tuple[str, str], object]:
    """The media that `scan` remembers, which may be on a teammate's machine."""
    if not layout.MEDIA.is_file():
        return {}
    poses = {(entry.game, "poses"): asdict(entry) for entry in read_media(layout.MEDIA)}
    return {**poses, **read_images(layout.SCAN)}
