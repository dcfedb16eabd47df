"""The files in devices/ of the test data, against what its README says is right.

Every video there shows the first 3 s of one film, which the Zoom recording holds undamaged.
"""

import numpy as np
import pytest

from benchmarks.single_file import tracks_for
from pipeline.base.errors import InputError
from pipeline.base.machine import Machine
from pipeline.base.video.frames import frames_at, probe, sample_frames
from pipeline.corpus.read import read_corpus
from pipeline.inputs import recording_folder
from pipeline.inputs.recording import Details
from pipeline.people.pose.settings import PoseSettings

EVERY_TENTH = list(range(0, 75, 10))  # the film's frames at 2.5 steps a second


@pytest.fixture(scope="module")
def devices(data):
    return data / "devices"


@pytest.fixture(scope="module")
def film(devices):
    return steps_of(devices / "zoom-local/video1234567890.mp4", fps=25)


def steps_of(video, fps=2.5):
    return np.array([image for _, image in sample_frames(video, fps)])


def frame_numbers(images, film):
    """The frame of the film that each image is closest to. None may be far from all."""
    images, film = (np.array(each)[:, ::4, ::4].astype(np.int16) for each in (images, film))
    differences = np.array([np.abs(film - image).mean(axis=(1, 2, 3)) for image in images])
    assert differences.min(axis=1).max() < 8  # grey levels, which another encoder can cause
    return differences.argmin(axis=1).tolist()


def poses_beside_the_camcorder(file, fps):
    return tracks_for(file, 4, PoseSettings(), Machine(workers=1), fps, file.with_name("cam.MTS"))


@pytest.mark.parametrize(
    "name", ["cam.MTS", "spatial.MOV", "two-pictures.mp4", "gopro-card/videos/monday.MP4"]
)
def test_each_step_shows_the_right_picture(devices, film, name, capsys):
    assert frame_numbers(steps_of(devices / name), film) == EVERY_TENTH
    assert not capsys.readouterr().err


def test_a_damaged_frame_is_named_and_costs_no_step(devices, film, capsys):
    assert frame_numbers(steps_of(devices / "bad-frame.mp4"), film) == EVERY_TENTH
    assert capsys.readouterr().err.count("1 damaged frame(s) at 1.3 s") == 1


def test_the_second_of_two_joined_parts_starts_when_the_first_ends(devices, film):
    video = devices / "false-start.MTS"
    assert probe(video).duration == pytest.approx(4)
    assert frame_numbers(list(frames_at(video, 1 + np.arange(8) / 2.5)), film) == EVERY_TENTH


def test_the_frames_of_a_turned_phone_keep_their_shape(devices, film):
    """After 1.5 s the file holds the middle 202 of the film's 640 columns."""
    images, middle = steps_of(devices / "turned.webm"), slice(219, 421)
    assert frame_numbers(images[:4], film) == EVERY_TENTH[:4]
    assert frame_numbers(images[4:, :, middle], film[:, :, middle]) == EVERY_TENTH[4:]
    assert not np.delete(images[4:], middle, axis=2).any()


def test_poses_in_wide_pixels_lie_on_their_people(devices):
    tracks = poses_beside_the_camcorder(devices / "stored-pixels.json", 25)
    noses = np.sort(tracks.keypoints[tracks.step == 0, 0, 0])
    np.testing.assert_allclose(noses, [180, 300, 420, 575], atol=15)  # as seen in the first frame


@pytest.mark.parametrize(
    ("name", "fps", "cause"),
    [("field-rate.json", 50, "25 a second would fit"), ("poseflow.json", 25, "PoseFlow's layout")],
)
def test_poses_that_cannot_be_used_are_refused_with_the_cause(devices, name, fps, cause):
    with pytest.raises(InputError, match=cause):
        poses_beside_the_camcorder(devices / name, fps)


def test_a_cameras_thumbnail_is_passed_over(devices, capsys):
    assert read_corpus(devices / "gopro-card").videos["monday"].name == "monday.MP4"
    assert not capsys.readouterr().err


@pytest.mark.parametrize("name", ["zoom-local", "zoom-chat"])
def test_only_the_video_of_a_zoom_folder_is_read(devices, name, monkeypatch):
    asked = []

    def note_and_skip(path, *_):
        asked.append(path.name)
        raise InputError

    monkeypatch.setattr(recording_folder, "read_recording", note_and_skip)
    recording_folder.read_folder(devices / name, Details(), [])
    assert asked == ["video1234567890.mp4"]
