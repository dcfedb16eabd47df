"""How many names of people who are on no roster `--pseudonyms` hides.

    python -m benchmarks.pseudonyms

In Werewolf's validation games, the players' names are to be found with the roster withheld.
The baseline hides each word that has a capital in the middle of a sentence, wherever it stands.
"""

import re
from collections import Counter

from benchmarks.common import DATA
from pipeline.corpus.read import read_corpus
from pipeline.corpus.types import Game
from pipeline.results.hidden_names import names_to_hide
from pipeline.talk.transcripts.names import Names
from pipeline.talk.transcripts.read import read_transcript

NOBODY = Names(Game("withheld", ("Speaker 1",)), [])


def main() -> None:
    corpus = read_corpus(DATA / "werewolf-youtube")
    counts: Counter[tuple[str, bool]] = Counter()
    for game in (game for game in corpus.games if game.split == "val"):
        texts = [line.text for line in read_transcript(corpus.transcripts[game.name])]
        capitalised = set(re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", "\n".join(texts)))
        for text, found in zip(texts, names_to_hide(texts, NOBODY, []), strict=True):
            for word in re.finditer(r"\w+", text):
                is_name = word[0] in game.players
                counts["all", is_name] += 1
                counts["baseline", is_name] += word[0] in capitalised
                counts["whom", is_name] += any(it.start <= word.start() < it.end for it in found)
    for way in ("whom", "baseline"):
        names, others = (f"{counts[way, it]} of {counts['all', it]}" for it in (True, False))
        print(f"{way}: hides {names} names, and {others} other words")


if __name__ == "__main__":
    main()
