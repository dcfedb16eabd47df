from collections import Counter

import numpy as np
import pytest
from pydantic import ValidationError

from pipeline.base.skeleton import JOINT
from pipeline.corpus.read import read_corpus
from pipeline.people.pose.results import read_results
from pipeline.sources.demo.body import figure_keypoints
from pipeline.sources.demo.build import build_demo, demo_scene
from pipeline.sources.demo.draw import OUTFITS, draw_frame
from pipeline.sources.demo.settings import DemoSettings
from pipeline.talk.samples.questions import ask
from pipeline.talk.samples.settings import SampleSettings
from pipeline.talk.transcripts.run import read_utterances
from pipeline.talk.transcripts.types import EVERYONE, UNKNOWN

SETTINGS = DemoSettings(games=9, rendered_games=0)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    build_demo(folder, SETTINGS)
    return read_corpus(folder)


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_seed_gives_the_same_bytes_and_another_seed_gives_other_games(tmp_path):
    settings = DemoSettings(games=3, rendered_games=1, lines=4)
    build_demo(tmp_path / "a", settings)
    build_demo(tmp_path / "b", DemoSettings(seed=1, games=4, rendered_games=0, lines=4))
    other_games = contents(tmp_path / "b")
    build_demo(tmp_path / "b", settings)
    first = contents(tmp_path / "a")
    assert first == contents(tmp_path / "b")
    assert all(first[p] != other_games.get(p) for p in first if p.name != "corpus.json")
    corpus = read_corpus(tmp_path / "a")
    assert [game.split for game in corpus.games] == ["test", "train", "val"]
    assert (list(corpus.videos), list(corpus.poses)) == (["game-01"], ["game-02", "game-03"])


def test_thirty_games_split_65_15_20(tmp_path):
    build_demo(tmp_path, DemoSettings(rendered_games=0, lines=4))
    corpus = read_corpus(tmp_path)
    assert Counter(game.split for game in corpus.games) == {"train": 20, "val": 4, "test": 6}
    assert corpus.synthetic
    assert {len(game.players) for game in corpus.games} == {4, 5, 6}


def test_more_videos_than_games_is_refused():
    with pytest.raises(ValidationError, match="rendered_games"):
        DemoSettings(games=1)


def test_every_label_is_the_player_who_was_meant(corpus):
    utterances = read_utterances(corpus)
    samples = ask(corpus.games, utterances, SampleSettings())
    turns = {game.name: demo_scene(SETTINGS, row).turns for row, game in enumerate(corpus.games)}
    for sample in samples:
        turn = turns[sample.game][sample.line]
        assert (sample.speaker, sample.label) == (turn.speaker, turn.meant)
    for task in ("sti", "pcr", "mpp"):
        assert sum(sample.task == task for sample in samples) > 0.28 * len(utterances)
    assert {EVERYONE, UNKNOWN} <= {utterance.addressee for utterance in utterances}
    assert any(utterance.speaker is None for utterance in utterances)


def test_the_pointing_arm_tells_far_more_than_who_speaks_next():
    by_arm, by_turn = [], []
    for row in range(SETTINGS.games):
        scene = demo_scene(SETTINGS, row)
        for turn, following in zip(scene.turns, scene.turns[1:], strict=False):
            if turn.meant is None:
                continue
            poses = scene.keypoints[round((turn.line.start + 0.8) * scene.fps)]
            own = poses[turn.speaker]
            arms = [
                own[JOINT[f"{s}_wrist"]] - own[JOINT[f"{s}_shoulder"]] for s in ("left", "right")
            ]
            arm = min(arms, key=lambda arm: arm[1])
            ways = poses[:, JOINT["left_ear"]] - own[JOINT["left_ear"]]
            along = ways @ arm / np.maximum(np.linalg.norm(ways, axis=1), 1)
            by_arm.append(along.argmax() == turn.meant)
            by_turn.append(following.speaker == turn.meant)
    assert 0.85 < np.mean(by_arm) < 0.98
    assert 0.4 < np.mean(by_turn) < 0.5


def test_track_ids_are_shuffled_and_whoever_comes_back_has_a_new_one(corpus):
    in_order = []
    for row, game in enumerate(corpus.games):
        scene = demo_scene(SETTINGS, row)
        tracks = read_results(corpus.poses[game.name], game.pose_fps)
        errors = np.abs(scene.keypoints[tracks.step] - tracks.keypoints[:, None, :, :2]).max((2, 3))
        assert errors.min(axis=1).max() < 6
        pairs = sorted(set(zip(errors.argmin(axis=1), tracks.track, strict=True)))
        assert [player for player, _ in pairs] == sorted(
            [*range(len(game.players)), scene.absence.player]
        )
        halfway = round((scene.absence.start + scene.absence.end) / 2 * scene.fps)
        assert (tracks.step == halfway).sum() == len(game.players) - 1
        in_order.append(all(track == player + 1 for player, track in pairs[1:-2]))
    assert not all(in_order)


@pytest.mark.parametrize(("point", "side", "x"), [((1, 0), "left", 475), ((-1, 0), "right", 125)])
def test_a_figure_is_drawn_where_its_keypoints_are(point, side, x):
    keypoints = figure_keypoints((300, 100), 50, point=point)
    # A shoulder is 0.9 heads across and 1.15 down, and an arm is 2.6 long.
    assert keypoints[JOINT[f"{side}_wrist"]] == pytest.approx((x, 157.5))
    frame = draw_frame([(OUTFITS[0], keypoints)], (600, 500))
    assert tuple(frame[157, x]) == OUTFITS[0].skin
    assert tuple(frame[157, 600 - x]) == tuple(frame[0, 0])
    assert tuple(frame[220, 300]) == OUTFITS[0].shirt
