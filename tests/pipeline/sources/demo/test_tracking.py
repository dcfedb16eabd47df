import numpy as np

from benchmarks.single_file import tracks_for
from pipeline.base.machine import Machine
from pipeline.base.skeleton import JOINT, UPPER_BODY, indices
from pipeline.corpus.read import read_corpus
from pipeline.people.players.poses import State
from pipeline.people.players.run import find_players
from pipeline.people.players.settings import PlayerSettings
from pipeline.people.pose.settings import PoseSettings
from pipeline.sources.demo.build import build_demo, demo_scene
from pipeline.sources.demo.settings import DemoSettings


def test_the_real_networks_follow_the_drawn_figures_and_their_arms(tmp_path):
    settings = DemoSettings(games=1, rendered_games=1, lines=5)
    build_demo(tmp_path, settings)
    corpus, scene = read_corpus(tmp_path), demo_scene(settings, 0)
    (game,) = corpus.games
    tracks = tracks_for(corpus.videos[game.name], 4, PoseSettings(), Machine(workers=1))
    poses = find_players(tracks, game, (), PlayerSettings()).poses

    truth = scene.keypoints[:: round(scene.fps / poses.fps)][: len(poses.state)]
    seen = poses.state == State.SEEN
    nose_x = truth[:, :, JOINT["nose"], 0]
    in_frame = (nose_x > 0) & (nose_x < 1280)
    assert not in_frame.all() and seen[-1].all()
    assert (seen == in_frame).mean() > 0.95

    errors = np.linalg.norm(poses.keypoints[..., :2] - truth, axis=-1)
    assert np.nanpercentile(errors[seen][:, indices(*UPPER_BODY)], 95) < 15  # a head is 50 wide
    wrists = indices("left_wrist", "right_wrist")
    raised = truth[:, :, wrists, 1] < truth[:, :, indices("left_hip", "right_hip"), 1] - 40
    assert raised.sum() > 10 and np.median(errors[:, :, wrists][raised]) < 10
