"""The head that says whom each pronoun means."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from models.reader import cues
from models.reader.components import Components, log_attention
from models.reader.library import ReadTalk
from models.reader.script import NO_PLAYER
from models.reader.tokens import ANTECEDENTS, NO_TOKEN

_KIND = np.repeat(list(ANTECEDENTS), list(ANTECEDENTS.values()))
_IS_NAME = torch.tensor(np.char.startswith(_KIND, "name"))
_IS_PRONOUN = torch.tensor(_KIND == "pronoun before")
_RANK = torch.cat([torch.arange(count) for count in ANTECEDENTS.values()])
_LINK_CUES = (
    "rank",
    "tokens apart",
    "sentences apart",
    "same sentence",
    "same speaker",
    "person",
    "capital",
    "agreement",
    "disagreement",
    "set off",
    "the speaker",
    "called",
    "likeness",
)
_PLAYER_CUES = ("agreement", "disagreement", "called", "named")
_DROPOUT, _STATE_DROPOUT = 0.2, 0.3
_SMALL = 16
# A pronoun may go back to a pronoun, and that to another: this many steps are followed.
_STEPS_BACK = 10
_LEAST_PROBABILITY = 1e-5


@dataclass(frozen=True)
class Pronouns:
    """Those of one talk. A link goes from a pronoun to one of its possible antecedents."""

    speaker: Tensor
    state: Tensor
    is_link: Tensor  # (pronoun, link)
    link_cues: Tensor
    link_state: Tensor
    link_attention: Tensor
    link_player: Tensor  # of a name; else NO_PLAYER
    link_pronoun: Tensor  # (pronoun, earlier pronoun): its row
    player_cues: Tensor  # (pronoun, player, cue)
    player_attention: Tensor


def pronoun_table(
    talk: ReadTalk, of_words: Components, meanings: NDArray[np.float32], femininity: Sequence[float]
) -> Pronouns:
    script, tokens, reading = talk.script, talk.tokens, talk.reading
    own, links = tokens.pronouns[:, None], reading.antecedents.numpy()
    sentence, speakers = tokens.sentence[own], cues.speakers_of(script)
    sex = np.where(tokens.is_she, 1.0, -1.0)[:, None]

    player_at, set_off_at = np.full(len(tokens.ids), NO_PLAYER), np.zeros(len(tokens.ids))
    mention_sentence, player_at[tokens.mentions] = cues.mentions_of(script).T
    set_off_at[tokens.mentions] = cues.are_set_off(script)
    named, called = np.zeros((2, len(script.sentences), script.players))
    np.maximum.at(
        called, (mention_sentence, player_at[tokens.mentions]), set_off_at[tokens.mentions]
    )
    named[mention_sentence, player_at[tokens.mentions]] = 1

    is_name, player = _IS_NAME.numpy(), player_at[links]
    person, female = np.moveaxis(meanings[tokens.ids[links]], -1, 0)
    agreement = sex * np.where(is_name, np.array(femininity)[player], np.tanh(5 * female))
    states = of_words(reading.kept_states)
    state = states[reading.row_of(torch.as_tensor(tokens.pronouns))]
    link_state = states[reading.row_of(reading.antecedents)]
    link_cues = {
        "rank": 1 / (1 + _RANK.numpy()),
        "tokens apart": np.log1p(np.abs(links - own).clip(max=2000)) / 2 - 1.5,
        "sentences apart": np.log1p(np.abs(tokens.sentence[links] - sentence).clip(max=200)) - 1.5,
        "same sentence": tokens.sentence[links] == sentence,
        "same speaker": speakers[tokens.sentence[links]] == speakers[sentence],
        "person": 3 * person * ~is_name,
        "capital": tokens.is_capitalised[links] & ~is_name,
        "agreement": agreement.clip(min=0),
        "disagreement": (-agreement).clip(min=0),
        "set off": set_off_at[links],
        "the speaker": is_name & (player == speakers[sentence]),
        "called": is_name * called[sentence, player],
        "likeness": 2 * functional.cosine_similarity(state[:, None], link_state, dim=-1).numpy(),
    }
    agreement = sex * np.array(femininity)
    player_cues = {
        "agreement": agreement.clip(min=0),
        "disagreement": (-agreement).clip(min=0),
        "called": called[sentence[:, 0]],
        "named": named[sentence[:, 0]],
    }
    turns = torch.as_tensor(cues.turn_cues(script)[sentence[:, 0]])
    is_link = (links != NO_TOKEN) & ~link_cues["the speaker"]
    return Pronouns(
        speaker=torch.as_tensor(speakers[sentence[:, 0]]),
        state=state,
        is_link=torch.as_tensor(is_link),
        link_cues=_stacked(link_cues, _LINK_CUES),
        link_state=link_state,
        link_attention=log_attention(reading.antecedent_attention),
        link_player=torch.as_tensor(np.where(is_name, player, NO_PLAYER)),
        link_pronoun=torch.as_tensor(tokens.pronouns.searchsorted(links[:, _IS_PRONOUN])),
        player_cues=torch.cat([_stacked(player_cues, _PLAYER_CUES), turns], -1),
        player_attention=log_attention(reading.heading_attention),
    )


def _stacked(columns: dict[str, NDArray], names: Sequence[str]) -> Tensor:
    stacked = np.stack(np.broadcast_arrays(*(columns[name] for name in names)), -1)
    return torch.as_tensor(stacked, dtype=torch.float32)


class ReferentHead(nn.Module):
    """A pronoun goes back to a name, to another word or to a pronoun, or has no antecedent.

    Without one it points at a player, or means someone absent. No link is labelled: the head
    learns those that lead to the right person.
    """

    def __init__(self, word_size: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.pronoun = nn.Linear(word_size, _SMALL)
        self.antecedent = nn.Linear(word_size, _SMALL)
        self.slot = nn.Embedding(len(ANTECEDENTS), hidden)
        self.link_cues = nn.Linear(len(_LINK_CUES), hidden)
        self.link_reading = nn.Linear(heads + 2 * _SMALL, hidden)
        self.link_score = nn.Linear(hidden, 1)
        self.link_direct = nn.Linear(len(_LINK_CUES) + heads, 1)
        self.player = nn.Linear(len(_PLAYER_CUES) + cues.TURN_CUES + heads + _SMALL, hidden)
        self.player_score = nn.Linear(hidden, 1)
        self.player_direct = nn.Linear(len(_PLAYER_CUES), 1)
        self.absent = nn.Linear(_SMALL, 1)
        nn.init.normal_(self.slot.weight, std=0.2)

    def forward(self, talk: Pronouns) -> Tensor:
        """Log-probabilities as (pronoun, player), then a last column for Absent."""

        def dropped(values: Tensor, share: float = _DROPOUT) -> Tensor:
            return functional.dropout(values, share, self.training)

        players = talk.player_cues.shape[1]
        pronoun = self.pronoun(dropped(talk.state, _STATE_DROPOUT)).tanh()
        antecedent = dropped(self.antecedent(talk.link_state).tanh())
        read = torch.cat([talk.link_attention, antecedent, antecedent * pronoun[:, None]], -1)
        slots = self.slot.weight.repeat_interleave(torch.tensor([*ANTECEDENTS.values()]), 0)
        links = functional.gelu(
            slots + 2 * self.link_cues(talk.link_cues) + self.link_reading(read)
        )
        direct = self.link_direct(torch.cat([4 * talk.link_cues, talk.link_attention], -1))
        links = (self.link_score(dropped(links)) + direct)[..., 0].masked_fill(
            ~talk.is_link, -torch.inf
        )

        seen = [talk.player_cues, talk.player_attention, pronoun[:, None].expand(-1, players, -1)]
        pointed = self.player_score(dropped(functional.gelu(self.player(torch.cat(seen, -1)))))
        pointed = (pointed + 4 * self.player_direct(talk.player_cues[..., : len(_PLAYER_CUES)]))[
            ..., 0
        ]
        pointed = pointed.masked_fill(torch.arange(players) == talk.speaker[:, None], -torch.inf)

        shares = torch.cat([pointed, self.absent(pronoun), links], 1).softmax(1)
        settled, links = shares[:, : players + 1], shares[:, players + 1 :]
        person = talk.link_player.where(talk.link_player != NO_PLAYER, players)
        settled = settled.scatter_add(1, person, links * ~_IS_PRONOUN)
        # Nobody says he or she of themselves, whoever the earlier pronoun meant.
        is_possible = torch.arange(players + 1) != talk.speaker[:, None]
        answers = functional.normalize(settled, p=1)
        for _ in range(_STEPS_BACK):
            inherited = (links[:, _IS_PRONOUN, None] * answers[talk.link_pronoun]).sum(1)
            answers = functional.normalize(settled + inherited * is_possible, p=1)
        return (answers + _LEAST_PROBABILITY).log().log_softmax(1)
