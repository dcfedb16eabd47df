import pytest

from pipeline.talk.samples.sentences import sentence_spans


@pytest.mark.parametrize(
    "sentences",
    [
        ["[Player1], what do you think?", "[Player3], get the tape."],
        ["Ask Dr. Lee.", "No!", 'She said "go."', "so I went"],
        ["Well... it cost 3.50 at J. Crew"],
        [""],
    ],
)
def test_a_line_is_cut_between_its_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences
