from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import numpy as np
import pytest

from pipeline.base.errors import InputError
from pipeline.base.video.frames import frames_at, probe, sample_frames
from pipeline.base.video.writer import write_video
from tests.pipeline.base.video.clips import (
    HEIGHT,
    WIDTH,
    counting,
    encode,
    number_of,
    numbered,
    silence,
)

EVERY_TWELFTH = list(range(0, 90, 12))
OPEN_GROUPS = {"x264-params": "open-gop=1:keyint=10:bframes=3:b-adapt=0:scenecut=0"}
KINDS = {
    "plain.mp4": {},
    "late.mp4": {"start": 7.3},
    "late.mkv": {"start": 7.3},
    "late.ts": {"start": 100},
    "plain.mov": {},
    "plain.flv": {},
    "b-frames.avi": {},
    "raw.h264": {},
    "fragments.mp4": {"movflags": "frag_keyframe+empty_moov"},
    "short-groups.mp4": {"options": {"g": "5"}},
    "open-groups.mp4": {"options": OPEN_GROUPS},
    "rolling-refresh.mp4": {"options": {"x264-params": "intra-refresh=1:keyint=25"}},
    "hevc.mp4": {"codec": "libx265", "options": {"x265-params": "log-level=none:keyint=14"}},
    "av1.mp4": {"codec": "libsvtav1", "options": {"preset": "12", "g": "16"}},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"deadline": "realtime", "g": "7"}},
    "mpeg4.avi": {"codec": "mpeg4"},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "stills.mov": {"codec": "mjpeg"},
    "plain.gif": {"codec": "gif"},
    "a: 100%d #1.mp4": {},
}


def numbers(path, fps=2.5, **options):
    return [number_of(image) for _, image in sample_frames(path, fps, **options)]


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_of_file_shows_the_same_frames(tmp_path, name):
    # As root, SVT-AV1 gives its caller's thread real-time priority, which would starve later tests.
    with ThreadPoolExecutor(1) as thread:
        path = thread.submit(counting, tmp_path / name, **KINDS[name]).result()
    assert probe(path).duration == pytest.approx(3, abs=0.08)
    assert numbers(path) == EVERY_TWELFTH
    assert numbers(path, threads=4) == EVERY_TWELFTH
    for frames in ([0, 9, 9, 19, 58, 89], [29], [41, 88]):
        found = frames_at(path, [(frame + 0.5) / 30 for frame in frames])
        assert [number_of(image) for image in found] == frames


@pytest.mark.parametrize("name", ["plain.mp4", "open-groups.mp4", "hevc.mp4"])
def test_skipping_frames_changes_no_pixel(tmp_path, name):
    noise = np.random.default_rng(0).integers(0, 255, (HEIGHT, WIDTH, 3), np.uint8)
    images = [np.roll(noise, shift, 1) for shift in range(60)]
    path = encode(tmp_path / name, images, np.arange(60) / 30, **KINDS[name])
    with av.open(str(path)) as file:
        every = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
    for step, image in sample_frames(path, 30 / 13):
        np.testing.assert_array_equal(image, every[13 * step])


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", [0, 1, 2, 3])
def test_a_rotation_tag_is_obeyed(tmp_path, turns, mirrored):
    path = counting(
        tmp_path / "turned.mp4",
        change=lambda image: np.rot90(image[:, ::-1] if mirrored else image, -turns),
        prepare=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    assert (probe(path).width, probe(path).height) == (WIDTH, HEIGHT)
    assert numbers(path) == EVERY_TWELFTH


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    path = counting(tmp_path / "wide.mp4", change=lambda image: image[:, ::2], prepare=widen)
    assert numbers(path) == EVERY_TWELFTH


def test_a_frame_stays_on_show_until_the_next(tmp_path):
    times = [0, 0.1, 0.39, 0.41, 0.5, 1.7, 2.0, 2.01]
    path = encode(tmp_path / "variable.mp4", map(numbered, range(8)), times)
    assert numbers(path)[:6] == [0, 2, 4, 4, 4, 6]


def test_a_file_trimmed_without_encoding_starts_where_it_was_cut(tmp_path):
    path = counting(tmp_path / "trimmed.mp4", start=-20 / 30)
    assert numbers(path) == list(range(20, 90, 12))


@pytest.mark.parametrize("starts", [(1, 1, 1), (50, 1, 4000), (200, 1, 1.5)])
def test_files_joined_byte_by_byte_run_on(tmp_path, starts):
    parts = [
        encode(
            tmp_path / "part.ts",
            map(numbered, range(30 * part, 30 * part + 30)),
            start + np.arange(30) / 30,
        ).read_bytes()
        for part, start in enumerate(starts)
    ]
    (path := tmp_path / "joined.ts").write_bytes(b"".join(parts))
    assert probe(path).duration == pytest.approx(3, abs=0.01)
    assert numbers(path) == EVERY_TWELFTH


def test_times_outside_the_video_give_its_ends(tmp_path):
    found = frames_at(counting(tmp_path / "plain.mp4"), [-5, 500])
    assert [number_of(image) for image in found] == [0, 89]


def test_a_large_frame_can_be_shrunk(tmp_path):
    path = counting(
        tmp_path / "large.mp4", frames=13, change=lambda image: image.repeat(3, 0).repeat(3, 1)
    )
    assert numbers(path, longest_side=WIDTH) == [0, 12]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("index-last.mp4", {}),
        ("index-first.mp4", {"movflags": "faststart"}),
        ("cut.mkv", {}),
        ("cut.avi", {"codec": "mpeg4"}),
        ("cut.gif", {"codec": "gif"}),
    ],
)
def test_a_truncated_file_is_refused(tmp_path, name, options):
    path = counting(tmp_path / name, frames=300, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=f"{name}: the file is truncated"):
        probe(path)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such video"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.write_text("Ann (00:12): Hello.\n" * 50), "not a video"),
        (silence, "only audio"),
    ],
)
def test_a_file_without_pictures_is_refused(tmp_path, make, cause):
    make(tmp_path / "game.mp4")
    with pytest.raises(InputError, match=f"game.mp4: .*{cause}"):
        probe(tmp_path / "game.mp4")


