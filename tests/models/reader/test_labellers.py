import numpy as np
import pytest

from models.reader.labellers import leaning_to_everyone
from tests.models.reader.talks import examples_in, reader_card


def test_a_talk_leans_to_everyone_by_its_labels_against_its_corpus(encoders, tmp_path):
    def talk(name, to_everyone, to_one):
        text = "Ann: Yes. [To Everyone]\n" * to_everyone + "Ann: No. [To Bob]\n" * to_one
        return examples_in(tmp_path, f"{text}Cy: Mm. [To Nobody]\n", card, name=name)

    card = reader_card(encoders["roberta"])
    lecture, chat = talk("lecture", 6, 0), talk("chat", 0, 6)
    # Half of all are to Everyone. With six more such lines, a talk has 9 to 3, or 3 to 9.
    assert leaning_to_everyone(lecture + chat) == pytest.approx([np.log(3)] * 7 + [-np.log(3)] * 7)
    assert not leaning_to_everyone(talk("mixed", 2, 5)).round(6).any()
    assert not leaning_to_everyone(chat).any()
