"""Poses and image features of recordings, by the functions that the stages call."""

import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.base.hashes import remembered_hash
from pipeline.base.machine import Machine
from pipeline.corpus.scan.images import Source, image_sources
from pipeline.corpus.scan.media import Media
from pipeline.corpus.scan.run import current_media, media_at_hand, pose_sources
from pipeline.corpus.types import Corpus, Game, Rules
from pipeline.inputs.feature_settings import IMAGE_VISUALS, Visual
from pipeline.inputs.features.run import FeatureMaker
from pipeline.inputs.features.table import Vector, read_features
from pipeline.inputs.recording import Recording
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
from pipeline.talk.samples.types import Question
from pipeline.talk.speech.run import SpeechWork
from pipeline.talk.speech.sound import open_sound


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


def find_poses(
    recordings: Sequence[Recording], settings: DataSettings, rules: Rules, machine: Machine
) -> dict[str, Players]:
    """The named players of each game that has a video or a pose file. They are found once.

    The recordings are of one corpus, so that their videos can be worked on side by side.
    """
    naming = settings.players_under(rules)
    key = settings.pose, naming
    new = {each.game: each for each in recordings if key not in each.found_players}
    corpus, study = recordings[0].corpus, recordings[0].study
    for game, tracks in tracks_of(corpus, new, settings.pose, machine, study):
        mouths = _mouths(new[game], tracks, machine)
        new[game].found_players[key] = find_players(tracks, game, corpus.anchors, naming, mouths)
    return {r.game.name: r.found_players[key] for r in recordings if key in r.found_players}


def visual_inputs(
    recordings: Sequence[Recording],
    questions: Sequence[Question],
    settings: DataSettings,
    visual: Visual,
    rules: Rules,
    machine: Machine,
) -> tuple[list[Window | None], list[Vector | None]]:
    """Each question's window of poses, and its image features."""
    games, study = [each.game for each in recordings], recordings[0].study
    wants_poses = visual in ("keypoints", "crops")
    players = find_poses(recordings, settings, rules, machine) if wants_poses else {}
    utterances = [utterance for each in recordings for utterance in each.utterances]
    windows, _ = cut_windows(
        questions,
        games,
        utterances,
        lambda game: players[game.name].poses if game.name in players else None,
        settings.windows,
        rules=rules,
        online=settings.samples.online,
    )
    if visual not in IMAGE_VISUALS:
        return windows, [None] * len(questions)
    asked = {question.game for question in questions}
    sources = image_sources(replace(recordings[0].corpus, games=tuple(games)))
    files = {key: path for key, path in sources.items() if key[0] in asked}
    hashes = dict(study.images if study else {})
    hashes |= {key: remembered_hash(path) for key, path in files.items()}
    maker = FeatureMaker(visual, settings, games, utterances, hashes, files, machine.device)
    with TemporaryDirectory() as temporary:
        if study:
            _copy_tables(asked, study.features_folder, Path(temporary))
        maker.fill(Path(temporary), questions, windows)
        return windows, read_features(Path(temporary), questions)


def _mouths(recording: Recording, tracks: Tracks, machine: Machine) -> list[Mouth]:
    game, study = recording.game, recording.study
    settings, folder = (study.lips, study.lips_folder) if study else (LipsSettings(), None)
    if not (recording.utterances and wants_lips(recording.corpus, game, settings)):
        return []
    turns = turns_by_game([game], recording.utterances)[game.name]
    return game_mouths(game, recording.video, tracks, turns, machine, folder, open_sound)


def tracks_of(
    corpus: Corpus,
    games: Collection[Game],
    settings: PoseSettings,
    machine: Machine,
    study: StudyWork | None,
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
