"""The `identities` stage: one page on which to check every game."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pipeline.base.files import atomic_folder, fingerprint, write_text
from pipeline.base.pages import render_page
from pipeline.base.progress import progress_bars
from pipeline.corpus.types import Game
from pipeline.people.players.table import (
    GameSummary,
    read_player_poses,
    read_summaries,
    read_unnamed,
)
from pipeline.results.identities.draw import GROUND, colour_of
from pipeline.results.identities.sheet import contact_sheet
from pipeline.results.identities.timeline import STATE_COLOURS, timeline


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
        pictures = stack.enter_context(atomic_folder(frames)) if frames else pages
        progress = stack.enter_context(progress_bars())
        entries = [
            _draw_game(summary, players_folder, videos.get(summary.game), pages, pictures)
            for summary in progress.track(summaries, description="contact sheets")
        ]
        page = render_page(
            Path(__file__).with_name("page.html"),
            entries=entries,
            text_only=len(listed) - len(summaries),
            frames=quote(Path(os.path.relpath(frames or folder, folder)).as_posix()),
            synthetic=synthetic,
            colour_of=colour_of,
            ground=GROUND,
            states=STATE_COLOURS,
        )
        write_text(pages / "index.html", page)


def _draw_game(
    summary: GameSummary, players_folder: Path, video: Path | None, pages: Path, pictures: Path
) -> dict[str, Any]:
    # Names hold `#`, spaces and other things that a link would have to escape.
    stem = f"{re.sub(r'[^A-Za-z0-9]+', '-', summary.game)[:60]}-{fingerprint(summary.game)[:6]}"
    entry = {"summary": summary, "stem": stem, "sheet": None}
    poses = read_player_poses(players_folder, summary.game)
    if poses is None or not len(poses.state):
        return entry
    sheet = contact_sheet(summary, poses, read_unnamed(players_folder, summary.game), video)
    layout = {name: getattr(sheet, name) for name in ("times", "columns", "tile", "pitch", "zoom")}
    # Named by their moments, so that a sheet from another clone never lies over the wrong frames.
    frames_name = f"{stem}.{fingerprint(layout)[:6]}.frames.jpg"
    if sheet.frames:
        sheet.frames.save(pictures / frames_name, quality=85)
    sheet.drawing.save(pages / f"{stem}.sheet.png")
    bars = timeline(poses, summary.players)
    bars.save(pages / f"{stem}.timeline.png")
    return entry | {
        "sheet": layout,
        "frames": frames_name,
        "sheet_size": sheet.drawing.size,
        "timeline_size": bars.size,
    }
