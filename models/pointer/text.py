"""Text in which each player has a one-token first name that the language model can predict."""

from collections.abc import Sequence

import numpy as np

from models.core.language import Tokenizer
from models.core.text import Slot, Template, Templater
from pipeline.base.errors import refuse
from pipeline.talk.transcripts.types import PLAYER_TAG

# Names for either sex come first, so that no draw contradicts a "he" or "she" in the text. The rest
# serve large groups, and language models that lack some of the first.
_EITHER_SEX = (
    *("Alex", "Sam", "Chris", "Jordan", "Taylor", "Casey", "Jamie", "Morgan", "Riley", "Charlie"),
    *("Jesse", "Robin", "Kelly", "Cameron", "Drew", "Dana", "Avery", "Quinn"),
)
FIRST_NAMES = (
    *_EITHER_SEX,
    *("Adam", "Alan", "Andrew", "Andy", "Ben", "Brian", "Dan"),
    *("Daniel", "Dave", "David", "Eric", "Gary", "George", "Greg", "Henry", "Ian", "Jake"),
    *("James", "Jason", "Jeff", "Jim", "Joe", "John", "Josh", "Kevin", "Kyle", "Luke"),
    *("Matt", "Michael", "Mike", "Paul", "Peter", "Ryan", "Scott", "Sean", "Steve"),
    *("Tim", "Tom", "Tony", "Alice", "Amy", "Anna", "Emily", "Emma", "Jane", "Jessica"),
    *("Julia", "Karen", "Kate", "Laura", "Linda", "Lisa", "Lucy", "Maria", "Mary", "Rachel"),
    *("Sarah", "Susan", "Hannah", "Claire"),
)


class NameTemplater(Templater):
    # Language models were pretrained on running text, and predict names better in it.
    separates_lines = False

    def __init__(self, tokenizer: Tokenizer, max_tokens: int) -> None:
        super().__init__(tokenizer, max_tokens)
        spelled = self.plain_tokens([f" {name}" for name in FIRST_NAMES])["input_ids"]
        self.names = [
            tokens[0]
            for tokens in spelled
            if len(tokens) == 1 and tokens[0] != tokenizer.unk_token_id
        ]

    def tokenise(self, text: str, players: int) -> Template:
        parts = PLAYER_TAG.split(text)
        # A name's token holds the space before it.
        words = self.plain_tokens([part.rstrip() for part in parts[::2]])["input_ids"]
        template: Template = list(words[0])
        for player, following in zip(parts[1::2], words[1:], strict=True):
            template += [Slot(int(player)), *following]
        return template


class NamedText:
    """One sample's tokens, ready to take any draw of names."""

    def __init__(self, template: Template, players: int, templater: NameTemplater) -> None:
        self.owners = np.array([each.player if isinstance(each, Slot) else -1 for each in template])
        self._tokens = np.array([0 if isinstance(each, Slot) else each for each in template])
        # Names go out in order of appearance, and those who never appear share one, so that
        # nothing depends on the order of the roster.
        appearing = list(dict.fromkeys(self.owners[self.owners >= 0].tolist()))
        self._ranks = np.full(players, len(appearing))
        self._ranks[appearing] = np.arange(len(appearing))
        names = np.array(templater.names)
        unused = names[~np.isin(names, self._tokens)]
        self._names = unused if len(unused) > self._ranks.max() else names
        self._names = self._names[: max(len(_EITHER_SEX), self._ranks.max() + 1)]
        if len(self._names) < min(self._ranks.max() + 1, len(_EITHER_SEX)):
            raise refuse(
                "model.language_model",
                f"it spells only {len(self._names)} first names as one token, and this needs more",
                "Choose a model with a larger English vocabulary, or a shorter context.",
            )
        # Past the last name, players share one. Their mentions still tell them apart.
        self._ranks %= len(self._names)

    def __len__(self) -> int:
        return len(self._tokens)

    def draw(self, rng: np.random.Generator) -> tuple[list[int], Sequence[int]]:
        """The tokens, and each player's name in them."""
        names = rng.permutation(self._names)[self._ranks]
        return np.where(self.owners >= 0, names[self.owners], self._tokens).tolist(), names.tolist()
