"""Writing the page: one file that holds everything but the video."""

import os
from pathlib import Path
from urllib.parse import quote

from pipeline.base.errors import refuse
from pipeline.base.files import write_text
from pipeline.base.video.frames import probe
from pipeline.base.video.timeline import open_video
from pipeline.results.review.app import render_app
from pipeline.results.review.content import Review, page_content
from pipeline.results.review.playable import playable_video


def check_page_name(path: Path) -> None:
    if path.is_dir() or path.suffix.lower() not in (".html", ".htm"):
        cause = "this is a folder" if path.is_dir() else "a browser would not open this as a page"
        raise refuse(path, cause, "Name a file that ends in .html.")


def write_review(path: Path, review: Review) -> None:
    """Where browsers cannot play the video, a copy that they can is put beside the page."""
    content = page_content(review)
    content["hasSound"] = bool(review.video and _has_sound(review.video))
    media = review.video and _video_facts(review.video, path.parent)
    talk = {"review": review, "content": content, "media": media}
    write_text(path, render_app(review.game.name, review.synthetic, talk, review.who))


def _video_facts(video: Path, folder: Path) -> dict[str, object]:
    """Where the page looks for its video, and how it knows that video from another."""
    played = playable_video(video, folder)
    return {
        "name": played.name,
        "link": _link(played, folder),
        "bytes": [each.stat().st_size for each in (video, played)],
        "duration": probe(played).duration,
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
