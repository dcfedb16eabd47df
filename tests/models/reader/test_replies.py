"""A tiny `reader` learns reply links on synthetic talk, in which the words tell them."""

import numpy as np
import pytest
import torch

from models.core.saving import load_model, save_model
from models.evaluation.replies import reply_scores, score_replies
from models.reader.replies.lessons import PLANTED, with_planted
from models.training.fit import fit
from models.use.corpus_evaluation import evaluate_corpus
from models.use.saved import SavedModel
from pipeline.base.machine import Machine
from pipeline.corpus.read import read_corpus
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording import Details, read_recording
from pipeline.talk.samples.types import conversations_of
from pipeline.talk.transcripts.types import NO_REPLY, Reply
from tests.models.reader.talks import NAMES, reader_card


def talk(folder, seed, rounds=30):
    """A question comes before or after a remark, and a third person answers it."""
    rng, rows = np.random.default_rng(seed), ["line,speaker,text,addressee,replies_to"]
    for _ in range(rounds):
        asker, other, answerer = rng.permutation(NAMES)[:3]
        pair = [(asker, "Did you take my card?"), (other, "I think it was my mother.")]
        flipped = int(rng.integers(2))
        asked_at = len(rows) + flipped
        for name, text in pair[:: 1 - 2 * flipped]:
            rows.append(f"{len(rows)},{name},{text},Everyone,")
        rows.append(f"{len(rows)},{answerer},No I did not.,{asker},{asked_at}")
    (path := folder / f"talk{seed}.csv").write_text("\n".join(rows))
    return read_recording(path, Details(players=NAMES))


@pytest.fixture(scope="module")
def trained(encoders, tmp_path_factory):
    folder = tmp_path_factory.mktemp("replies")
    card = reader_card(encoders["bert"], epochs=1, warmup_epochs=12, language_learning_rate=1e-4)
    reader = card.model.reader.model_copy(
        update={"reply_model": encoders["bert"], "reply_epochs": 1}
    )
    card = card.model_copy(update={"model": card.model.model_copy(update={"reader": reader})})
    train = [talk(folder, seed, 60) for seed in range(4)]
    examples = [
        e for r in train for e in prepare_examples([r], "sti", card.data, "none", Machine())
    ]
    linked = [each.utterances for each in train], []
    return fit(card, examples, [], torch.device("cpu"), linked=linked), talk(folder, 9), folder


def test_it_links_replies_better_than_the_order_of_turns(trained):
    model, unseen, _ = trained
    scores = score_replies(model, [unseen.game], [unseen.utterances])
    assert scores["replies/f1"] > 0.9 > 0.4 > scores["replies/f1_by_turns"]


def test_a_saved_model_gives_the_same_links(trained):
    model, unseen, folder = trained
    save_model(model, folder / "model")
    (conversation,) = conversations_of([unseen.game], unseen.utterances).values()
    before, after = (each.replies(conversation) for each in (model, load_model(folder / "model")))
    assert [each.target for each in after] == [each.target for each in before]
    np.testing.assert_allclose(*([e.answered for e in each] for each in (after, before)), atol=1e-3)


def test_f1_counts_only_links(tmp_path):
    lines = talk(tmp_path, 0, rounds=2).utterances
    given = [Reply(NO_REPLY, 1, 0)] * 6
    given[1:3] = Reply(0, 1, 0), Reply(lines[2].replies_to, 1, 0)
    assert reply_scores([lines], [given])["replies/f1"] == 0.5


def test_planted_lines_answer_nothing_and_move_no_link(tmp_path):
    lines, other = (talk(tmp_path, seed).utterances for seed in range(2))
    mixed = with_planted(lines, other, 0.5, np.random.default_rng(0))
    assert {line.replies_to for line in mixed if line.index == PLANTED} == {NO_REPLY}
    kept = [(line.index, line.replies_to) for line in mixed if line.index != PLANTED]
    assert kept == [(line.index, line.replies_to) for line in lines]


def test_evaluate_scores_the_links_of_a_corpus(trained, tmp_path):
    (tmp_path / "transcripts").mkdir()
    talk(tmp_path / "transcripts", 9)
    (tmp_path / "games.csv").write_text(f"game,players\ntalk9,{'|'.join(NAMES)}\n")
    save_model(trained[0], trained[2] / "saved" / "sti")
    summaries, _ = evaluate_corpus(SavedModel(trained[2] / "saved"), read_corpus(tmp_path), "all")
    assert summaries["sti"].as_json()["replies/f1"] > 0.9
    assert "replies/f1_by_turns: 0." in summaries["sti"].as_text("sti")
