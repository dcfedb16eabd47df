"""A synthetic meeting: listeners mostly face the speaker, who faces their addressee."""

import numpy as np

from pipeline.base.skeleton import JOINT, JOINTS
from pipeline.people.lips.stretches import SpeechSpan
from pipeline.people.players.poses import PlayerPoses, State


class Meeting:
    fps = 2.5

    def __init__(self, seconds=600, shares=(0.25, 0.25, 0.25, 0.25)):
        rng, people = np.random.default_rng(0), len(shares)
        self.turns, self.addressees = [], []
        self.looks = np.empty((int(seconds * self.fps), people), int)  # -1 is the table
        for start in range(0, seconds, 4):
            speaker = int(rng.choice(people, p=shares))
            addressee = int((speaker + rng.integers(1, people)) % people)
            self.turns.append(SpeechSpan(start, start + 3.6, speaker))
            self.addressees.append(addressee)
            looks = np.where(rng.random(people) < 0.75, speaker, -1)
            looks[speaker] = addressee
            self.looks[int(start * self.fps) :] = looks
        # Each head has its own angle for each person, as under any camera.
        angles = np.array([rng.permutation(np.linspace(-0.9, 0.9, people)) for _ in shares])
        self.turn = angles[np.arange(people), self.looks] * (self.looks >= 0)
        self.turn += rng.normal(0, 0.08, self.turn.shape)
        self.tilt = 0.5 * (self.looks < 0) + rng.normal(0, 0.05, self.turn.shape)
        self.places = np.tile(200.0 + 300 * np.arange(people), (len(self.looks), 1))

    def poses(self):
        keypoints = np.full((*self.looks.shape, len(JOINTS), 3), np.nan, np.float32)
        span, ahead = 30 * np.cos(self.turn), 40 * np.sin(self.turn)
        joints = {
            "nose": (ahead, 40 * self.tilt),
            "left_ear": (span, 0),
            "right_ear": (-span, 0),
            "left_shoulder": (70, 90),
            "right_shoulder": (-70, 90),
        }
        for name, (x, y) in joints.items():
            values = np.broadcast_arrays(self.places + x, 200 + y, 0.9)
            keypoints[:, :, JOINT[name]] = np.stack(values, -1)
        state = np.where(np.isfinite(self.turn), State.SEEN, State.ABSENT).astype(np.int8)
        return PlayerPoses(self.fps, keypoints, state)
