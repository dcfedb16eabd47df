import numpy as np
import pytest

from pipeline.base.machine import load_machine
from pipeline.base.skeleton import JOINT
from pipeline.corpus.read import read_corpus
from pipeline.inputs.visual import tracks_of
from pipeline.people.pose.settings import PoseSettings
from pipeline.sources.labelled.ami import import_ami
from pipeline.sources.labelled.ami_files import Span, read_meetings
from pipeline.sources.labelled.published import open_published
from pipeline.sources.simulated.figures import FPS, Noise, face_joints, figures, yaw_errors
from pipeline.sources.simulated.room import FRAME_SIZE, LAYOUTS, draw_room
from tests.pipeline.sources.labelled.published import LETTERS, STATEMENT, ami_files, nite, unpacked

EXACT = Noise(0, 0, 0, 0, 0, 0, 0, 0, 0)


def meetings(root, addressee="B"):
    meeting = (LETTERS, [("A", "Hello .", addressee, STATEMENT)])
    gaze = '<foa starttime="0" endtime="130" role="{}" nxt_agent="{}"/>'
    labels = {
        # Against meetings.xml, these call the marketing expert B and the interface designer C.
        "focus/IS1000a.A.foa.xml": nite([gaze.format("ME", "B")]),
        "focus/IS1000a.B.foa.xml": nite([gaze.format("UI", "C")]),
        "handGesture/IS1000a.A.hand.xml": nite(
            ['<hand starttime="2" endtime="3" type="point_p_id_RH"/>']
        ),
    }
    return unpacked(root, ami_files({"IS1000a": meeting, "IS1000b": meeting}) | labels)


def test_gaze_files_say_themselves_whose_they_are(tmp_path):
    with open_published(meetings(tmp_path)) as published:
        meeting = next(read_meetings(published))
    assert meeting.gazes == (Span("PM", 0, 130, "ME"), Span("ME", 0, 130, "UI"))
    assert meeting.points == (Span("PM", 2, 3, "ID"),)


def test_poses_are_called_synthetic_and_follow_the_seed_but_no_addressee(tmp_path):
    def imported(name, addressee, seed):
        source = meetings(tmp_path / f"{name}-in", addressee)
        return read_corpus(import_ami(source, tmp_path / name, seed))

    corpora = imported("a", "B", 0), imported("b", "C", 0), imported("c", "B", 1)
    first, relabelled, reseeded = (each.poses["IS1000a"].read_bytes() for each in corpora)
    assert first == relabelled != reseeded
    assert (corpora[0].synthetic_poses, corpora[0].synthetic) == (True, False)
    assert not imported("plain", "B", None).synthetic_poses
    ((game, tracks),) = tracks_of(
        corpora[0], corpora[0].games, PoseSettings(), load_machine(), None
    )
    assert (game.name, tracks.fps, tracks.steps) == ("IS1000a", FPS, 130 * FPS)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("people", [3, 8])
def test_every_head_is_in_the_picture(layout, people):
    rng = np.random.default_rng(0)
    for room in (draw_room(people, layout, rng) for _ in range(50)):
        pixels = room.camera.project(room.heads)
        assert ((pixels > 0) & (pixels < FRAME_SIZE)).all()


@pytest.mark.parametrize("side", [-1, 1])
def test_a_figure_turns_and_points_to_its_target(side):
    rng = np.random.default_rng(0)
    room = draw_room(3, "row", rng)
    target = np.tile(room.heads + 5 * side * room.camera.axes[0], (40, 1, 1))
    across = side * figures(room, target, target, rng, EXACT)[..., 0]

    def joints(*names):
        return across[..., [JOINT[name] for name in names]]

    ears = joints("left_ear", "right_ear").mean(-1)
    assert (np.nanmean(joints("nose")[..., 0] - ears, 0) > 0).all()
    shoulders = joints("left_shoulder", "right_shoulder").max(-1)
    assert np.nanmean(joints("left_wrist", "right_wrist").max(-1) > shoulders) > 0.8


def test_head_direction_is_as_rough_as_the_built_in_back_ends():
    """Which correlates 0.73 with COCO's labels. Faces are taken to turn by 25 degrees there."""
    rng = np.random.default_rng(0)
    turn = np.radians(rng.normal(0, 25, (1, 5000)))

    def nose_offset(yaw):
        face = face_joints(yaw, np.zeros_like(yaw))
        left, right, nose = (face[name][0, :, 1] for name in ("left_eye", "right_eye", "nose"))
        return np.arctan((nose - (left + right) / 2) / np.abs(left - right))

    noisy = nose_offset(turn + yaw_errors(turn.shape, rng, Noise()))
    assert 0.68 < np.corrcoef(nose_offset(turn), noisy)[0, 1] < 0.8
