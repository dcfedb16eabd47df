"""Which split each game belongs to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pipeline.base.files import fingerprint
from pipeline.corpus.split.settings import SplitSettings
from pipeline.corpus.types import Game


def assign_splits(games: Sequence[Game], settings: SplitSettings) -> dict[str, str]:
    """A game's given split; else that of its recording's other games; else one drawn for it."""
    given = {
        (game.corpus, game.recording): game.split for game in games if game.recording and game.split
    }
    return {
        game.name: game.split
        or given.get((game.corpus, game.recording or ""))
        or _draw(game.recording or game.name, settings)
        for game in games
    }


def _draw(name: str, settings: SplitSettings) -> str:
    # Drawn from the name alone, so that adding a game moves no other.
    place = int(fingerprint(settings.seed, name)[:12], 16) / 16**12
    if place < settings.test:
        return "test"
    return "val" if place < settings.test + settings.val else "train"


def split_warnings(games: Sequence[Game], splits: Mapping[str, str]) -> list[str]:
    by_recording = defaultdict(set)
    for game in games:
        if game.recording:
            by_recording[game.corpus, game.recording].add(splits[game.name])
    warnings = []
    if parted := [name for (_, name), found in by_recording.items() if len(found) > 1]:
        warnings.append(
            f"the given split parts {len(parted)} recording(s), such as {parted[0]!r}, so scores "
            "may be higher than on new people. To keep each together, empty the split column."
        )
    if empty := [name for name in ("train", "test") if name not in splits.values()]:
        warnings.append(
            f"no game is in {' or '.join(empty)}. Give games.csv a split column, or add games."
        )
    return warnings
