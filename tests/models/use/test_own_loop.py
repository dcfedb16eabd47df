import numpy as np
import torch

from models.core.kinds import KINDS
from models.core.saving import load_model, save_model
from models.training.fit import fit
from pipeline.base.machine import Machine
from pipeline.corpus.read import read_corpus
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording_corpus import game_recordings
from tests.models.tiny import make_card
from tests.models.use.recordings import meeting
from tests.models.use.rules import FIRST_NAMED


def test_a_kind_with_its_own_loop_is_logged_calibrated_and_saved(tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, "turns", FIRST_NAMED)
    talk = [("Ann", "Bob, you go. [To Bob]"), ("Ann", "Bob said you go. [To Cy]")] * 20
    meeting(tmp_path / "transcripts/a.txt", talk)
    (tmp_path / "games.csv").write_text("game,players\na,Ann|Bob|Cy")
    corpus, card, log = read_corpus(tmp_path), make_card(kind="turns"), []
    examples = prepare_examples(
        game_recordings(corpus, corpus.games), "sti", card.data, "none", Machine()
    )
    save_model(fit(card, examples, examples, torch.device("cpu"), log.append), tmp_path / "sti")

    model = load_model(tmp_path / "sti")
    assert [figures["val_accuracy"] for figures in log] == [0.5]
    assert model.logits(examples).max() == 3
    # Right half the time among four answers needs a logit of log 3; one game goes half way there.
    assert np.isclose(model.card.temperature, (3 / np.log(3)) ** 0.5, atol=1e-3)
    assert {path.name for path in (tmp_path / "sti").iterdir()} == {
        "model.json",
        "weights.safetensors",
    }
