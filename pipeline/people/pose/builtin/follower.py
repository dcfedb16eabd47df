"""Following people from step to step by their last pose, and looking for those who are missing."""

from collections import deque
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.typing import NDArray

from pipeline.people.pose.builtin.appearance import describe, difference
from pipeline.people.pose.builtin.finder import Finder
from pipeline.people.pose.builtin.landmarks import SAME_HEAD, Head, Pose
from pipeline.people.pose.builtin.picture import Picture
from pipeline.people.pose.builtin.scene import Scene
from pipeline.people.pose.builtin.schedule import Schedule

_EXTRA_PEOPLE = 4  # followed beyond the roster, so that bystanders crowd no player out
_SMALLEST = 0.3  # of the typical face; smaller people are far away or on a poster
_SMALL = 0.65  # of the typical face; a doubtful pose below this is a hand or a pattern
_SMALLEST_EXTRA = 0.65  # of the smallest player's face, once the roster has been full
_JUMP = 3.5  # face widths in a step: a brisk walk
_GROWTH = 1.6
_RECROP = 0.08  # of a crop's side: the person moved so far that the pose is taken again
_SAME_LOOKS, _OTHER_LOOKS, _OTHER_HAIR = 0.2, 0.55, 0.5  # differences in colours
_SAME_CLOTHES = 0.3
_FAINT_FOR = 1.0  # seconds after which a faint pose is taken for a ghost
_MOTIONLESS = 4.0  # seconds
_FACE_TRIES, _FACE_REST = 3, 10.0  # in so many seconds, at one spot; it may be an ornament
_MEMORY = 2.0  # seconds for which the place of a lost person is still tried


@dataclass(eq=False)
class Person:
    track: int
    pose: Pose
    appearance: NDArray[np.float32]  # at this step
    usual: NDArray[np.float32]  # over the last few
    stirred_at: float
    believed_at: float  # when the pose was last more than faint


