"""The head that says whom each sentence is to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.reader import cues
from models.reader.components import Components, log_attention
from models.reader.library import ReadTalk

BEFORE, AFTER = 14, 10  # sentences in view
_TEXT = 16
_DROPOUT, _STATE_DROPOUT = 0.2, 0.3
# Small, so that the head learns from turns and names before it learns each talk's words by heart.
_STATE_SCALE = 0.4
# A label may name the speaker, so that answer is unlikely but possible.
_SCORE_OF_THE_SPEAKER = -12.0
_RELATIONS = (
    "in view",
    "theirs",
    "the speaker's",
    "calls them",
    "names them",
    "calls the speaker",
    "calls anyone",
    "likeness",
    "distance",
)


@dataclass(frozen=True)
class Sentences:
    """Those of several talks, end to end. A pair is a sentence and one player of its talk."""

    first: Tensor  # of each talk, its first sentence
    talk: Tensor
    speaker: Tensor
    players: Tensor
    words: Tensor
    features: Tensor  # components, then cues
    first_pair: Tensor
    pair_cues: Tensor
    pair_attention: Tensor
    mention_sentence: Tensor
    mention_pair: Tensor
    mention_features: Tensor

    def cue(self, name: str) -> Tensor:
        return self.features[:, cues.SENTENCE_CUES.index(name) - len(cues.SENTENCE_CUES)]

    @property
    def is_set_off(self) -> Tensor:
        """Of each mention."""
        return self.mention_features[:, cues.MENTION_CUES.index("set off") - len(cues.MENTION_CUES)]


def mention_states(talk: ReadTalk) -> Tensor:
    return talk.reading.kept_states[talk.reading.row_of(torch.as_tensor(talk.tokens.mentions))]


def sentences_of(
    talks: Sequence[ReadTalk], of_sentences: Components, of_words: Components
) -> Sentences:
    def joined(parts: list) -> Tensor:
        return torch.cat([torch.as_tensor(part) for part in parts])

    scripts = [talk.script for talk in talks]
    counts = torch.tensor([len(script.sentences) for script in scripts])
    first = counts.cumsum(0) - counts
    players = torch.tensor([script.players for script in scripts]).repeat_interleave(counts)
    first_pair = players.cumsum(0) - players
    mention_sentence, mention_player = joined(
        [
            cues.mentions_of(script) + np.array([start, 0])
            for script, start in zip(scripts, first.tolist(), strict=True)
        ]
    ).T
    features = [
        joined([of_sentences(talk.reading.sentence_states) for talk in talks]),
        joined([cues.sentence_cues(script) for script in scripts]),
    ]
    mention_features = [
        joined([of_words(mention_states(talk)) for talk in talks]),
        joined([cues.mention_cues(script) for script in scripts]),
    ]
    return Sentences(
        first=first,
        talk=torch.arange(len(talks)).repeat_interleave(counts),
        speaker=joined([cues.speakers_of(script) for script in scripts]),
        players=players,
        words=joined([cues.word_counts(script) for script in scripts]),
        features=torch.cat(features, 1),
        first_pair=first_pair,
        pair_cues=joined(
            [cues.turn_cues(script).reshape(-1, cues.TURN_CUES) for script in scripts]
        ),
        pair_attention=joined(
            [talk.reading.sentence_attention.flatten(2).flatten(0, 1) for talk in talks]
        ),
        mention_sentence=mention_sentence,
        mention_pair=first_pair[mention_sentence] + mention_player,
        mention_features=torch.cat(mention_features, 1),
    )


class AddresseeHead(nn.Module):
    """Scores every player but the speaker with the same weights, so they are interchangeable."""

    def __init__(self, size: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.sizes = [size, len(cues.SENTENCE_CUES)]
        self.word_sizes = [size, len(cues.MENTION_CUES)]
        self.from_state = nn.Linear(size, hidden // 2)
        self.from_cues = nn.Linear(len(cues.SENTENCE_CUES), hidden // 2)
        self.as_neighbour = nn.Linear(hidden // 2, _TEXT)
        self.call_from_state = nn.Linear(size, 1)
        self.call_from_cues = nn.Linear(len(cues.MENTION_CUES), 1)
        self.call_weight = nn.Parameter(torch.tensor(4.0))
        step = len(_RELATIONS) + 3 * _TEXT
        self.towards = nn.ModuleList(nn.GRU(step, hidden // 2, batch_first=True) for _ in range(2))
        self.from_attention = nn.Linear(2 * heads, _TEXT)
        seen = hidden + hidden // 2 + _TEXT + cues.TURN_CUES + 2
        self.player = nn.Sequential(nn.Linear(seen, hidden), nn.GELU(), nn.Dropout(_DROPOUT))
        self.score = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.GELU(), nn.Linear(hidden, 1))
        # To one player, to Everyone or to Nobody.
        self.audience = nn.Sequential(
            nn.Linear(2 * hidden + hidden // 2 + 1, hidden), nn.GELU(), nn.Linear(hidden, 3)
        )

    def call_logits(self, table: Sentences) -> Tensor:
        """For each mention: whether the name calls the player, or is said of them."""
        state, form = table.mention_features.split(self.word_sizes, 1)
        return (self.call_from_state(state) + 4 * self.call_from_cues(form))[:, 0]

    def forward(self, table: Sentences, asked: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities among the players, and logits of the audience, for these sentences."""
        is_call = self.call_logits(table).sigmoid()
        calls, names = (
            torch.zeros(len(table.pair_cues)).scatter_reduce(0, table.mention_pair, each, "amax")
            for each in (is_call, 1 - is_call)
        )
        calls_anyone = torch.zeros(len(table.talk)).scatter_reduce(
            0, table.mention_sentence, is_call, "amax"
        )

        offsets = torch.arange(-BEFORE, AFTER + 1)
        near = (asked[:, None] + offsets).clamp(0, len(table.talk) - 1)
        in_view = (table.talk[near] == table.talk[asked, None]) & (near == asked[:, None] + offsets)
        near = near.where(in_view, asked[:, None])
        distinct, places = near.unique(return_inverse=True)
        state, form = table.features[distinct].split(self.sizes, 1)
        text = self.from_state(
            functional.dropout(_STATE_SCALE * state, _STATE_DROPOUT, self.training)
        ) + self.from_cues(form)
        text = functional.gelu(text)
        unit = functional.normalize(state)
        likeness = (unit[places] * unit[places[:, BEFORE], None]).sum(-1)

        speaker, slots = table.speaker[asked], torch.arange(int(table.players[asked].max()))
        is_present = slots < table.players[asked, None]
        is_candidate = is_present & (slots != speaker[:, None])
        row, player = is_candidate.nonzero().T
        pairs = table.first_pair[near[row]] + player[:, None]
        theirs = table.speaker[near[row]] == player[:, None]
        own = (table.speaker[near] == speaker[:, None])[row]
        relations = [
            in_view[row],
            theirs,
            own,
            calls[pairs],
            names[pairs],
            calls[table.first_pair[near] + speaker[:, None]][row],
            calls_anyone[near][row],
            2 * likeness[row],
            (1 / (1 + offsets.abs())).expand(len(row), -1),
        ]
        said = self.as_neighbour(text)[places[row]]
        told = [torch.stack(relations, -1), said, said * theirs[..., None], said * own[..., None]]
        steps = torch.cat(told, -1) * in_view[row, :, None]
        sides = (steps[:, : BEFORE + 1], steps[:, BEFORE:].flip(1))
        pair, sentence = pairs[:, BEFORE], text[places[:, BEFORE]]
        attention = functional.dropout(
            log_attention(table.pair_attention[pair]), _DROPOUT, self.training
        )
        parts = [
            *(reader(side)[1][0] for reader, side in zip(self.towards, sides, strict=True)),
            sentence[row],
            self.from_attention(attention),
            table.pair_cues[pair],
            torch.stack([calls[pair], names[pair]], 1),
        ]
        players = self.player(torch.cat(parts, 1))

        empty, index = (
            players.new_zeros(len(asked), players.shape[1]),
            row[:, None].expand_as(players),
        )
        mean, peak = (
            empty.scatter_reduce(0, index, players, how, include_self=False)
            for how in ("mean", "amax")
        )
        scores = (
            self.score(torch.cat([players, peak[row]], 1))[:, 0] + self.call_weight * calls[pair]
        )
        among = torch.where(is_present, _SCORE_OF_THE_SPEAKER, -torch.inf).index_put(
            (row, player), scores
        )
        audience = self.audience(torch.cat([mean, peak, sentence, calls_anyone[asked, None]], 1))
        to_one = functional.pad(self.call_weight * calls_anyone[asked, None], (0, 2))
        return among.log_softmax(1), audience + to_one
