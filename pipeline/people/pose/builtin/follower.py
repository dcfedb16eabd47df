"""Following people from step to step by their last pose, and looking for those who are missing."""

from collections import deque
from dataclasses import dataclass, replace
from itertools import count, product

import numpy as np
from numpy.typing import NDArray

from pipeline.people.pose.appearance import colour_difference, colour_histograms
from pipeline.people.pose.builtin.carrying import Carrier
from pipeline.people.pose.builtin.finder import Finder
from pipeline.people.pose.builtin.landmarks import Pose, is_same_head
from pipeline.people.pose.builtin.schedule import Schedule
from pipeline.people.pose.frame_changes import FrameChanges
from pipeline.people.pose.geometry import Head
from pipeline.people.pose.picture import Picture

_EXTRA_PEOPLE = 4  # followed beyond the roster, so that bystanders crowd no player out

# Sizes, as shares of the players' median face width.
_MIN_SIZE = 0.3  # smaller people are far away or on a poster
_MIN_SIZE_IF_UNCLEAR = 0.65  # a smaller pose that is unclear is a hand or a pattern
_MIN_EXTRA_SIZE = 0.65  # of the smallest player's face, once the roster has been full

# From one step to the next. Beyond these, the model has jumped to someone else.
_MAX_MOVE = 3.5  # face widths: a brisk walk
_MAX_GROWTH = 1.6  # ratio of face widths
_NEIGHBOUR_MARGIN = 1.5  # times as far from any other head as from one's own last
_RECROP_MOVE = 0.08  # of a crop's side, after which the pose is taken again, centred
_SAME_PLACE = 0.6  # face widths, within which someone shows that there was no cut
_MIN_JOINTS_IN_FRAME = 4

# Values of `colour_difference`.
_SAME_COLOURS = 0.2  # below it, no more checks are needed
_OTHER_COLOURS = 0.55  # above it, this is someone else
_OTHER_HAIR = 0.5  # the same, for the hair alone
_SAME_CLOTHES = 0.3  # for taking back a lost person whose pose is unclear

# Seconds.
_MAX_CARRIED = 1.9  # for which a pose may go without the network
_MAX_FAINT = 1.0  # a pose that stays faint for longer is the furniture
_MOTIONLESS = 4.0  # after this long without movement, a person may be a poster
_LOST_MEMORY = 2.0  # for which the place of a lost person is still tried

# A face that gives no pose may be an ornament, so its spot is tried only so often.
_FALSE_FACE_TRIES = 3
_FALSE_FACE_SECONDS = 10.0
_FALSE_FACE_RADIUS = 0.3  # face widths


@dataclass(eq=False)
class Person:
    track: int
    pose: Pose
    carrier: Carrier  # of the last pose that the network gave
    appearance: NDArray[np.float32]  # at this step
    recent_appearance: NDArray[np.float32]  # averaged over about the last second
    moved_at: float  # when their part of the picture last changed
    confirmed_at: float  # when the pose was last more than faint