class Follower:
    """A track ends at any doubt: fragments can be joined later, but a swap cannot be undone."""

    def __init__(self, finder: Finder, players: int, fps: float) -> None:
        self.cuts: list[int] = []
        self._finder, self._players, self._fps = finder, players, fps
        self._scene, self._schedule = Scene(), Schedule(players)
        self._ids = count(1)
        self._step = -1
        self._people: list[Person] = []
        self._lost: deque[tuple[float, Person]] = deque(maxlen=players + _EXTRA_PEOPLE)
        self._false_faces: deque[tuple[float, Head]] = deque(maxlen=64)
        self._smallest_player: float | None = None

    def advance(self, picture: Picture) -> list[Person]:
        self._step += 1
        now = self._step / self._fps
        if self._scene.advance(picture):
            self.cuts.append(self._step)
            self._people, self._smallest_player = [], None
            self._false_faces.clear()
            self._lost.clear()
            self._schedule.start_shot(now)
        self._follow(picture, now)
        self._search(picture, now)
        return self._people

    def _follow(self, picture: Picture, now: float) -> None:
        kept: list[Person] = []
        for index, person in enumerate(self._people):
            others = [other.pose.head for other in (*kept, *self._people[index + 1 :])]
            pose = self._look_again(picture, person.pose, others)
            if pose and _moved_smoothly(person.pose.head, pose.head, others):
                moved = self._moved(person, pose, describe(picture, pose), now)
                believed = now - moved.believed_at <= _FAINT_FOR
                if believed and _is_still(person, moved.appearance, self._people):
                    kept.append(moved)
                    continue
            self._lost.append((now, replace(person, pose=pose or person.pose)))
        self._people = _one_per_body(kept)

    def _moved(self, person: Person, pose: Pose, appearance: NDArray, now: float) -> Person:
        usual = np.where(np.isnan(person.usual), appearance, person.usual)
        usual += np.nan_to_num(appearance - usual) * min(0.5, 1 / self._fps)
        stirred_at = now if self._scene.stirs_at(pose) else person.stirred_at
        believed_at = person.believed_at if pose.is_faint else now
        return Person(person.track, pose, appearance, usual, stirred_at, believed_at)

    def _look_again(self, picture: Picture, last: Pose, others: list[Head]) -> Pose | None:
        crop = last.next_crop
        pose = self._finder.landmarks(picture, crop, others, last.head)
        shift = np.abs(np.subtract(pose.next_crop[:3], crop[:3])).max() / crop.side
        if shift > _RECROP or not pose.is_person:
            again = self._finder.landmarks(picture, pose.next_crop, others, last.head)
            pose = max(pose, again, key=lambda pose: (pose.is_person, pose.quality))
        taken = any(pose.head.distance(other) < SAME_HEAD for other in others)
        shown = picture.holds(pose.keypoints[:, :2]).sum() >= 4
        return pose if pose.is_person and shown and not taken else None

    def _search(self, picture: Picture, now: float) -> None:
        schedule = self._schedule
        schedule.observe(now, len(self._people), self._scene.stirs_beside(self._poses()))
        if schedule.wants_faces():
            self._add_by_faces(picture, now)
        self._add_the_lost(picture, now)
        before = len(self._people)
        motionless = sum(now - person.stirred_at > _MOTIONLESS for person in self._people)
        if schedule.wants_boxes(before, motionless):
            poses = self._finder.from_boxes(picture, self._poses(), self._least_size())
            for pose in sorted(poses, key=lambda pose: -pose.head.size):
                self._add(picture, pose, now)
            if len(self._people) > before:  # they may have drawn the model away from a face
                self._false_faces.clear()
                self._add_by_faces(picture, now)
            schedule.used_boxes(found=len(self._people) > before)

    def _add_by_faces(self, picture: Picture, now: float) -> None:
        faces = [face for face in self._finder.faces(picture) if self._is_new(face)]
        for face in sorted(faces, key=lambda face: -face.size):
            tries = sum(
                now - when < _FACE_REST and face.distance(false) < 0.3
                for when, false in self._false_faces
            )
            if tries < _FACE_TRIES and face.size >= self._least_size() and self._is_new(face):
                others = self._heads() + [other for other in faces if other.distance(face) > 1]
                pose = self._finder.from_face(picture, face, others, self._is_short())
                if not (pose and self._add(picture, pose, now)):
                    self._false_faces.append((now, face))

    def _add_the_lost(self, picture: Picture, now: float) -> None:
        """People seen from behind have no face to be found by."""
        for when, last in list(self._lost):
            if now - when <= _MEMORY and self._is_new(last.pose.head):
                pose = self._look_again(picture, last.pose, self._heads())
                if not (pose and _is_back(last, pose, picture) and self._add(picture, pose, now)):
                    continue
            self._lost.remove((when, last))

    def _add(self, picture: Picture, pose: Pose, now: float) -> bool:
        if pose.head.size < self._least_size() or not self._is_new(pose.head):
            return False
        if pose.head.size < _SMALL * self._typical_size() and not pose.is_clear:
            return False
        appearance = describe(picture, pose)
        person = Person(next(self._ids), pose, appearance, appearance, now, now)
        self._people = _one_per_body([*self._people, person])
        if len(self._people) > self._players + _EXTRA_PEOPLE:
            self._people.remove(min(self._people, key=lambda person: person.pose.head.size))
        return person in self._people

    def _least_size(self) -> float:
        if len(sizes := self._player_sizes()) == self._players:
            self._smallest_player = min(sizes[-1], self._smallest_player or np.inf)
        return max(_SMALLEST_EXTRA * (self._smallest_player or 0), _SMALLEST * self._typical_size())

    def _typical_size(self) -> float:
        return float(np.median(self._player_sizes() or [0]))

    def _player_sizes(self) -> list[float]:
        """The largest faces, as many as the roster has."""
        return sorted((head.size for head in self._heads()), reverse=True)[: self._players]

    def _is_short(self) -> bool:
        return len(self._people) < self._players or bool(self._lost)

    def _is_new(self, head: Head) -> bool:
        return all(head.distance(known) >= SAME_HEAD for known in self._heads())

    def _poses(self) -> list[Pose]:
        return [person.pose for person in self._people]

    def _heads(self) -> list[Head]:
        return [person.pose.head for person in self._people]


def _is_back(lost: Person, pose: Pose, picture: Picture) -> bool:
    """With no detector's word, a pose must be clear, or fair and in the same clothes."""
    if pose.is_clear or pose.is_faint:
        return pose.is_clear
    return difference(lost.usual, describe(picture, pose), "chest", "torso") < _SAME_CLOTHES


def _one_per_body(people: list[Person]) -> list[Person]:
    kept: list[Person] = []
    for person in sorted(people, key=lambda person: -person.pose.quality):
        if not any(person.pose.is_same_body(other.pose) for other in kept):
            kept.append(person)
    return sorted(kept, key=lambda person: person.track)


def _moved_smoothly(before: Head, now: Head, others: list[Head]) -> bool:
    moved = before.distance(now)
    nearest_other = min((now.distance(other) for other in others), default=np.inf)
    return (
        moved < min(_JUMP, nearest_other / 1.5) and 1 / _GROWTH < now.size / before.size < _GROWTH
    )


def _is_still(person: Person, appearance: NDArray, everyone: list[Person]) -> bool:
    """Cards and hands change a chest, but seldom the hair too, or into a neighbour's colours."""
    change = difference(person.usual, appearance)
    if change < _SAME_LOOKS:
        return True
    if change > _OTHER_LOOKS or difference(person.usual, appearance, "hair") > _OTHER_HAIR:
        return False
    return not any(difference(other.usual, appearance) < change for other in everyone)
