"""How often a seen player is the right one: `python -m benchmarks.identity [WORD...]`.

Videos go through the built-in pose back end, whose results the store keeps. Words choose the
cases that have them in their names. Exits with 1 if a target is missed. Where players swap seats,
the same keypoints are also given as a results file of AlphaPose, with the video and without.

"named" and "found" are shares of the player-frames in which the player is truly in view: those
that are seen and right, and those for which the pose back end gave any skeleton.
Where whom names nobody until it has an anchor, it is given one, which counts as a doubt.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.common import DATA
from benchmarks.identity_scenes import FPS, NOBODY, Scene, drawn_scenes, filmed_scenes
from benchmarks.single_file import tracks_for
from pipeline.base.machine import load_machine
from pipeline.base.skeleton import GAZE, indices
from pipeline.base.video.writer import write_video
from pipeline.corpus.types import Anchor, Game
from pipeline.people.players.identify import identify
from pipeline.people.pose.settings import PoseSettings
from pipeline.people.pose.tracks import Tracks

TARGET = 0.99
HEADER = "| case | right / seen | right | named | found | doubts |\n|---|---|---|---|---|---|"
_CONTROL = "as AlphaPose's results alone"  # shows what colours add; not held to the target
# Moments at which one-by-one.mp4 shows an empty room between two people.
_TURNS_END = (21.0, 48.0, 72.5, 90.0, 121.0)


@dataclass(frozen=True)
class Score:
    right: int  # seen player-frames with the right player
    seen: int
    found: int  # player-frames for which the poses have a skeleton, named or not
    there: int | None  # player-frames in which the player is in view, where that is known
    doubts: int

    def row(self, name: str) -> str:
        shares = [(self.right, self.seen), (self.right, self.there), (self.found, self.there)]
        cells = [f"{part / whole:.1%}" if whole else "n/a" for part, whole in shares]
        return f"| {name} | {self.right} / {self.seen} | {' | '.join(cells)} | {self.doubts} |"


Scores = dict[str, Score]  # by case


def score(tracks: Tracks, players: int, truth: NDArray, there: int | None) -> Score:
    """`truth` has the Player# of each row of `tracks`, or NOBODY."""
    game = Game("game", tuple("ABCDEFGH"[:players]))
    found = identify(tracks, game, ())
    if anchored := found.withholds_names:  # it asks for an anchor on the last to appear
        row = int(np.argmax(truth == players - 1))
        time, (x, y) = tracks.step[row] / tracks.fps, tracks.keypoints[row, 0, :2].tolist()
        found = identify(tracks, game, [Anchor("game", time, players - 1, x, y)])
    seen = found.player != NOBODY
    right = int((found.player == truth)[seen].sum())
    skeletons = np.unique(np.column_stack([tracks.step, truth])[truth != NOBODY], axis=0)
    return Score(right, int(seen.sum()), len(skeletons), there, len(found.doubts) + anchored)


def truth_from_maps(tracks: Tracks, owners: NDArray, roster: Sequence[int]) -> tuple[NDArray, int]:
    """Each row belongs to whoever owns the pixel under its face. `owners` may be shrunk."""
    assert tracks.size is not None
    shape = np.array(owners.shape[:0:-1])
    faces = np.nanmean(tracks.keypoints[:, indices(*GAZE), :2], axis=1)
    x, y = np.nan_to_num(faces * shape / tracks.size).clip(0, shape - 1).astype(int).T
    player = {person: number for number, person in enumerate(roster)}
    truth = np.array([player.get(person, NOBODY) for person in owners[tracks.step, y, x].tolist()])
    return truth, sum(int((owners == person).any(axis=(1, 2)).sum()) for person in roster)


def _poses(video: Path, players: int) -> Tracks:
    return tracks_for(video, players, PoseSettings(fps=FPS), load_machine())


def _as_alphapose(tracks: Tracks, path: Path) -> Path:
    """The keypoints alone. With no IDs they are followed by nearness, so IDs keep to the seats."""
    entries = [
        {"image_id": f"{step}.jpg", "keypoints": np.nan_to_num(points).ravel().tolist()}
        for step, points in zip(tracks.step.tolist(), tracks.keypoints, strict=True)
    ]
    path.write_text(json.dumps(entries))
    return path


def _scene(scene: Scene, name: str) -> Scores:
    frames = [scene.frame_at(step / FPS) for step in range(round(scene.seconds * FPS))]
    owners, players = np.array([frame.owner for frame in frames]), len(scene.roster)
    with tempfile.TemporaryDirectory() as scratch:
        video = Path(scratch) / "scene.mp4"
        write_video(video, (frame.picture for frame in frames), FPS)
        found = {name: _poses(video, players)}
        if scene.swaps_seats:
            results = _as_alphapose(found[name], video.with_suffix(".json"))
            read = partial(tracks_for, results, players, PoseSettings(), load_machine(), FPS)
            found[f"{name}, as AlphaPose's results beside the video"] = read(video)
            found[f"{name}, {_CONTROL}"] = replace(read(), size=found[name].size)
    return {
        case: score(tracks, players, *truth_from_maps(tracks, owners, scene.roster))
        for case, tracks in found.items()
    }


def _four_people(plain: Scene, name: str) -> Scores:
    tracks = _poses(DATA / "video" / "four-people.mp4", 4)
    owners = np.array([plain.frame_at(0).owner] * tracks.steps)
    return {name: score(tracks, 4, *truth_from_maps(tracks, owners, range(4)))}


def _one_by_one(name: str) -> Scores:
    tracks = _poses(DATA / "video" / "one-by-one.mp4", 6)
    return {name: score(tracks, 6, np.searchsorted(_TURNS_END, tracks.step / tracks.fps), None)}


def _six_ids(name: str) -> Scores:
    path = DATA / "alphapose" / "coco17-tracked-6ids.json.gz"
    tracks = tracks_for(path, 4, PoseSettings(), load_machine(), 30)
    truth = np.where(tracks.track <= 4, tracks.track - 1, NOBODY)
    truth[(tracks.track == 5) & (tracks.step == 95)] = 0
    return {name: score(tracks, 4, truth, int((truth != NOBODY).sum()))}


def _cases() -> Iterator[tuple[str, Callable[[str], Scores]]]:
    filmed = filmed_scenes(DATA / "video" / "four-people.mp4")
    yield "four-people.mp4", partial(_four_people, filmed[0])
    for kind, scenes in (("four-people", filmed), ("synthetic figures", drawn_scenes())):
        for scene in scenes:
            yield f"{kind}: {scene.name}", partial(_scene, scene)
    yield "one-by-one.mp4, six names", _one_by_one
    yield "coco17-tracked-6ids", _six_ids


def main(words: Sequence[str]) -> int:
    if not DATA.is_dir():
        sys.exit("This needs the real test data: set WHOM_TEST_DATA.")
    print(HEADER)
    scores: Scores = {}
    for name, run in _cases():
        for case, result in run(name).items() if all(word in name for word in words) else ():
            print(result.row(case), flush=True)
            if not case.endswith(_CONTROL):
                scores[case] = result
    known = [result for result in scores.values() if result.there]
    total = Score(*(sum(getattr(one, field) for one in known) for field in Score.__annotations__))
    print(total.row("all with a full truth"))
    missed = [name for name, one in scores.items() if one.right < TARGET * max(one.seen, 1)]
    for name in missed:
        print(f"under {TARGET:.0%}: {name}", file=sys.stderr)
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
