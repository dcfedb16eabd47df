"""What a push would send is judged by content. tests/stages/study/test_sharing.py pushes."""

import base64
import io
import shutil
import zipfile

import av
import numpy as np
import pytest
from PIL import Image

from stages.tools.media_content import media_in
from stages.tools.push_check import FACES, KEY, personal_files
from tests.helpers import ROOT, run

NOISE = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)


def recording(container, codec):
    with av.open(content := io.BytesIO(), "w", container) as output:
        if av.Codec(codec, "w").type == "video":
            stream = output.add_stream(codec, 25, width=64, height=48, pix_fmt="yuv420p")
            frames = [av.VideoFrame.from_ndarray(NOISE) for _ in range(10)]
        else:
            stream = output.add_stream(codec, 16_000, layout="mono", bit_rate=32_000)
            samples = np.resize(NOISE, (1, 16_000)).astype(np.int16)
            frames = [av.AudioFrame.from_ndarray(samples, "s16", "mono")]
            frames[0].sample_rate = 16_000
        for frame in (*frames, None):
            output.mux(stream.encode(frame))
    return content.getvalue()


def picture(kind):
    Image.fromarray(NOISE).save(content := io.BytesIO(), kind)
    return content.getvalue()


def page(kind):
    source = f"data:image/{kind};base64,{base64.b64encode(picture(kind)).decode()}"
    return f'<p>{"words " * 200_000}<img src="{source}">'.encode()


def zipped(member):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("member", member)
    return content.getvalue()


@pytest.mark.parametrize(
    ("container", "codec"),
    [
        *[("asf", "wmav2"), ("aiff", "pcm_s16be"), ("wav", "pcm_s16le"), ("ogg", "libopus")],
        *[("flv", "flv"), ("3gp", "mpeg4"), ("mpegts", "mpeg2video"), ("mxf", "mpeg2video")],
        *[("matroska", "mpeg4"), ("mp3", "libmp3lame"), ("adts", "aac")],
    ],
)
def test_a_recording_is_known_without_its_name(container, codec):
    content = recording(container, codec)
    assert media_in(io.BytesIO(content)) == media_in(io.BytesIO(zipped(content))) == {"recordings"}


def test_pictures_are_found_alone_and_inside_other_files():
    heic = b"\0\0\0\x18ftypheic" + bytes(50)
    for content in (*map(picture, ("jpeg", "webp", "tiff", "gif", "pdf")), page("jpeg"), heic):
        assert media_in(io.BytesIO(content)) == {"pictures"}
    assert media_in(io.BytesIO(page("png"))) == {"PNG pictures"}


def test_tables_models_and_text_hold_none():
    for path in filter(lambda path: path.is_file(), (ROOT / "tests/stored/v2").rglob("*")):
        with path.open("rb") as file:
            assert not media_in(file), path
    for content in (b"", "Ann: Hi\n".encode("utf-16") * 500, zipped("Ann: Hi")):
        assert not media_in(io.BytesIO(content))


def test_files_are_judged_as_git_and_dvc_hold_them(tmp_path):
    def git(*arguments):
        run("git", "-c", "user.name=A", "-c", "user.email=a@localhost", *arguments, cwd=tmp_path)

    git("init", "--quiet")
    (tmp_path / ".dvc").mkdir()
    for name in ("config", ".gitignore"):
        shutil.copy(ROOT / ".dvc" / name, tmp_path / ".dvc")
    (tmp_path / "docs").mkdir()
    sound = recording("aiff", "pcm_s16be")
    files = {"dvc.yaml": b"stages: {}", "docs/a.mp4": sound, "notes.txt": sound, "kept.bin": sound}
    files |= {"meeting.who.html": page("jpeg"), "code.ts": b"let a = 1"}
    for name, content in (files | {"k.csv": b"game,name,game_pseudonym,pseudonym\n"}).items():
        (tmp_path / name).write_bytes(content)
    run("dvc", "add", "kept.bin", cwd=tmp_path)
    git("add", "notes.txt")
    git("commit", "--message", "By mistake")
    for name in ("notes.txt", "kept.bin"):
        (tmp_path / name).write_text("Only words now.")
    found = personal_files(tmp_path)
    assert {(sent.command, sent.place) for sent in found if sent.holds == FACES} == {
        ("dvc push", "kept.bin"),
        *(("git push", place) for place in ("docs/", "notes.txt", "meeting.who.html")),
    }
    assert [sent.place for sent in found if sent.what == KEY] == ["k.csv"]