def test_written_videos_repeat_and_read_back(tmp_path):
    for name in ("a.mp4", "b.mp4"):
        write_video(tmp_path / name, map(numbered, range(10)), 2.5)
    assert (tmp_path / "a.mp4").read_bytes() == (tmp_path / "b.mp4").read_bytes()
    assert numbers(tmp_path / "a.mp4") == list(range(10))


def test_an_odd_size_is_padded_and_colours_survive(tmp_path):
    write_video(tmp_path / "odd.mp4", [np.full((33, 51, 3), (30, 200, 90), np.uint8)], 5)
    (image,) = frames_at(tmp_path / "odd.mp4", [0])
    assert image.shape == (34, 52, 3)
    np.testing.assert_allclose(image[10, 10], (30, 200, 90), atol=4)


def test_a_failed_write_leaves_nothing(tmp_path):
    def frames():
        yield from map(numbered, range(60))
        raise KeyError

    with pytest.raises(KeyError):
        write_video(tmp_path / "out.mp4", frames(), 5)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
@pytest.mark.parametrize("frame", [0, 24])
def test_a_damaged_frame_costs_only_itself(tmp_path, capsys, name, frame):
    path = counting(tmp_path / name, codec="mjpeg")
    with av.open(str(path)) as file:
        packet = bytes(list(file.demux(video=0))[frame])
    path.write_bytes(path.read_bytes().replace(packet, bytes(len(packet))))
    stand_in = {0: 1, 24: 23}
    assert numbers(path) == [stand_in[n] if n == frame else n for n in EVERY_TWELFTH]
    assert capsys.readouterr().err.count(f"1 damaged frame(s) at {frame / 30:.1f} s") == 1


@pytest.mark.parametrize(("sizes", "default"), [((1, 2), None), ((2, 1), 1)])
def test_the_default_or_else_the_largest_picture_stream_is_read(tmp_path, sizes, default):
    with av.open(str(tmp_path / "two.mkv"), "w") as file:
        streams = [file.add_stream("ffv1", 5, width=32 * n, height=32 * n) for n in sizes]
        if default:
            streams[default].disposition = av.stream.Disposition.default.value
        for stream in streams:
            file.mux(stream.encode(av.VideoFrame(stream.width, stream.height, "yuv420p")))
    assert probe(tmp_path / "two.mkv").width == 32 * sizes[1]


def test_a_frame_that_changes_shape_keeps_its_proportions(tmp_path):
    sizes = {"first.ts": (96, 160, 3), "turned.ts": (160, 96, 3), "smaller.ts": (48, 80, 3)}
    parts = [
        encode(tmp_path / name, [np.full(size, 255, np.uint8)] * 30, np.arange(30) / 30)
        for name, size in sizes.items()
    ]
    (tmp_path / "all.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    lit = [image[..., 1] > 128 for _, image in sample_frames(tmp_path / "all.ts", 1)]
    assert [(one.any(0).sum(), one.any(1).sum()) for one in lit] == [(160, 96), (58, 96), (160, 96)]
