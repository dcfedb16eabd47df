"""Whatever the file, the browser shows frame 45 upright at 1.5 s."""

import io
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from pipeline.results.review.playable import playable_video
from tests.pipeline.base.video.clips import HEIGHT, WIDTH, counting, number_of, numbered
from tests.pipeline.results.review.reviews import make_review

TURNED = {"change": np.rot90, "prepare": lambda stream: stream.set_display_rotation(-90)}
MIRRORED = {"change": np.fliplr, "prepare": lambda stream: stream.set_display_rotation(0, True)}
VIDEOS = {
    "plain.mp4": ({}, False),
    "plain.webm": ({"codec": "libvpx-vp9", "options": {"cpu-used": "8"}}, False),
    "turned.mp4": (TURNED, False),
    "turned.mov": (TURNED, True),
    "mirrored.mp4": (MIRRORED, True),
    "late.mp4": ({"start": 7}, True),
    "late.ts": ({"start": 7}, True),
    "plain.mkv": ({}, True),
    "old.avi": ({"codec": "mpeg4"}, True),
}


@pytest.mark.parametrize("name", VIDEOS)
def test_the_browser_shows_the_right_frame(show, tmp_path, name):
    options, is_copied = VIDEOS[name]
    page = show(make_review(video=counting(tmp_path / name, **options), offset=0.01))
    assert len(list((tmp_path / "pages").glob("*.mp4"))) == is_copied
    page.locator("#lines li >> nth=2").dispatch_event("click")
    page.wait_for_function(
        """() => { const video = document.querySelector("video");
        return video.currentTime > 1.5 && !video.seeking && video.readyState > 1; }"""
    )
    true_size = f"#stage {{ flex: none; width: {WIDTH}px; height: {HEIGHT}px }}"
    page.add_style_tag(content=f"#overlay {{ display: none }} {true_size}")
    picture = Image.open(io.BytesIO(page.locator("video").screenshot())).convert("RGB")
    # A copy that is encoded again has 25 frames a second, and so may be one behind.
    assert number_of(np.asarray(picture)[:HEIGHT, :WIDTH]) in (44, 45)


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_a_copy_keeps_its_sound_in_step(tmp_path, codec):
    """The sound starts at 4 s, the pictures at 5 s, and a beep at 6 s."""
    with av.open(str(path := tmp_path / "a.mkv"), "w") as file:
        pictures = file.add_stream(codec, 10, width=WIDTH, height=HEIGHT)
        sound = file.add_stream("pcm_s16le", 8000, layout="mono")
        for tenth in range(40, 70):
            wave = (tenth >= 60) * 9000 * np.sin(np.arange(800) * np.pi / 10)
            samples = av.AudioFrame.from_ndarray(wave[None].astype(np.int16), "s16", "mono")
            samples.sample_rate, samples.pts = 8000, tenth * 800
            samples.time_base = Fraction(1, 8000)
            file.mux(sound.encode(samples))
            if tenth >= 50:
                frame = av.VideoFrame.from_ndarray(numbered(tenth), "rgb24")
                frame.pts = tenth
                file.mux(pictures.encode(frame))
        file.mux([*pictures.encode(), *sound.encode()])

    copy = playable_video(path, tmp_path)
    with av.open(str(copy)) as file:
        assert [stream.codec_context.name for stream in file.streams] == ["h264", "aac"]
        beep = next(each.time for each in file.decode(audio=0) if each.to_ndarray().max() > 0.1)
    assert beep == pytest.approx(1, abs=0.05)
    written = copy.stat().st_mtime_ns
    assert playable_video(path, tmp_path).stat().st_mtime_ns == written
