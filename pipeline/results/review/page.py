"""Writing the page: one file that holds everything but the recording."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

import av

from pipeline.base.errors import refuse
from pipeline.base.files import write_text
from pipeline.base.video.container import open_container
from pipeline.base.video.frames import probe
from pipeline.base.video.timeline import open_video
from pipeline.results.review.app import render_app
from pipeline.results.review.content import Review, page_content
from pipeline.results.review.playable import playable_sound, playable_video


def check_page_name(path: Path) -> None:
    if path.is_dir() or path.suffix.lower() not in (".html", ".htm"):
        cause = "this is a folder" if path.is_dir() else "a browser would not open this as a page"
        raise refuse(path, cause, "Name a file that ends in .html.")


def write_review(path: Path, review: Review) -> None:
    """Where browsers cannot play the recording, a copy that they can is put beside the page."""
    content = page_content(review)
    media = _media_facts(review, path.parent)
    content["hasSound"] = _has_sound(review.video) if review.video else bool(review.sound)
    if media:
        content["end"] = max(content["end"], media["duration"])
    talk = {"review": review, "content": content, "media": media}
    write_text(path, render_app(review.game.name, review.synthetic, talk, review.who))


def _media_facts(review: Review, folder: Path) -> dict[str, Any] | None:
    """Where the page looks for its recording, and how it knows that recording from another."""
    if review.video:
        played = playable_video(review.video, folder)
        duration = probe(played).duration
    elif review.sound:
        played = playable_sound(review.sound, folder)
        with open_container(played, "recording") as container:
            duration = (container.duration or 0) / av.time_base
    else:
        return None
    return {
        "name": played.name,
        "link": _link(played, folder),
        "bytes": [each.stat().st_size for each in (review.video or review.sound[0], played)],
        "duration": duration,
    }


def _has_sound(video: Path) -> bool:
    with open_video(video) as (container, _):
        return bool(container.streams.audio)


def _link(video: Path, folder: Path) -> str:
    """Relative, so that the two can be moved or sent together."""
    target = video.parent.resolve() / video.name
    try:
        return quote(os.fsencode(Path(os.path.relpath(target, folder.resolve())).as_posix()))
    except ValueError:  # on another Windows drive
        return target.as_uri()
