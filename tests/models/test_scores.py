import pytest

from models.core.model import build_model
from models.evaluation.scores import comparisons, describe
from tests.models.tiny import make_card, make_examples


@pytest.mark.parametrize(
    ("posed", "reads", "compared"),
    [(True, "with poses", ["the same model, poses withheld"]), (False, "from text alone", [])],
)
def test_a_score_is_credited_to_poses_only_where_there_were_some(bert, posed, reads, compared):
    model, examples = build_model(make_card(bert)), make_examples(2, posed=posed)
    assert describe(model.card, examples).endswith(reads)
    assert [name for name, *_ in comparisons(model, None, examples)] == compared


@pytest.mark.parametrize(("task", "encoder"), [("sti", "small"), ("pcr", "large")])
def test_a_score_names_the_encoder_that_its_task_reads_with(task, encoder):
    card = make_card("makers/large", "reader", task, reader={"reply_model": "makers/small"})
    assert describe(card, make_examples(1, posed=False)) == f"reader on {encoder}, from text alone"
