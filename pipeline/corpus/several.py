"""A folder whose sub-folders, or links, are corpora: they are read as one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from pipeline.base.errors import Fault, warn
from pipeline.base.text.faults import quoted
from pipeline.corpus.roster import find_player, name_key
from pipeline.corpus.types import Alias, Corpus


def holds_corpora(root: Path) -> bool:
    """A folder with transcripts/ of its own is one corpus that has lost its games.csv."""
    if not root.is_dir() or (root / "transcripts").exists():
        return False
    return any(
        (path / "games.csv").exists() or _is_lost_folder(path) for path in _visible_entries(root)
    )


def part_folders(root: Path) -> list[Path]:
    """With those that were meant as corpora and cannot be read: none is left out in silence."""
    parts = []
    for path in _visible_entries(root):
        if (
            (path / "games.csv").exists()
            or (path / "transcripts").exists()
            or _is_lost_folder(path)
        ):
            parts.append(path)
        elif path.is_dir():
            warn(Fault(path, "this folder has no games.csv, so it is not used", "Move it out."))
    return parts


def combined(root: Path, parts: Mapping[str, Corpus], faults: list[Fault]) -> Corpus:
    """Each game keeps its own name, so that a model knows it when it meets that corpus alone."""
    parts = dict(_without_repeated_games(parts, faults))
    each = parts.values()
    by_rules = {part.rules: name for name, part in parts.items()}
    if len(by_rules) > 1:
        cause = " and ".join(f"{name} has the rules {rules!r}" for rules, name in by_rules.items())
        faults.append(Fault(root, cause, "A model has one set of rules: give each its own study."))
    return Corpus(
        root,
        games=tuple(game for part in each for game in part.games),
        transcripts={name: path for part in each for name, path in part.transcripts.items()},
        videos={name: path for part in each for name, path in part.videos.items()},
        poses={name: path for part in each for name, path in part.poses.items()},
        recordings={name: path for part in each for name, path in part.recordings.items()},
        anchors=tuple(anchor for part in each for anchor in part.anchors),
        aliases=tuple(alias for part in each for alias in _aliases_by_game(part)),
        rules=next(iter(by_rules), "whom"),
        synthetic=any(part.synthetic for part in each),
        synthetic_poses=any(part.synthetic_poses for part in each),
        parts=parts,
    )


def _visible_entries(root: Path) -> list[Path]:
    return sorted(path for path in root.iterdir() if not path.name.startswith((".", "__")))


def _is_lost_folder(path: Path) -> bool:
    return path.is_symlink() and not path.exists() and not path.suffix[1:].isalpha()


def _without_repeated_games(
    parts: Mapping[str, Corpus], faults: list[Fault]
) -> Iterator[tuple[str, Corpus]]:
    """Each part with `Game.corpus` set. One that repeats an earlier part's game is a fault."""
    holders: dict[str, str] = {}
    for name, part in parts.items():
        if repeated := [game.name for game in part.games if game.name.casefold() in holders]:
            cause = (
                f"{len(repeated)} game(s), such as {quoted(repeated[0])}, have the name of a game "
                f"in {holders[repeated[0].casefold()]}"
            )
            fix = "Rename them and their files, or take one of the two corpora out."
            faults.append(Fault(part.root / "games.csv", cause, fix))
            continue
        holders |= {game.name.casefold(): name for game in part.games}
        yield name, replace(part, games=tuple(replace(game, corpus=name) for game in part.games))


def _aliases_by_game(part: Corpus) -> Iterator[Alias]:
    """An alias for all games must not reach a namesake in another corpus."""
    own = {(alias.game, name_key(alias.alias)) for alias in part.aliases}
    for alias in part.aliases:
        if alias.game:
            yield alias
            continue
        for game in part.games:
            on_roster = find_player(alias.player, game.players) is not None
            if on_roster and (game.name, name_key(alias.alias)) not in own:
                yield replace(alias, game=game.name)
