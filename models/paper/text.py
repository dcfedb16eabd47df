"""The paper's text: players are the ordinary words `[Player0]`, `[Player1]` and so on."""

from collections.abc import Sequence

from models.core.text import Slot, Template, Templater
from pipeline.talk.transcripts.types import PLAYER_TAG, player_tag


class NumberTemplater(Templater):
    separates_lines = True

    def tokenise(self, text: str, players: int) -> Template:
        """Tokenise once per number, in place, since a tag's tokens can depend on its neighbours."""
        named = [int(number) for number in PLAYER_TAG.findall(text)]
        texts = [PLAYER_TAG.sub(player_tag(n), text) for n in range(players if named else 1)]
        encoded = self.plain_tokens(texts, return_offsets_mapping=True)
        runs = [
            _runs(*variant)
            for variant in zip(texts, encoded["input_ids"], encoded["offset_mapping"], strict=True)
        ]
        template: Template = list(runs[0][0])
        for place, player in enumerate(named):
            spellings = tuple(tuple(variant[2 * place + 1]) for variant in runs)
            template += [Slot(player, spellings), *runs[0][2 * place + 2]]
        return template


def _runs(text: str, tokens: list[int], offsets: list[tuple[int, int]]) -> list[list[int]]:
    """Tokens in turn outside and inside a tag's brackets."""
    insides = [(tag.start() + 1, tag.end() - 1) for tag in PLAYER_TAG.finditer(text)]
    runs: list[list[int]] = [[] for _ in range(2 * len(insides) + 1)]
    for token, (start, end) in zip(tokens, offsets, strict=True):
        runs[sum((end > first) + (start >= last) for first, last in insides)].append(token)
    return runs


def spell(template: Template, numbers: Sequence[int]) -> list[int]:
    """The tokens when each player p is called `numbers[p]`."""
    tokens: list[int] = []
    for piece in template:
        if isinstance(piece, Slot):
            tokens += piece.spellings[numbers[piece.player]]
        else:
            tokens.append(piece)
    return tokens
