import sys

import cv2
import numpy as np
import pytest

from benchmarks.identity_seated import named_shares
from benchmarks.pose_quality import STILLS, skeletons_per_head
from benchmarks.single_file import tracks_for
from pipeline.base.errors import InputError
from pipeline.base.machine import Machine
from pipeline.base.skeleton import JOINT, UPPER_BODY, indices
from pipeline.base.video.frames import sample_frames
from pipeline.base.video.writer import write_video
from pipeline.people.pose.builtin.landmarks import Landmarks
from pipeline.people.pose.builtin.litert import Network
from pipeline.people.pose.builtin.model_files import LANDMARKS, model_folder
from pipeline.people.pose.builtin.schedule import Schedule
from pipeline.people.pose.frame_changes import FrameChanges
from pipeline.people.pose.picture import Picture
from pipeline.people.pose.settings import PoseSettings
from pipeline.sources.demo.body import figure_keypoints
from tests.helpers import ROOT, run
from tests.pipeline.base.video.clips import encode
from tests.pipeline.people.pose.files import HEAD_Y, cartoon, cartoon_video

SEATS = (0, 450, 700, 1000, 1280)  # the edges of the four people's places, in pixels
FAST = {"preset": "ultrafast"}


@pytest.fixture
def track(models):
    def run(path, players, workers=1):
        return tracks_for(
            path, players, PoseSettings(), Machine(workers=workers, pose_models=models)
        )

    return run


@pytest.fixture
def track_frames(track, tmp_path):
    def run(frames, players):
        path = encode(tmp_path / "clip.mp4", frames, np.arange(len(frames)) / 2.5, options=FAST)
        return track(path, players)

    return run


@pytest.fixture(scope="module")
def four(data):
    return np.array([image for _, image in sample_frames(data / "video/four-people.mp4", 2.5)])


def noses(tracks):
    return tracks.keypoints[:, JOINT["nose"], :2]


def spans(tracks):
    """Each track's first and last step."""
    steps = [tracks.step[tracks.track == track] for track in np.unique(tracks.track)]
    return sorted((int(own[0]), int(own[-1])) for own in steps)


def test_joints_land_on_a_drawn_figure(track_frames):
    tracks = track_frames([cartoon({0: 150, 1: 480})] * 2, 2)
    assert spans(tracks) == [(0, 1)] * 2
    for keypoints in tracks.keypoints:
        truth = figure_keypoints(np.array([150 if keypoints[0, 0] < 320 else 480, HEAD_Y]), 40)
        errors = np.linalg.norm(keypoints[:, :2] - truth, axis=1)[indices(*UPPER_BODY)]
        assert errors.max() < 15


def test_someone_else_on_the_same_spot_is_another_track(track_frames):
    tracks = track_frames([cartoon({0: 150, 1: 480})] * 3 + [cartoon({1: 150, 0: 480})] * 3, 2)
    assert spans(tracks) == [(0, 2), (0, 2), (3, 5), (3, 5)]
    first = tracks.appearance[(tracks.step == 0) & (noses(tracks)[:, 0] < 320)]
    last = tracks.step == 5
    nearest = np.linalg.norm(tracks.appearance[last] - first, axis=1).argmin()
    assert noses(tracks)[last][nearest, 0] > 320


def test_a_bystander_does_not_hide_a_late_player(track_frames):
    tracks = track_frames([cartoon({0: 150})] * 3 + [cartoon({0: 150, 1: 480})] * 2, 1)
    assert spans(tracks) == [(0, 4), (3, 4)]


def test_a_still_person_is_carried_along_without_the_network(track_frames, monkeypatch):
    calls, take = [], Landmarks.__call__
    monkeypatch.setattr(Landmarks, "__call__", lambda *given: calls.append(1) or take(*given))
    tracks = track_frames([cartoon({0: 300 + 3 * step}) for step in range(5)], 1)
    np.testing.assert_allclose(np.diff(noses(tracks), axis=0), [(3, 0)] * 4, atol=0.7)
    assert len(calls) < 5


def test_other_light_round_people_who_stay_is_no_cut(track_frames, four):
    frames = four[:4].copy()
    frames[2:, :180] ^= 64
    frames[2:, 560:] ^= 64
    changes = FrameChanges()
    assert [changes.advance(Picture(frame)) for frame in frames] == [False, False, True, False]
    assert track_frames(frames, 4).cuts == ()


@pytest.mark.usefixtures("data", "slow_detector")
def test_real_heads_in_a_close_view_keep_their_names(tmp_path):
    shares, wrong = named_shares(tmp_path, (0, 2, 4, 6), minutes=0.5)
    assert shares.min() >= 0.98 and wrong == 0


