import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.core.batching import shuffled_batches
from models.core.language import load_tokenizer
from models.core.text import _trimmed
from models.paper.text import NumberTemplater, spell
from models.pointer.text import NamedText, NameTemplater
from pipeline.base.errors import InputError
from tests.models.tiny import make_example, turn


@pytest.fixture(scope="module", params=["bert", "roberta"])
def tokenizer(request, encoders):
    return load_tokenizer(encoders[request.param])


def sample_naming(a, b, c):
    return make_example(
        players=12,
        speaker=a,
        text=f'[Player{b}], i think [MASK] is lying. "[Player{c}]\'s card"',
        before=(turn(b, f"[Player{a}]?"),),
        after=(turn(c, f"no [Player{b}] [Player{b}]"),),
    ).sample


@given(numbers=st.permutations(range(12)))
def test_renumbering_tokens_equals_tokenising_the_renumbered_text(tokenizer, numbers):
    template = NumberTemplater(tokenizer, 512).template(sample_naming(0, 1, 2))
    renamed = sample_naming(*numbers[:3])
    # A mask takes the space before it.
    target = f"[Player{renamed.speaker}]: {renamed.text}".replace(" [MASK]", tokenizer.mask_token)
    expected = [tokenizer.cls_token_id]
    for line in (str(renamed.before[0]), target, str(renamed.after[0])):
        expected += [*tokenizer.encode(line, add_special_tokens=False), tokenizer.sep_token_id]
    assert spell(template, numbers) == expected


@pytest.mark.parametrize("templater", [NumberTemplater, NameTemplater])
def test_special_tokens_typed_in_a_transcript_stay_text(tokenizer, templater):
    sample = make_example(before=(turn(1, "<mask> [SEP] </s> [CLS] <pad>"),), after=()).sample
    template = templater(tokenizer, 512).template(sample)
    special = [each for each in template if each in tokenizer.all_special_ids]
    separator = tokenizer.sep_token_id
    between = [separator] if templater is NumberTemplater else []
    assert special == [tokenizer.cls_token_id, *between, tokenizer.mask_token_id, separator]


def test_context_is_added_outwards_while_it_fits(bert):
    tokenizer = load_tokenizer(bert)
    sample = make_example(
        text="[MASK]",
        before=(turn(1, "why"), turn(1, "card " * 50)),
        after=(turn(2, "yes"), turn(2, "what")),
    ).sample
    # A line of one word is 7 tokens with its speaker and SEP, so CLS and three of them fit.
    tokens = spell(NumberTemplater(tokenizer, 22).template(sample), range(4))
    words = tokenizer.convert_ids_to_tokens(tokens)
    assert len(words) == 22
    assert words[6::7] == ["why", "[MASK]", "yes"]


@pytest.mark.parametrize("words", [(900, 0), (0, 900), (900, 900)])
def test_an_overlong_line_keeps_its_mask(tokenizer, words):
    sample = make_example(text="card " * words[0] + "[MASK]" + " card" * words[1]).sample
    tokens = spell(NumberTemplater(tokenizer, 64).template(sample), range(4))
    assert len(tokens) <= 64
    assert tokenizer.mask_token_id in tokens


def test_each_player_gets_one_name_that_the_text_does_not_already_use(tokenizer):
    templater = NameTemplater(tokenizer, 512)
    sample = make_example(text="i saw Robin and [Player2] [MASK]").sample
    text = NamedText(templater.template(sample), 4, templater)
    (robin,) = tokenizer.encode(" Robin", add_special_tokens=False)
    draws = [text.draw(np.random.default_rng(seed)) for seed in range(100)]
    for tokens, names in draws:
        assert len(set(names)) == 4
        assert robin not in names
        assert [names.index(each) for each in tokens if each in names] == [3, 0, 0, 2, 1]
    assert len({tuple(names) for _, names in draws}) > 90


def test_a_missing_language_model_is_named(tmp_path):
    with pytest.raises(InputError, match="neither a folder nor a name"):
        load_tokenizer(str(tmp_path / "absent"))


@given(count=st.integers(1, 300), size=st.integers(2, 20))
def test_batches_cover_every_sample_and_none_stands_alone(count, size):
    rng = np.random.default_rng(count)
    batches = shuffled_batches(rng.integers(5, 200, count), size, rng)
    assert set(np.concatenate(batches)) == set(range(count))
    assert all(2 <= len(rows) <= size for rows in batches)


def test_batches_hold_little_padding():
    rng = np.random.default_rng(0)
    lengths = rng.integers(50, 400, 2048)
    padded = sum(lengths[rows].max() * len(rows) for rows in shuffled_batches(lengths, 16, rng))
    assert padded < 1.05 * lengths.sum()


@pytest.mark.parametrize("words", [(900, 3), (3, 900), (900, 900), (63, 66)])
def test_a_long_line_is_tokenised_only_near_its_mask(tokenizer, words):
    said = ["card", "why", "yes", "took", "no"] * 200
    text = " ".join([*said[: words[0]], "[MASK]", *said[: words[1]]])
    sample = make_example(text=text, before=(), after=()).sample
    short, whole = NameTemplater(tokenizer, 64), NameTemplater(tokenizer, 10**6).template(sample)
    assert short.template(sample)[1:-1] == _trimmed(
        whole[1:-1], whole.index(tokenizer.mask_token_id) - 1, 62
    )
    assert max(len(text.split()) for text, _ in short._known) <= 66
