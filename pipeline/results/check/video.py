"""Whether a game's lines and anchors fit its video."""

from collections.abc import Sequence

from pipeline.base.errors import Fault, warn
from pipeline.corpus.types import Corpus, Game
from pipeline.talk.transcripts.types import Line


def check_video(corpus: Corpus, game: Game, lines: Sequence[Line], faults: list[Fault]) -> int:
    """Opens the video without decoding it, and returns how many lines start outside it."""
    # FFmpeg is slow to load, and a text-only corpus has no use for it.
    from pipeline.base.video.frames import probe

    path = corpus.videos[game.name]
    video = probe(path)
    size = f"{path.name} ({video.width}×{video.height}, {video.duration:.1f} s)"
    outside = [line for line in lines if not 0 <= line.start + game.offset <= video.duration]
    if outside:
        cause = f"{len(outside)} line(s) start outside {size} and get no pose, first here"
        fix = "If the two clocks differ, set `offset` in games.csv."
        warn(Fault(corpus.transcripts[game.name], cause, fix, outside[0].number))
    if (game.reference_time or 0) > video.duration:
        cause = f"the `reference_time` of {game.name} is past the end of {size}"
        warn(Fault(corpus.part_of(game).root / "games.csv", cause, "Give seconds into the video."))
    faults.extend(
        Fault(
            corpus.part_of(game).root / "anchors.csv",
            f"the anchor of {game.players[anchor.player]} at {anchor.time:g} s, "
            f"({anchor.x:g}, {anchor.y:g}), is outside {size}",
            "Give seconds into the video, and pixels of the upright frame.",
        )
        for anchor in corpus.anchors
        if anchor.game == game.name
        and (anchor.time > video.duration or anchor.x > video.width or anchor.y > video.height)
    )
    return len(outside)
