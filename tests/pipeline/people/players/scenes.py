"""Tracks in which who is who is known, because each row is put there by name."""

import numpy as np

from pipeline.corpus.types import Game
from pipeline.people.players.identify import NOBODY, identify
from pipeline.people.pose.geometry import bounding_boxes
from pipeline.people.pose.tracks import Tracks, write_tracks
from pipeline.sources.demo.body import figure_keypoints

NAMES = ("Ann", "Bob", "Cy", "Di", "Ed", "Flo")
SEATS = (200, 400, 600, 800, 1000, 1200)
HEAD_Y = 200


class Scene:
    """With `pixels`, everyone wears their own colour. Shoulders are 90 pixels wide."""

    def __init__(self, seconds=60, fps=2.5, pixels=False, cuts=(), seed=0):
        self.seconds, self.fps, self.pixels = seconds, fps, pixels
        self.cuts = tuple(round(time * fps) for time in cuts)
        self.rng = np.random.default_rng(seed)
        self.parts = []

    def add(self, player, track, x, start=0, end=None, size=50, y=HEAD_Y, alive=1, colour=None):
        """`x` is a place, or places passed at an even pace."""
        end = self.seconds if end is None else end
        step = np.arange(round(start * self.fps), round(end * self.fps))
        path = np.atleast_1d(x)
        along = np.interp(np.linspace(0, len(path) - 1, len(step)), range(len(path)), path)
        head = np.column_stack([along, np.full(len(step), y)])
        points = figure_keypoints(head, size)
        points += self.rng.normal(0, 0.04 * size * alive, points.shape)
        keypoints = np.concatenate([points, np.full((len(step), 17, 1), 0.9)], axis=-1)
        look = (
            np.eye(12)[player if colour is None else colour] + self.rng.random((len(step), 12)) / 10
        )
        self.parts.append(
            (step, np.full(len(step), track), keypoints, look, np.full(len(step), player))
        )
        return self

    def seat(self, *players, start=0, end=None, first_id=10):
        for player in players:
            self.add(player, first_id - player, SEATS[player], start, end)
        return self

    def build(self):
        columns = [np.concatenate(column) for column in zip(*self.parts, strict=True)]
        order = np.lexsort((self.rng.random(len(columns[0])), columns[0]))
        step, track, keypoints, look, truth = (column[order] for column in columns)
        tracks = Tracks(
            self.fps,
            round(self.seconds * self.fps),
            step.astype(np.int32),
            track.astype(np.int32),
            bounding_boxes(keypoints),
            keypoints.astype(np.float32),
            look.astype(np.float32) if self.pixels else None,
            cuts=self.cuts,
        )
        return tracks, truth

    def identify(self, players=4, anchors=()):
        """The players found and the true ones, row for row, and the doubts as one text."""
        tracks, truth = self.build()
        found = identify(tracks, game_of(players), anchors)
        named = found.player != NOBODY
        pairs = np.column_stack([tracks.step, found.player])[named]
        assert len(np.unique(pairs, axis=0)) == len(pairs)
        return found.player, truth, " ".join(doubt.text for doubt in found.doubts)

    def check(self, players=4, anchors=()):
        found, truth, doubts = self.identify(players, anchors)
        np.testing.assert_array_equal(found, truth)
        return doubts


def game_of(players, **more):
    return Game("game", NAMES[:players], **more)


def write_pose_folder(folder, tracks_by_game):
    for game, tracks in tracks_by_game.items():
        write_tracks(folder / f"{game}.parquet", tracks)
    return folder
