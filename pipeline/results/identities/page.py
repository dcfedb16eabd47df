"""The `identities` stage: one page on which to check every game."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pipeline.base.files import atomic_folder, fingerprint, write_text
from pipeline.base.progress import progress_bars
from pipeline.corpus.types import Game
from pipeline.people.players.table import (
    GameSummary,
    read_player_poses,
    read_summaries,
    read_unnamed,
)
from pipeline.results.identities.draw import colour_of
from pipeline.results.identities.sheet import contact_sheet
from pipeline.results.identities.timeline import STATE_COLOURS, timeline


def write_identity_pages(
    games: Sequence[Game], players_folder: Path, videos: Mapping[str, Path], folder: Path
) -> None:
    """Replace `folder` with index.html, and a contact sheet and a timeline for each posed game."""
    listed = {game.name for game in games}
    summaries = [summary for summary in read_summaries(players_folder) if summary.game in listed]
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    with atomic_folder(folder) as partial, progress_bars() as progress:
        entries = [
            _draw_game(summary, players_folder, videos.get(summary.game), partial)
            for summary in progress.track(summaries, description="contact sheets")
        ]
        page = templates.get_template("page.html").render(
            entries=entries,
            text_only=len(listed) - len(summaries),
            colour_of=colour_of,
            states=STATE_COLOURS,
        )
        write_text(partial / "index.html", page)


def _draw_game(
    summary: GameSummary, players_folder: Path, video: Path | None, folder: Path
) -> dict[str, object]:
    # Names hold `#`, spaces and other things that a link would have to escape.
    stem = f"{re.sub(r'[^A-Za-z0-9]+', '-', summary.game)[:60]}-{fingerprint(summary.game)[:6]}"
    entry = {"summary": summary, "stem": stem, "sheet": None}
    poses = read_player_poses(players_folder, summary.game)
    if poses is None or not len(poses.state):
        return entry
    sheet = contact_sheet(summary, poses, read_unnamed(players_folder, summary.game), video)
    sheet.picture.save(folder / f"{stem}.sheet.jpg", quality=85, subsampling=0)
    timeline(poses, summary.players).save(folder / f"{stem}.timeline.png")
    geometry = {name: getattr(sheet, name) for name in ("times", "columns", "pitch", "zoom")}
    return entry | {"sheet": geometry | {"on_video": sheet.on_video}}
