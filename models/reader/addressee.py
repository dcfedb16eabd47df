"""The head that says whom each sentence is to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.reader import cues
from models.reader.calls import Calls
from models.reader.components import Components, log_attention
from models.reader.library import HeardTalk
from models.reader.replies.model import PLAYER_CUES
from models.reader.replies.network import STATE
from models.reader.script import Script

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
    # Probabilities, of each pair: the sentence calls the player; it speaks of them; its line does.
    calls: Tensor
    names: Tensor
    line_names: Tensor
    calls_anyone: Tensor  # of each sentence
    # A model has either these two, or `pair_attention`.
    pair_links: Tensor
    reply_states: Tensor

    def cue(self, name: str) -> Tensor:
        return self.features[:, cues.SENTENCE_CUES.index(name) - len(cues.SENTENCE_CUES)]


def sentences_of(talks: Sequence[HeardTalk], components: Components, calls: Calls) -> Sentences:
    def joined(parts: list) -> Tensor:
        return torch.cat([torch.as_tensor(part) for part in parts] or [torch.empty(0)])

    scripts = [talk.script for talk in talks]
    counts = torch.tensor([len(script.sentences) for script in scripts])
    players = torch.tensor([script.players for script in scripts]).repeat_interleave(counts)
    features = [
        joined([components(talk.states) for talk in talks]),
        joined([cues.sentence_cues(script) for script in scripts]),
    ]
    called, named, named_in_line = zip(
        *(_uses_of_names(talk.script, calls(talk).numpy()) for talk in talks), strict=True
    )
    linked = [(talk.links, talk.script.numbers) for talk in talks if talk.links]
    return Sentences(
        first=counts.cumsum(0) - counts,
        talk=torch.arange(len(talks)).repeat_interleave(counts),
        speaker=joined([cues.speakers_of(script) for script in scripts]),
        players=players,
        words=joined([cues.word_counts(script) for script in scripts]),
        features=torch.cat(features, 1),
        first_pair=players.cumsum(0) - players,
        pair_cues=joined(
            [cues.turn_cues(script).reshape(-1, cues.TURN_CUES) for script in scripts]
        ),
        pair_attention=joined(
            [t.attention.flatten(2).flatten(0, 1) for t in talks if t.attention is not None]
        ),
        calls=joined([each.ravel() for each in called]),
        names=joined([each.ravel() for each in named]),
        line_names=joined([each.ravel() for each in named_in_line]),
        calls_anyone=joined([each.max(1) for each in called]),
        pair_links=joined([e.player_cues(order).reshape(-1, PLAYER_CUES) for e, order in linked]),
        reply_states=joined([functional.layer_norm(e.states, [STATE]) for e, _ in linked]),
    )


def _uses_of_names(script: Script, is_call: cues.Array) -> tuple[cues.Array, ...]:
    """Each as (sentence, player): called; spoken of; spoken of in the line, and never called."""
    sentence, player = cues.mentions_of(script).T
    line = np.unique([each.line for each in script.sentences], return_inverse=True)[1]

    def highest(rows: np.ndarray, values: cues.Array) -> cues.Array:
        table = np.zeros((len(line), script.players), np.float32)
        np.maximum.at(table, (rows, player), values)
        return table

    in_line = np.minimum(highest(line[sentence], 1 - is_call), 1 - highest(line[sentence], is_call))
    return highest(sentence, is_call), highest(sentence, 1 - is_call), in_line[line]


class AddresseeHead(nn.Module):
    """Scores every player but the speaker with the same weights, so they are interchangeable."""

    def __init__(self, size: int, heads: int, hidden: int) -> None:
        """With no `heads` of attention, it hears reply links in their place."""
        super().__init__()
        self.hears_replies = not heads
        self.sizes = [size, len(cues.SENTENCE_CUES)]
        self.from_state = nn.Linear(size, hidden // 2)
        self.from_cues = nn.Linear(len(cues.SENTENCE_CUES), hidden // 2)
        self.as_neighbour = nn.Linear(hidden // 2, _TEXT)
        # Few labelled lines have these, so they start at what the words plainly mean.
        self.call_weight = nn.Parameter(torch.tensor(5.0))
        self.name_weight = nn.Parameter(torch.tensor(-4.0))
        self.plural_weights = nn.Parameter(torch.tensor([4.5, 2.5]))
        step = len(_RELATIONS) + 3 * _TEXT
        self.towards = nn.ModuleList(nn.GRU(step, hidden // 2, batch_first=True) for _ in range(2))
        if heads:
            self.from_attention = nn.Linear(2 * heads, _TEXT)
        seen = hidden + hidden // 2 + (_TEXT if heads else PLAYER_CUES) + cues.TURN_CUES + 2
        self.player = nn.Sequential(nn.Linear(seen, hidden), nn.GELU(), nn.Dropout(_DROPOUT))
        self.score = nn.Sequential(nn.Linear(2 * hidden, hidden), nn.GELU(), nn.Linear(hidden, 1))
        # To one player, to Everyone or to Nobody.
        self.audience = nn.Sequential(
            nn.Linear(2 * hidden + hidden // 2 + 1, hidden), nn.GELU(), nn.Linear(hidden, 3)
        )
        if self.hears_replies:
            self.from_replies = nn.Linear(STATE, hidden // 2)
            # They start at what the links plainly mean: one speaks to whom one answers.
            self.link_weights = nn.Parameter(torch.tensor([*[0.3] * (PLAYER_CUES - 1), -1.0]))

    def forward(self, table: Sentences, asked: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities among the players, and logits of the audience, for these sentences."""
        calls, names, calls_anyone = table.calls, table.names, table.calls_anyone
        offsets = torch.arange(-BEFORE, AFTER + 1)
        near = (asked[:, None] + offsets).clamp(0, len(table.talk) - 1)
        in_view = (table.talk[near] == table.talk[asked, None]) & (near == asked[:, None] + offsets)
        near = near.where(in_view, asked[:, None])
        distinct, places = near.unique(return_inverse=True)
        state, form = table.features[distinct].split(self.sizes, 1)
        text = self.from_state(
            functional.dropout(_STATE_SCALE * state, _STATE_DROPOUT, self.training)
        ) + self.from_cues(form)
        if self.hears_replies:
            heard = functional.dropout(table.reply_states[distinct], _DROPOUT, self.training)
            text = text + self.from_replies(_STATE_SCALE * heard)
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
        if self.hears_replies:
            ties = table.pair_links[pair]
        else:
            attention = log_attention(table.pair_attention[pair])
            ties = self.from_attention(functional.dropout(attention, _DROPOUT, self.training))
        parts = [
            *(reader(side)[1][0] for reader, side in zip(self.towards, sides, strict=True)),
            sentence[row],
            ties,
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
        scores = self.score(torch.cat([players, peak[row]], 1))[:, 0]
        scores = scores + self.call_weight * calls[pair] + self.name_weight * table.line_names[pair]
        if self.hears_replies:
            scores = scores + ties @ self.link_weights * (1 - calls[pair])
        among = torch.where(is_present, _SCORE_OF_THE_SPEAKER, -torch.inf).index_put(
            (row, player), scores
        )
        audience = self.audience(torch.cat([mean, peak, sentence, calls_anyone[asked, None]], 1))
        to_one = self.call_weight * calls_anyone[asked]
        plurals = torch.stack([table.cue("you all")[asked], table.cue("the group")[asked]], 1)
        to_all = (self.plural_weights * plurals).amax(1)
        plain = torch.stack([to_one, to_all, torch.zeros_like(to_one)], 1)
        return among.log_softmax(1), audience + plain
