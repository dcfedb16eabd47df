"""The one path from a corpus, or a single recording, to a model's examples.

The stages take these same steps, and store a table after each.
"""

import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.base.hashes import remembered_hash
from pipeline.base.machine import Machine
from pipeline.corpus.scan.images import Source, image_sources
from pipeline.corpus.scan.media import Media
from pipeline.corpus.scan.run import current_media, media_at_hand, pose_sources
from pipeline.corpus.types import Corpus, Game, Rules
from pipeline.inputs.example import Example, examples_of
from pipeline.inputs.feature_settings import IMAGE_VISUALS, Visual
from pipeline.inputs.features.run import FeatureMaker
from pipeline.inputs.features.table import Vector, read_features
from pipeline.inputs.settings import DataSettings
from pipeline.inputs.speaking import turns_by_game
from pipeline.inputs.windows.cut import Window, cut_windows
from pipeline.people.lips.run import game_mouths, wants_lips
from pipeline.people.lips.settings import LipsSettings
from pipeline.people.lips.table import Mouth
from pipeline.people.players.run import Players, find_players
from pipeline.people.pose.run import fill_pose_folder
from pipeline.people.pose.settings import PoseSettings
from pipeline.people.pose.tracks import Tracks, read_tracks
from pipeline.talk.samples.questions import ask
from pipeline.talk.samples.types import Question, conversations_of
from pipeline.talk.speech.run import NO_SPEECH, SpeechWork
from pipeline.talk.transcripts.types import Utterance


@dataclass(frozen=True)
class StudyWork:
    """What a study has made of a corpus, whose videos may be on another machine."""

    media: Mapping[str, Media]  # by game
    images: Mapping[Source, str]  # content hashes
    pose_folder: Path
    features_folder: Path
    lips_folder: Path
    lips: LipsSettings
    speech: SpeechWork


def speech_of(study: StudyWork | None) -> SpeechWork:
    return study.speech if study else NO_SPEECH


def tracks_of(
    corpus: Corpus,
    games: Collection[Game],
    settings: PoseSettings,
    machine: Machine,
    study: StudyWork | None = None,
) -> Iterator[tuple[Game, Tracks]]:
    """For each of `games` that has a video or a pose file, here or in the `study`'s list."""
    at_hand = {entry.game: entry for entry in media_at_hand(corpus, games)}
    listed = study.media if study else {}
    media = [
        entry
        for game in games
        if (entry := current_media(game, at_hand.get(game.name), listed.get(game.name)))
    ]
    if not media:
        return
    by_name = {game.name: game for game in games}
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        if study:
            _copy_tables([entry.game for entry in media], study.pose_folder, folder)
        fill_pose_folder(
            media, pose_sources(corpus), folder, settings, machine, videos=corpus.videos
        )
        for entry in media:
            yield by_name[entry.game], read_tracks(folder / f"{entry.game}.parquet")


def _copy_tables(games: Iterable[str], source: Path, target: Path) -> None:
    for table in filter(Path.is_file, (source / f"{game}.parquet" for game in games)):
        shutil.copyfile(table, target / table.name)


class Preparer:
    """Makes examples of one corpus for several models, finding each game's players once."""

    def __init__(
        self,
        corpus: Corpus,
        utterances: Sequence[Utterance],
        machine: Machine,
        study: StudyWork | None = None,
    ) -> None:
        self.corpus, self.utterances, self.machine, self.study = corpus, utterances, machine, study
        self._talks = conversations_of(corpus.games, utterances)
        self._players: dict[tuple[object, ...], dict[str, Players]] = {}

    def examples(
        self,
        task: str,
        settings: DataSettings,
        visual: Visual,
        games: Collection[Game],
        *,
        unlabelled_too: bool = False,
        model_rules: Rules = "whom",
    ) -> list[Example]:
        """The corpus's rules say what is asked. A model's own say how it is shown, too."""
        rules = self._rules(model_rules)
        samples = ask(
            list(games),
            self.utterances,
            settings.samples,
            self.corpus.rules,
            tasks=(task,),
            unlabelled_too=unlabelled_too,
        )
        wants_poses = samples and visual in ("keypoints", "crops")
        players = self.players(settings, games, model_rules) if wants_poses else {}
        windows, _ = cut_windows(
            samples,
            list(games),
            lambda game: players[game.name].poses if game.name in players else None,
            settings.windows,
            rules=rules,
            online=settings.samples.online,
        )
        features = self._features(samples, windows, settings, visual)
        return examples_of(samples, windows, features, self._talks, settings.samples, rules)

    def players(
        self, settings: DataSettings, games: Collection[Game], model_rules: Rules = "whom"
    ) -> dict[str, Players]:
        """For those of `games` that have a video or a pose file."""
        players = settings.players_under(self._rules(model_rules))
        known = self._players.setdefault((settings.pose, players), {})
        missing = [game for game in games if game.name not in known]
        for game, tracks in tracks_of(
            self.corpus, missing, settings.pose, self.machine, self.study
        ):
            mouths = self._mouths(game, tracks)
            known[game.name] = find_players(tracks, game, self.corpus.anchors, players, mouths)
        return known

    def _mouths(self, game: Game, tracks: Tracks) -> list[Mouth]:
        if not wants_lips(self.corpus, game, self.study.lips if self.study else LipsSettings()):
            return []
        turns = turns_by_game([game], self.utterances)[game.name]
        folder = self.study.lips_folder if self.study else None
        video = self.corpus.videos.get(game.name)
        return game_mouths(game, video, tracks, turns, self.machine, folder)

    def _rules(self, model_rules: Rules) -> Rules:
        return "mmsi" if "mmsi" in (model_rules, self.corpus.rules) else "whom"

    def _features(
        self,
        samples: list[Question],
        windows: list[Window | None],
        settings: DataSettings,
        visual: Visual,
    ) -> list[Vector | None]:
        if visual not in IMAGE_VISUALS:
            return [None] * len(samples)
        games = {sample.game for sample in samples}
        files = {key: path for key, path in image_sources(self.corpus).items() if key[0] in games}
        hashes = dict(self.study.images if self.study else {})
        hashes |= {key: remembered_hash(path) for key, path in files.items()}
        maker = FeatureMaker(
            visual, settings, self.corpus.games, self.utterances, hashes, files, self.machine.device
        )
        with TemporaryDirectory() as temporary:
            if self.study:
                _copy_tables(games, self.study.features_folder, Path(temporary))
            maker.fill(Path(temporary), samples, windows)
            return read_features(Path(temporary), samples)
