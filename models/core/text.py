"""A sample's lines as tokens, made once, with a slot wherever a player is named."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from models.core.language import Tokenizer
from pipeline.talk.samples.types import Question
from pipeline.talk.transcripts.types import MASK, player_tag


@dataclass(frozen=True)
class Slot:
    """A mention of `player`. `spellings[n]` are its tokens when that player is called number n."""

    player: int
    spellings: tuple[tuple[int, ...], ...] = ()


Template = list[int | Slot]


def longest_length(template: Template) -> int:
    return sum(
        max(map(len, piece.spellings), default=1) if isinstance(piece, Slot) else 1
        for piece in template
    )


class Templater(ABC):
    """Lays out CLS, the lines, and SEP. Subclasses say how players are spelled."""

    separates_lines: bool  # with a SEP between each two

    def __init__(self, tokenizer: Tokenizer, max_tokens: int) -> None:
        self.tokenizer = tokenizer
        self.max_tokens = max_tokens
        self._known: dict[tuple[str, int], Template] = {}

    @abstractmethod
    def tokenise(self, text: str, players: int) -> Template:
        """Text that holds no mask."""

    def plain_tokens(self, texts: Sequence[str], **options: bool) -> dict[str, list]:
        """What users typed stays text, even `<mask>` or `[SEP]`."""
        return self.tokenizer(
            list(texts), add_special_tokens=False, split_special_tokens=True, **options
        )

    def template(self, sample: Question) -> Template:
        """The target line, and outwards from it, earlier first, each line that still fits."""
        between = [self.tokenizer.sep_token_id] if self.separates_lines else []
        tokens = self._target(sample)
        room = self.max_tokens - 2 - longest_length(tokens)
        for earlier, later in zip_longest(reversed(sample.before), sample.after):
            for turn, is_earlier in ((earlier, True), (later, False)):
                if turn is None:
                    continue
                line = self._cached(str(turn) if between else f" {turn}", sample.players)
                if len(line) <= room and (length := longest_length(line) + len(between)) <= room:
                    room -= length
                    first, second = (line, tokens) if is_earlier else (tokens, line)
                    tokens = [*first, *between, *second]
        return [self.tokenizer.cls_token_id, *tokens, self.tokenizer.sep_token_id]

    def _target(self, sample: Question) -> Template:
        mask = self.tokenizer.mask_token_id
        *heads, tail = f"{player_tag(sample.speaker)}: {sample.text}".split(MASK)
        # No more words than this can fit, so a long line is not tokenised for each question.
        far, *near = heads[0].rsplit(" ", self.max_tokens + 1)
        if len(near) > self.max_tokens:
            heads[0] = heads[0].removeprefix(far)
        tail = " ".join(tail.split(" ", self.max_tokens + 1)[: self.max_tokens + 1])
        line: Template = []
        for head in heads:
            # A mask stands for a word with the space before it.
            line += [*self._cached(head.rstrip(), sample.players), mask]
        line += self._cached(tail, sample.players)
        return _trimmed(line, line.index(mask), self.max_tokens - 2)

    def _cached(self, text: str, players: int) -> Template:
        if (text, players) not in self._known:
            self._known[text, players] = self.tokenise(text, players)
        return self._known[text, players]


def _trimmed(line: Template, mask: int, room: int) -> Template:
    """Drop from the end that is farther from the mask until the line fits."""
    first, last = 0, len(line) - 1
    excess = longest_length(line) - room
    while excess > 0:
        if mask - first > last - mask:
            dropped, first = first, first + 1
        else:
            dropped, last = last, last - 1
        excess -= longest_length([line[dropped]])
    return line[first : last + 1]
