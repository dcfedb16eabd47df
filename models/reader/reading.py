"""One pass of the encoder over a script, kept as what the heads need of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from models.reader.encoder import Encoder
from models.reader.script import Script
from models.reader.tokens import NO_TOKEN, Tokens, antecedents_of

# Raise this when a reading changes, so that those in the store are made again.
READING_VERSION = 1

# Each token is read once, with at least these shares of a window before and after it.
_SHARE_BEFORE, _SHARE_AFTER = 0.2, 0.06


@dataclass(frozen=True)
class Reading:
    """Attention is a share from 0 to 1, for each head of each layer."""

    sentence_states: Tensor  # (sentence, feature)
    sentence_attention: Tensor  # (sentence, player, before or after, head): to what they say
    antecedents: Tensor  # (pronoun, antecedent): a token, or NO_TOKEN
    antecedent_attention: Tensor  # (pronoun, antecedent, head)
    heading_attention: Tensor  # (pronoun, player, head): to their name before a line
    kept_tokens: Tensor  # every mention, pronoun and antecedent, in order
    kept_states: Tensor  # (kept token, feature)

    def row_of(self, tokens: Tensor) -> Tensor:
        """Where `kept_states` has these tokens."""
        return torch.searchsorted(self.kept_tokens, tokens.contiguous())


def read_script(
    script: Script,
    tokens: Tokens,
    encoder: Encoder,
    *,
    bf16: bool,
    whole: bool,
    advance: Callable[[int], None],
) -> Reading:
    """Unless `whole`, only what pronouns need is read, and the sentences' fields stay at 0."""
    antecedents = torch.as_tensor(antecedents_of(tokens, encoder.word_meanings[:, 0]))
    sentence, is_heading = torch.as_tensor(tokens.sentence), torch.as_tensor(tokens.is_heading)
    pronouns = torch.as_tensor(tokens.pronouns)
    speaker = torch.tensor([each.speaker for each in script.sentences])[sentence]
    kept = torch.cat([torch.as_tensor(tokens.mentions), pronouns, antecedents.flatten()]).unique()
    kept = kept[kept != NO_TOKEN]
    count, players, heads = len(script.sentences), script.players, encoder.heads
    words = torch.bincount(sentence[~is_heading], minlength=count)
    reading = Reading(
        sentence_states=torch.zeros(count, encoder.width, dtype=torch.half),
        sentence_attention=torch.zeros(count, players, 2, heads, dtype=torch.half),
        antecedents=antecedents,
        antecedent_attention=torch.zeros(*antecedents.shape, heads, dtype=torch.half),
        heading_attention=torch.zeros(len(pronouns), players, heads, dtype=torch.half),
        kept_tokens=kept,
        kept_states=torch.zeros(len(kept), encoder.width, dtype=torch.half),
    )
    for seen, core in _windows(len(sentence), encoder.window):
        advance(core.stop - core.start)
        stored, here = _within(kept, core), _within(pronouns, core)
        if not whole and not len(kept[stored]):
            continue
        asking = torch.arange(core.start, core.stop) if whole else pronouns[here]
        states, attention = encoder.read(tokens.ids[seen].tolist(), asking - seen.start, bf16)
        reading.kept_states[stored] = states[kept[stored] - seen.start].half()
        says = speaker[seen, None] == torch.arange(players)  # (token, player)

        if whole:
            rows, local = sentence[core].unique(return_inverse=True)
            means = functional.one_hot(local).T * ~is_heading[core] / words[rows, None].clamp(min=1)
            reading.sentence_states[rows] += means @ states[asking - seen.start]
            outgoing = (means.to(attention.dtype) @ attention).float()
            sides = (sentence[seen] < rows[:, None], sentence[seen] > rows[:, None])
            for side, is_there in enumerate(sides):
                to_players = (outgoing * is_there) @ says.float()
                reading.sentence_attention[rows, :, side] += to_players.permute(1, 2, 0)
            attention = attention[:, pronouns[here] - core.start]

        outgoing = attention.float().permute(1, 2, 0)
        headings = (says & is_heading[seen, None]).float()
        reading.heading_attention[here] = (headings.T @ outgoing).half()
        places = antecedents[here, :, None] - seen.start
        in_view = (places >= 0) & (places < len(states))
        places = (places * in_view).expand(-1, -1, heads)
        reading.antecedent_attention[here] = (outgoing.gather(1, places) * in_view).half()
    return reading


def _windows(tokens: int, size: int) -> Iterator[tuple[slice, slice]]:
    """The tokens that the encoder sees, and those among them whose reading is kept."""
    done = 0
    while done < tokens:
        first = max(done - round(size * _SHARE_BEFORE), 0)
        last = min(first + size, tokens)
        end = last if last == tokens else last - round(size * _SHARE_AFTER)
        yield slice(first, last), slice(done, end)
        done = end


def _within(sorted_tokens: Tensor, part: slice) -> slice:
    return slice(*torch.searchsorted(sorted_tokens, torch.tensor([part.start, part.stop])).tolist())
