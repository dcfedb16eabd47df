"""Every channel and track is heard, on the clock of the pictures."""

from fractions import Fraction

import av
import numpy as np
import pytest

from pipeline.results.review.playable import playable_sound, playable_video
from pipeline.talk.speech.sound import RATE, open_sound
from tests.pipeline.talk.speech.sounds import write_wav


def beep(second, seconds=4):
    """A tone during one second."""
    times = np.arange(seconds * RATE) / RATE
    return np.float32(0.3 * np.sin(2 * np.pi * 440 * times) * (times // 1 == second))


def encoded(path, tracks, codec, start=0, pictures=False):
    with av.open(str(path), "w") as file:
        streams = [file.add_stream(codec, RATE, layout="mono") for _ in tracks]
        if pictures:
            video = file.add_stream("libx264", 25, width=32, height=32)
            for number in range(len(tracks[0]) * 25 // RATE):
                frame = av.VideoFrame(32, 32, "yuv420p")
                frame.pts = start * 25 + number
                file.mux(video.encode(frame))
            file.mux(video.encode())
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
            frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), start * RATE
            file.mux([*stream.encode(frame), *stream.encode()])
    return path


def loud_seconds(path):
    with open_sound(path) as sound:
        seconds = range(round(sound.duration))
        return [one for one in seconds if sound.between(one + 0.3, one + 0.7).std() > 0.05]


def test_any_rate_is_brought_to_one_clock(tmp_path):
    samples = np.zeros(3 * 44_100)
    samples[2 * 44_100 :] = 0.5
    with open_sound(write_wav(tmp_path / "a.wav", samples, 44_100)) as sound:
        assert sound.duration == pytest.approx(3, abs=0.01)
        assert sound.between(1.8, 1.9).max() == 0
        np.testing.assert_allclose(sound.between(2.1, 2.2), 0.5, atol=0.01)


@pytest.mark.parametrize("channels", [4, 6, 8, 10])
def test_no_channel_is_dropped(tmp_path, channels):
    samples = [beep(channel, channels) for channel in range(channels)]
    assert loud_seconds(write_wav(tmp_path / "a.wav", samples)) == list(range(channels))


def test_an_inverted_channel_does_not_cancel_the_other(tmp_path):
    with open_sound(write_wav(tmp_path / "a.wav", [beep(1), -beep(1)])) as sound:
        np.testing.assert_allclose(sound.between(0, 4), beep(1), atol=0.001)


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
def test_every_track_is_heard(tmp_path, name):
    assert loud_seconds(encoded(tmp_path / name, [beep(0), beep(2)], "aac")) == [0, 2]


@pytest.mark.parametrize(
    ("name", "codec", "starts"),
    [
        ("a.mp3", "mp3", (0, 0)),
        ("a.ogg", "libopus", (0, 0)),
        ("a.ts", "aac", (5, 5)),
        ("a.ts", "aac", (5, 900)),
    ],
)
def test_joined_files_run_on(tmp_path, capsys, name, codec, starts):
    path = tmp_path / name
    parts = [encoded(path, [beep(1)], codec, one, name == "a.ts").read_bytes() for one in starts]
    path.write_bytes(b"".join(parts))
    assert loud_seconds(path) == [1, 5]
    assert "warning" not in capsys.readouterr().err


def test_the_review_page_plays_all_the_sound(tmp_path):
    files = [write_wav(tmp_path / f"{second}.wav", beep(second)) for second in (0, 2)]
    assert playable_sound(files[:1], tmp_path) == files[0]
    video = encoded(tmp_path / "a.mp4", [beep(0), beep(2)], "aac", pictures=True)
    for copy in (playable_sound(files, tmp_path), playable_video(video, tmp_path)):
        with av.open(str(copy)) as file:
            assert [stream.channels for stream in file.streams.audio] == [1]
        assert loud_seconds(copy) == [0, 2]


def test_damaged_sound_leaves_the_rest_in_its_place(tmp_path, capsys):
    path = encoded(tmp_path / "a.m4a", [beep(0) + beep(1) + beep(3)], "aac")
    with av.open(str(path)) as file:
        lost = [bytes(packet) for packet in file.demux() if packet.size][17:32]
    path.write_bytes(path.read_bytes().replace(b"".join(lost), b"\xff" * sum(map(len, lost))))
    assert loud_seconds(path) == [0, 3]
    assert "15 damaged frame(s)" in capsys.readouterr().err


@pytest.mark.parametrize(
    "name", ["inverted-stereo.flac", "joined.mp3", "one-bad-frame.mp3", "six-microphones.wav"]
)
def test_reported_files_are_heard_to_their_end(data, name):
    with open_sound(data / "reported" / f"sound-{name}") as sound:
        assert sound.duration == pytest.approx(12.5, abs=0.1)
        assert min(sound.between(2, 4).std(), sound.between(9, 11).std()) > 0.003


def test_a_track_without_a_decoder_is_passed_over(data, capsys):
    with open_sound(data / "devices/spatial.MOV") as sound:
        assert sound.duration == pytest.approx(3, abs=0.05)
    assert "warning" not in capsys.readouterr().err
