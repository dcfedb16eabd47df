"""What the three importers share: a labelled talk, the label rules, and writing the corpus."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.base.errors import notice
from pipeline.corpus.types import SPLITS, Alias, Game, Provenance
from pipeline.corpus.write import write_aliases, write_corpus_json, write_games
from pipeline.talk.transcripts.labels import pronoun_spans
from pipeline.talk.transcripts.types import Line, Referent
from pipeline.talk.transcripts.write import write_transcript

# With two speakers the addressee is known, so such talks are for training alone.
GROUP_SIZE = 3
# The speaker of a line that people say together. It is on no roster, so the line is context only.
SEVERAL = "Several"


@dataclass(frozen=True)
class Talk:
    game: Game
    lines: tuple[Line, ...]
    aliases: tuple[Alias, ...] = ()


def addressee_label(addressed: Collection[str], speaker: str, roster: Collection[str]) -> str:
    """One player, Everyone for all the other players, and Unknown for any other set."""
    others = set(roster) - {speaker}
    listeners = set(addressed) - {speaker}
    if len(listeners) == 1 and listeners <= others:
        return min(listeners)
    return "Everyone" if len(others) > 1 and others <= listeners else "Unknown"


def referents(
    text: str, tokens: Iterable[tuple[str, str | None]], speaker: str
) -> tuple[Referent, ...]:
    """The labels of the tokens, each a word and a name or None, that are pronouns in `text`.

    Where "he" is the speaker, as in quoted speech, the label is Unknown: no model answers that.
    """
    ends = dict(pronoun_spans(text))
    return tuple(
        Referent(start, ends[start], "Unknown" if name == speaker else name)
        for start, word, name in _located(text, tokens)
        if name and ends.get(start) == start + len(word)
    )


def _located(
    text: str, tokens: Iterable[tuple[str, str | None]]
) -> Iterator[tuple[int, str, str | None]]:
    reached = 0
    for word, name in tokens:
        if (start := text.find(word, reached)) >= 0:
            reached = start + len(word)
            yield start, word, name


def write_talks(folder: Path, talks: Sequence[Talk], provenance: Provenance) -> None:
    """None of the corpora has real poses, so any that `folder` holds are marked as synthetic."""
    for talk in talks:
        write_transcript(folder / "transcripts" / f"{talk.game.name}.csv", talk.lines)
    write_games(folder / "games.csv", [talk.game for talk in talks])
    if aliases := [alias for talk in talks for alias in talk.aliases]:
        write_aliases(folder / "aliases.csv", aliases)
    write_corpus_json(folder, provenance=provenance, synthetic_poses=(folder / "poses").exists())
    splits = Counter(talk.game.split for talk in talks)
    counts = ", ".join(f"{splits[split]} {split}" for split in SPLITS)
    notice(f"{len(talks)} games ({counts}). Licence: {provenance.licence}.")