class Follower:
    """A track ends at any doubt: fragments can be joined later, but a swap cannot be undone."""

    def __init__(self, finder: Finder, players: int, fps: float) -> None:
        self.cuts: list[int] = []
        self._finder, self._players, self._fps = finder, players, fps
        self._changes, self._schedule = FrameChanges(), Schedule(players)
        self._ids = count(1)
        self._step = -1
        self._people: list[Person] = []
        self._lost: deque[tuple[float, Person]] = deque(maxlen=players + _EXTRA_PEOPLE)
        self._false_faces: deque[tuple[float, Head]] = deque(maxlen=64)
        self._smallest_player: float | None = None

    def advance(self, picture: Picture) -> list[Person]:
        self._step += 1
        now = self._step / self._fps
        changed, before = self._changes.advance(picture), self._people
        self._follow(picture, now)
        # Other light on a wall, or a new slide, changes much of the picture too.
        if changed and not _most_stayed(before, self._people):
            self.cuts.append(self._step)
            self._people, self._smallest_player = [], None
            self._false_faces.clear()
            self._lost.clear()
            self._schedule.start_shot(now)
        self._search(picture, now)
        return self._people

    def _follow(self, picture: Picture, now: float) -> None:
        kept: list[Person] = []
        for index, person in enumerate(self._people):
            others = [other.pose.head for other in (*kept, *self._people[index + 1 :])]
            is_recent = now - person.carrier.time <= _MAX_CARRIED
            carried = person.carrier.carried_to(picture) if is_recent else None
            pose = carried or self._pose_near(picture, person.pose, others)
            if pose and _moved_smoothly(person.pose.head, pose.head, others):
                moved = self._updated(person, pose, _colours(picture, pose), now)
                moved.carrier = person.carrier if carried else Carrier(pose, picture, now)
                confirmed = now - moved.confirmed_at <= _MAX_FAINT
                if confirmed and _is_same_person(person, moved.appearance, self._people):
                    kept.append(moved)
                    continue
            self._lost.append((now, replace(person, pose=pose or person.pose)))
        self._people = _one_per_body(kept)

    def _updated(self, person: Person, pose: Pose, appearance: NDArray, now: float) -> Person:
        recent = np.where(np.isnan(person.recent_appearance), appearance, person.recent_appearance)
        recent += np.nan_to_num(appearance - recent) * min(0.5, 1 / self._fps)
        moved_at = now if self._changes.moves_inside(pose.area) else person.moved_at
        confirmed_at = person.confirmed_at if pose.is_faint else now
        return Person(
            person.track, pose, person.carrier, appearance, recent, moved_at, confirmed_at
        )

    def _pose_near(self, picture: Picture, last: Pose, others: list[Head]) -> Pose | None:
        crop = last.next_crop
        pose = self._finder.landmarks(picture, crop, others, last.head)
        shift = np.abs(np.subtract(pose.next_crop[:3], crop[:3])).max() / crop.side
        if shift > _RECROP_MOVE or not pose.is_person:
            again = self._finder.landmarks(picture, pose.next_crop, others, last.head)
            pose = max(pose, again, key=lambda pose: (pose.is_person, pose.quality))
        taken = any(is_same_head(pose.head, other) for other in others)
        shown = picture.contains(pose.keypoints[:, :2]).sum() >= _MIN_JOINTS_IN_FRAME
        return pose if pose.is_person and shown and not taken else None

    def _search(self, picture: Picture, now: float) -> None:
        schedule = self._schedule
        movement = self._changes.moves_outside(pose.area for pose in self._poses())
        schedule.observe(now, len(self._people), movement)
        if schedule.wants_faces():
            self._add_by_faces(picture, now)
        self._add_lost_people(picture, now)
        before = len(self._people)
        motionless = sum(now - person.moved_at > _MOTIONLESS for person in self._people)
        if schedule.wants_boxes(before, motionless):
            poses = self._finder.from_boxes(picture, self._poses(), self._min_face_width())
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
                now - when < _FALSE_FACE_SECONDS and face.distance(false) < _FALSE_FACE_RADIUS
                for when, false in self._false_faces
            )
            if (
                tries < _FALSE_FACE_TRIES
                and face.size >= self._min_face_width()
                and self._is_new(face)
            ):
                others = self._heads() + [other for other in faces if other.distance(face) > 1]
                pose = self._finder.from_face(picture, face, others, self._is_anyone_missing())
                if not (pose and self._add(picture, pose, now)):
                    self._false_faces.append((now, face))

    def _add_lost_people(self, picture: Picture, now: float) -> None:
        """People seen from behind have no face to be found by."""
        for when, last in list(self._lost):
            if now - when <= _LOST_MEMORY and self._is_new(last.pose.head):
                pose = self._pose_near(picture, last.pose, self._heads())
                if not (
                    pose and _is_lost_person(last, pose, picture) and self._add(picture, pose, now)
                ):
                    continue
            self._lost.remove((when, last))

    def _add(self, picture: Picture, pose: Pose, now: float) -> bool:
        if pose.head.size < self._min_face_width() or not self._is_new(pose.head):
            return False
        if pose.head.size < _MIN_SIZE_IF_UNCLEAR * self._median_face_width() and not pose.is_clear:
            return False
        appearance, carrier = _colours(picture, pose), Carrier(pose, picture, now)
        person = Person(next(self._ids), pose, carrier, appearance, appearance, now, now)
        self._people = _one_per_body([*self._people, person])
        if len(self._people) > self._players + _EXTRA_PEOPLE:
            self._people.remove(min(self._people, key=lambda person: person.pose.head.size))
        return person in self._people

    def _min_face_width(self) -> float:
        if len(sizes := self._player_face_widths()) == self._players:
            self._smallest_player = min(sizes[-1], self._smallest_player or np.inf)
        return max(
            _MIN_EXTRA_SIZE * (self._smallest_player or 0),
            _MIN_SIZE * self._median_face_width(),
        )

    def _median_face_width(self) -> float:
        return float(np.median(self._player_face_widths() or [0]))

    def _player_face_widths(self) -> list[float]:
        """The largest faces, as many as the roster has."""
        return sorted((head.size for head in self._heads()), reverse=True)[: self._players]

    def _is_anyone_missing(self) -> bool:
        return len(self._people) < self._players or bool(self._lost)

    def _is_new(self, head: Head) -> bool:
        return not any(is_same_head(head, known) for known in self._heads())

    def _poses(self) -> list[Pose]:
        return [person.pose for person in self._people]

    def _heads(self) -> list[Head]:
        return [person.pose.head for person in self._people]


def _colours(picture: Picture, pose: Pose) -> NDArray[np.float32]:
    return colour_histograms(picture, pose.keypoints[:, :2], pose.head.size)


def _is_lost_person(lost: Person, pose: Pose, picture: Picture) -> bool:
    """No detector saw this person, so the pose must be clear, or fair and in the same clothes."""
    if pose.is_clear or pose.is_faint:
        return pose.is_clear
    return (
        colour_difference(lost.recent_appearance, _colours(picture, pose), "chest", "torso")
        < _SAME_CLOTHES
    )


def _most_stayed(before: list[Person], now: list[Person]) -> bool:
    stayed = sum(
        one.track == other.track
        and one.pose.head.distance(other.pose.head) < _SAME_PLACE
        and colour_difference(one.recent_appearance, other.appearance) < _SAME_CLOTHES
        for one, other in product(before, now)
    )
    return stayed >= max(1, len(before) / 2)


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
        moved < min(_MAX_MOVE, nearest_other / _NEIGHBOUR_MARGIN)
        and 1 / _MAX_GROWTH < now.size / before.size < _MAX_GROWTH
    )


def _is_same_person(person: Person, appearance: NDArray, everyone: list[Person]) -> bool:
    """Cards and hands change a chest, but seldom the hair too, or into a neighbour's colours."""
    change = colour_difference(person.recent_appearance, appearance)
    if change < _SAME_COLOURS:
        return True
    if (
        change > _OTHER_COLOURS
        or colour_difference(person.recent_appearance, appearance, "hair") > _OTHER_HAIR
    ):
        return False
    return not any(
        colour_difference(other.recent_appearance, appearance) < change for other in everyone
    )