def test_torch_is_not_loaded_while_faces_find_everyone(tmp_path, models):
    script = (
        "import sys; from benchmarks.single_file import *; "
        "machine = Machine(pose_models=sys.argv[2]); "
        "tracks = tracks_for(Path(sys.argv[1]), 1, PoseSettings(), machine); "
        "print(len(tracks.step), 'torch' in sys.modules)"
    )
    result = run(sys.executable, "-c", script, cartoon_video(tmp_path / "v.mp4"), models, cwd=ROOT)
    assert result.stdout.split() == ["3", "False"]


def test_threads_change_nothing(track, tmp_path, monkeypatch):
    video = cartoon_video(tmp_path / "v.mp4", 4)
    alone = track(video, 1)
    monkeypatch.setenv("WHOM_CACHE", str(tmp_path / "other"))
    np.testing.assert_equal(vars(track(video, 1, workers=4)), vars(alone))


def test_cutting_the_network_down_changes_no_output(models):
    image = cv2.resize(cartoon({0: 320}), (256, 256)).astype(np.float32) / 255
    whole = Network(models / LANDMARKS, None, 1)(image)
    np.testing.assert_equal(Network(models / LANDMARKS, (0, 3), 1)(image), [whole[0], whole[3]])


def test_an_altered_model_file_is_refused(tmp_path):
    (tmp_path / LANDMARKS).write_text("not the model")
    with pytest.raises(InputError, match=f"altered: {LANDMARKS}.*whom fetch-models"):
        model_folder(tmp_path)


@pytest.mark.parametrize(("movement", "most"), [(False, 21), (True, 50)])
def test_ten_minutes_of_absence_cost_few_slow_calls(movement, most):
    schedule, calls = Schedule(players=4), 0
    for step in range(1500):
        schedule.observe(step / 2.5, 3, movement)
        if schedule.wants_boxes(3, motionless=0):
            schedule.used_boxes(found=False)
            calls += 1
    assert 10 < calls <= most


def test_without_the_slow_detector_it_warns_and_later_does_better(
    track, tmp_path, slow_detector, monkeypatch, capsys
):
    video = cartoon_video(tmp_path / "v.mp4", 1)
    with monkeypatch.context() as offline:
        offline.setattr("pipeline.people.pose.builtin.model_files.detr_file", lambda folder: None)
        assert len(track(video, 2).step) == 1
        assert "could not be downloaded" in capsys.readouterr().err
    track(video, 2)
    assert "could not be downloaded" not in capsys.readouterr().err


def test_four_people_and_no_poster(track, data):
    tracks = track(data / "video/four-people.mp4", 4)
    seat = np.digitize(noses(tracks)[:, 0], SEATS)
    assert spans(tracks) == [(0, 25)] * 4
    assert sorted(seat for seat, _ in set(zip(seat, tracks.track, strict=True))) == [1, 2, 3, 4]
    assert (tracks.size, tracks.cuts) == ((1280, 720), ())


def test_an_occluder_leaves_no_ghost_and_a_cut_ends_every_track(track_frames, four):
    frames = four[:10].copy()
    frames[2:5, 200:, 450:700] = (90, 60, 40)
    frames[8:] = four[8:10, :, ::-1]
    tracks = track_frames(frames, 4)
    assert spans(tracks) == [(0, 1), *[(0, 7)] * 3, (5, 7), *[(8, 9)] * 4]
    assert tracks.cuts == (8,)


def test_4k_gives_the_same_people_in_its_own_pixels(track_frames, four):
    plain = noses(track_frames(four[:2], 4))
    large = noses(track_frames([cv2.resize(image, (3840, 2160)) for image in four[:2]], 4))
    assert len(plain) == len(large) == 8
    assert np.linalg.norm(plain[:, None] - large / 3, axis=-1).min(1).max() < 10


def test_people_seen_from_behind(track, data, tmp_path, slow_detector):
    """The first two of one-by-one.mp4 stand at the table at about 8-18 s and 25-43 s."""
    steps = sample_frames(data / "video/one-by-one.mp4", 2.5)
    write_video(tmp_path / "two.mp4", (image for step, image in steps if step < 75), 2.5)
    tracks = track(tmp_path / "two.mp4", 2)
    first, second = (tracks.track[(tracks.step >= a) & (tracks.step < a + 10)] for a in (25, 64))
    assert len(first) == len(second) == 10
    assert len(set(first)) == len(set(second)) == 1 and first[0] != second[0]
    assert not np.isin(tracks.step, [*range(14), *range(50, 56)]).any()


@pytest.mark.parametrize("name", STILLS)
def test_stills_of_real_games(data, slow_detector, name):
    on_each, on_nobody = skeletons_per_head(data / "stills" / f"{name}.png")
    assert sum(on_each) >= min(5, len(on_each))
    assert (max(on_each), on_nobody) == (1, 0)
