"""Filling a folder with each game's image features."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.base.earlier import EarlierFiles, how_to_get
from pipeline.base.errors import Fault, notice, raise_if_any, refuse, warn
from pipeline.base.files import fingerprint, remove_partial_files
from pipeline.base.hashes import folder_hash
from pipeline.base.hub import HubModel
from pipeline.base.progress import progress_bars
from pipeline.base.text.faults import collecting
from pipeline.corpus.scan.images import Source
from pipeline.corpus.types import Game
from pipeline.inputs.feature_settings import Visual, image_model
from pipeline.inputs.features.mvit import mvit_vectors
from pipeline.inputs.features.shots import Shot, shots_of
from pipeline.inputs.features.store import adopt, pulled_vectors, stored_vectors
from pipeline.inputs.features.table import FEATURES, Vectors, write_features
from pipeline.inputs.features.versions import method_key
from pipeline.inputs.settings import DataSettings
from pipeline.inputs.windows.cut import Window
from pipeline.talk.samples.types import Question
from pipeline.talk.transcripts.types import Utterance

if TYPE_CHECKING:
    from pipeline.inputs.features.encoder import ImageEncoder

_SOURCE_NAMES = {"video": "video", "mvit": "MViT file"}


def clear_features_folder(folder: Path, keep: Sequence[Path] = ()) -> None:
    """What is removed stays in the store."""
    folder.mkdir(parents=True, exist_ok=True)
    remove_partial_files(folder)
    for table in set(folder.glob("*.parquet")) - set(keep):
        adopt(table)
        table.unlink()


@dataclass
class FeatureMaker:
    """`hashes` has every source, and `files` those on this machine."""

    visual: Visual
    settings: DataSettings
    games: Sequence[Game]
    utterances: Sequence[Utterance]
    hashes: Mapping[Source, str]
    files: Mapping[Source, Path]
    device: str

    def __post_init__(self) -> None:
        if problem := self.settings.problem_with(self.visual):
            raise refuse("model.visual", problem, "Change one of the two.")

    def fill(
        self, folder: Path, samples: Sequence[Question], windows: Sequence[Window | None]
    ) -> None:
        """Make `folder` hold `<game>.parquet` for just the games with samples and a source."""
        shots = self._shots(samples, windows)
        tables = {game: folder / f"{game}.parquet" for game in shots}
        clear_features_folder(folder, keep=list(tables.values()))
        faults: list[Fault] = []
        sizes: dict[int, str] = {}
        for game, table in tables.items():
            with collecting(faults):
                vectors = self._fill_table(table, game, shots[game])
                sizes |= {len(vector): game for vector in vectors.values() if vector is not None}
        raise_if_any(faults)
        if len(sizes) > 1:
            cause = ", ".join(f"{game!r} has {size} numbers a line" for size, game in sizes.items())
            raise refuse("mvit", cause, "Give every game features of one size.")

    def _shots(
        self, samples: Sequence[Question], windows: Sequence[Window | None]
    ) -> dict[str, dict[int, list[Shot | None]]]:
        by_name = {game.name: game for game in self.games}
        shots: dict[str, dict[int, list[Shot | None]]] = defaultdict(dict)
        for sample, window in zip(samples, windows, strict=True):
            if (sample.game, self._kind) in self.hashes:
                game = by_name[sample.game]
                wanted = shots_of(sample, window, game, self.visual, self.settings)
                shots[game.name][sample.line] = wanted
        if without := sorted({sample.game for sample in samples} - shots.keys()):
            warn(
                f"{len(without)} game(s), such as {without[0]!r}, have no "
                f"{_SOURCE_NAMES[self._kind]}, so their samples get no image features."
            )
        return shots

    def _fill_table(self, table: Path, game: str, shots: dict[int, list[Shot | None]]) -> Vectors:
        if table.exists():
            adopt(table)
        method = self._lines[game] if self.visual == "mvit" else self._model_fingerprint
        key = fingerprint(self.hashes[game, self._kind], method, method_key(self.visual))
        wanted = {shot for steps in shots.values() for shot in steps if shot}
        vectors = stored_vectors(key, wanted, partial(self._find_or_compute, game, key))
        write_features(table, shots, vectors, key, pooled=self.visual == "frames")
        return vectors

    def _find_or_compute(self, game: str, key: str, shots: list[Shot]) -> Vectors:
        found = pulled_vectors(self._earlier.with_key(key))
        missing = [shot for shot in shots if shot not in found]
        return found | (self._compute(game, missing) if missing else {})

    def _compute(self, game: str, shots: list[Shot]) -> Vectors:
        if (file := self.files.get((game, self._kind))) is None:
            name = _SOURCE_NAMES[self._kind]
            cause = f"its image features must be computed, and its {name} is not on this machine"
            fix = f"If you changed a setting, undo that. {how_to_get('features', name)}"
            raise refuse(game, cause, fix)
        if self.visual == "mvit":
            return mvit_vectors(file, shots, self._lines[game])
        encoder = self._encoder
        with progress_bars() as bars:
            bar = bars.add_task(f"features: {file.name}", total=len(shots))
            return encoder.shots(file, shots, partial(bars.advance, bar))

    @property
    def _kind(self) -> str:
        return "mvit" if self.visual == "mvit" else "video"

    @property
    def _model(self) -> HubModel:
        return self.settings.features.model_for(self.visual)

    @cached_property
    def _earlier(self) -> EarlierFiles:
        return EarlierFiles("features", ".parquet", lambda table: FEATURES.facts(table)["key"])

    @cached_property
    def _lines(self) -> Counter[str]:
        return Counter(utterance.game for utterance in self.utterances)

    @cached_property
    def _model_fingerprint(self) -> str:
        name, revision = self._model.name, self._model.revision
        if (folder := Path(name).expanduser()).is_dir():
            return folder_hash(folder)
        return name if revision == image_model(name).revision else f"{name}@{revision}"

    @cached_property
    def _encoder(self) -> "ImageEncoder":
        # Imported late, so that features in the store do not wait for torch.
        from pipeline.inputs.features.encoder import ImageEncoder

        notice(f"features: loading {self._model.name}")
        return ImageEncoder(self._model.name, self.device, self._model.revision)
