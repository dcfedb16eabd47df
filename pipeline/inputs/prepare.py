"""From a corpus to examples in one go, by the same functions that the stages call."""

from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.base.hashes import remembered_hash
from pipeline.base.machine import Machine
from pipeline.corpus.scan.images import image_sources
from pipeline.corpus.scan.run import media_at_hand, pose_sources
from pipeline.corpus.types import Corpus, Game
from pipeline.inputs.example import Example
from pipeline.inputs.feature_settings import IMAGE_VISUALS, Visual
from pipeline.inputs.features.run import FeatureMaker
from pipeline.inputs.features.table import Vector, read_features
from pipeline.inputs.settings import DataSettings
from pipeline.inputs.talk import talks_of
from pipeline.inputs.windows.cut import Window, cut_windows
from pipeline.people.players.poses import PlayerPoses
from pipeline.people.players.run import find_players
from pipeline.people.pose.run import fill_pose_folder
from pipeline.people.pose.table import read_tracks
from pipeline.talk.samples.build import build_samples
from pipeline.talk.samples.types import Sample
from pipeline.talk.transcripts.types import Utterance


class Preparer:
    """Makes examples of one corpus for several models, finding each game's players once."""

    def __init__(self, corpus: Corpus, utterances: Sequence[Utterance], machine: Machine) -> None:
        self.corpus, self.utterances, self.machine = corpus, utterances, machine
        self._poses: dict[tuple[object, ...], dict[str, PlayerPoses]] = {}

    def examples(
        self,
        task: str,
        settings: DataSettings,
        visual: Visual,
        games: Collection[Game],
        *,
        unlabelled_too: bool = False,
    ) -> list[Example]:
        rules = self.corpus.rules
        samples = build_samples(
            list(games), self.utterances, settings.samples, rules, unlabelled_too=unlabelled_too
        )
        samples = [sample for sample in samples if sample.task == task]
        poses = self.poses(settings, games) if samples and visual in ("keypoints", "crops") else {}
        windows, _ = cut_windows(
            samples,
            list(games),
            lambda game: poses.get(game.name),
            settings.windows,
            rules=rules,
            online=settings.samples.online,
        )
        features = self._features(samples, windows, settings, visual)
        talks = talks_of(games, self.utterances)
        return [
            Example(sample, window, seen, rules, talks[sample.game])
            for sample, window, seen in zip(samples, windows, features, strict=True)
        ]

    def poses(self, settings: DataSettings, games: Collection[Game]) -> dict[str, PlayerPoses]:
        """For those of `games` that have a video or a pose file."""
        players = settings.players_under(self.corpus.rules)
        known = self._poses.setdefault((settings.pose, players), {})
        sources = pose_sources(self.corpus)
        missing = [game for game in games if game.name in sources and game.name not in known]
        if missing:
            with TemporaryDirectory() as temporary:
                folder, media = Path(temporary), media_at_hand(self.corpus, missing)
                fill_pose_folder(media, sources, folder, settings.pose, self.machine)
                for game in missing:
                    tracks = read_tracks(folder / f"{game.name}.parquet")
                    known[game.name] = find_players(tracks, game, self.corpus.anchors, players)
        return known

    def _features(
        self,
        samples: list[Sample],
        windows: list[Window | None],
        settings: DataSettings,
        visual: Visual,
    ) -> list[Vector | None]:
        if visual not in IMAGE_VISUALS:
            return [None] * len(samples)
        games = {sample.game for sample in samples}
        files = {key: path for key, path in image_sources(self.corpus).items() if key[0] in games}
        hashes = {key: remembered_hash(path) for key, path in files.items()}
        maker = FeatureMaker(
            visual, settings, self.corpus.games, self.utterances, hashes, files, self.machine.device
        )
        with TemporaryDirectory() as temporary:
            maker.fill(Path(temporary), samples, windows)
            return read_features(Path(temporary), samples)
