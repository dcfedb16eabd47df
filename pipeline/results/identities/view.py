"""The review page's view of who is who: for a study's games, or for one recording."""

import base64
import io
import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from PIL import Image

from pipeline.base.files import atomic_folder, fingerprint, write_text
from pipeline.base.progress import progress_bars
from pipeline.base.video.frames import probe
from pipeline.corpus.types import Game
from pipeline.people.players.poses import PlayerPoses
from pipeline.people.players.table import (
    GameSummary,
    Unnamed,
    read_player_poses,
    read_summaries,
    read_unnamed,
)
from pipeline.results.identities.draw import GROUND, colour_of
from pipeline.results.identities.sheet import contact_sheet
from pipeline.results.identities.timeline import STATE_COLOURS, timeline
from pipeline.results.review.app import render_app

if TYPE_CHECKING:
    from pipeline.people.players.run import Players

_JPEG_QUALITY = 85
# Keeps a picture, if there is one, under a file name, and returns the page's link to it.
_Keep = Callable[[Image.Image | None, str], str]


def write_identity_pages(
    games: Sequence[Game],
    players_folder: Path,
    videos: Mapping[str, Path],
    folder: Path,
    *,
    frames: Path | None = None,
    synthetic: bool = False,
) -> None:
    """Replace `folder` with index.html, and a contact sheet and a timeline for each posed game.

    Given `frames`, the videos' frames replace that folder, and `folder` holds no face. The page
    shows them under its sheets wherever they exist.
    """
    listed = {game.name for game in games}
    summaries = [summary for summary in read_summaries(players_folder) if summary.game in listed]
    with ExitStack() as stack:
        pages = stack.enter_context(atomic_folder(folder))
        keep_drawing = keep_frames = partial(_as_file, pages, Path())
        if frames:
            pictures = stack.enter_context(atomic_folder(frames))
            keep_frames = partial(_as_file, pictures, Path(os.path.relpath(frames, folder)))
        progress = stack.enter_context(progress_bars())
        entries = []
        for summary in progress.track(summaries, description="contact sheets"):
            game = summary.game
            poses = read_player_poses(players_folder, game)
            unnamed = read_unnamed(players_folder, game)
            entries.append(
                _entry(summary, poses, unnamed, videos.get(game), keep_drawing, keep_frames)
            )
        who = _view(entries, is_study=True, text_only=len(listed) - len(summaries))
        write_text(pages / "index.html", render_app("Who is who", synthetic, who=who))


def recording_view(players: "Players", video: Path | None) -> dict[str, Any]:
    """It holds the drawings and no face. The page takes the frames from the video itself."""
    unnamed = players.unnamed
    if video:
        facts = probe(video)
        unnamed = replace(unnamed, size=(facts.width, facts.height))
    entry = _entry(players.summary, players.poses, unnamed, None, _inline, _inline)
    return _view([entry], is_study=False)


def _view(entries: list[dict[str, Any]], is_study: bool, text_only: int = 0) -> dict[str, Any]:
    colours = {"colour_of": colour_of, "ground": GROUND, "states": STATE_COLOURS}
    return {"entries": entries, "is_study": is_study, "text_only": text_only, **colours}


def _entry(
    summary: GameSummary,
    poses: PlayerPoses | None,
    unnamed: Unnamed,
    video: Path | None,
    keep_drawing: _Keep,
    keep_frames: _Keep,
) -> dict[str, Any]:
    # Names hold `#`, spaces and other things that a link would have to escape.
    stem = f"{re.sub(r'[^A-Za-z0-9]+', '-', summary.game)[:60]}-{fingerprint(summary.game)[:6]}"
    entry = {"summary": summary, "stem": stem, "sheet": None}
    if poses is None or not len(poses.state):
        return entry
    sheet = contact_sheet(summary, poses, unnamed, video)
    layout = {name: getattr(sheet, name) for name in ("times", "columns", "tile", "pitch", "zoom")}
    bars = timeline(poses, summary.players)
    bodiless = [name for name, seen in zip(summary.players, summary.seen, strict=True) if not seen]
    return entry | {
        "sheet": layout | {"bodiless": bodiless, "unnamed": sheet.unnamed if bodiless else []},
        # Named by their moments, so that a sheet from another clone never lies over other frames.
        "frames": keep_frames(sheet.frames, f"{stem}.{fingerprint(layout)[:6]}.frames.jpg"),
        "drawing": keep_drawing(sheet.drawing, f"{stem}.sheet.png"),
        "sheet_size": sheet.drawing.size,
        "timeline": keep_drawing(bars, f"{stem}.timeline.png"),
        "timeline_size": bars.size,
    }


def _as_file(folder: Path, linked_folder: Path, picture: Image.Image | None, name: str) -> str:
    """The link stands even without the picture, which another clone may have."""
    if picture:
        picture.save(folder / name, quality=_JPEG_QUALITY)
    return quote((linked_folder / name).as_posix())


def _inline(picture: Image.Image | None, name: str) -> str:
    content = io.BytesIO()
    if picture:
        picture.save(content, "png")
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"
