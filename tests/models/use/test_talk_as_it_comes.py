from types import SimpleNamespace

import numpy as np
import pytest

from models.pointer import inputs, lines
from models.use.caveats import looks_english
from pipeline.talk.samples.questions import YOU
from tests.models.use.recordings import TALK, meeting, untrained
from tests.pipeline.base.video.clips import counting
from whom import InputError, predict

SPANISH = [("Ana", "Ya he dicho que no me parece bien."), ("Luis", "Pues yo no lo he visto nunca.")]


def test_only_other_languages_get_a_warning(model, talk, tmp_path, capsys):
    predict(talk, model=model)
    assert "English" not in capsys.readouterr().err
    predict(meeting(tmp_path / "reunión.vtt", SPANISH), model=model)
    assert "does not look like English" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        ("Was hast du gesagt? Ich war also in der Stadt, wo es so schön ist.", False),
        ("We hebben het er al over gehad, en dat is ook zo in de stad.", False),
        ("我们今天开会讨论一下这个问题，你觉得怎么样？" * 3, False),
        ("Mm-hmm. Okay. Remote control, titanium casing, twelve fifty, right? Yeah.", True),
        ("Mm.", True),
    ],
)
def test_words_that_other_languages_share_do_not_pass_for_english(text, is_english):
    assert looks_english([text]) == is_english


@pytest.mark.parametrize("online", [False, True])
def test_a_transcript_with_no_times_is_answered_from_its_context(tmp_path, online):
    model = untrained(tmp_path / "model", data={"samples": {"online": online}})
    tables = []
    for talk in (TALK, [TALK[0], ("Cy", "No, no."), *TALK[2:]]):
        (path := tmp_path / "a.txt").write_text("".join(f"{who}: {said}\n" for who, said in talk))
        tables.append(predict(path, model=model, players="Ann|Bob|Cy|Dee"))
    assert tables[0].start.isna().all() and np.isfinite(tables[0].confidence).all()
    assert tables[0].confidence.iloc[-1] != tables[1].confidence.iloc[-1]
    with pytest.raises(InputError, match="has no times"):
        predict(path, model=model, video=counting(tmp_path / "a.mp4"))


def test_a_hundred_players_are_answered(bert, tmp_path):
    names = [f"Guest{chr(97 + row // 10)}{chr(97 + row % 10)}" for row in range(100)]
    talk = [(name, "no") for name in names[:-1]] + [(names[-1], "did you")]
    data = {"samples": {"context_before": 100}}
    model = untrained(tmp_path / "model", ["sti"], "pointer", language_model=bert, data=data)
    (chances,) = predict(meeting(tmp_path / "a.vtt", talk), model=model).probabilities
    assert list(chances) == names
    assert [name for name in names if not chances[name]] == names[-1:]  # the speaker


def test_a_long_line_is_read_once_for_all_its_pronouns(model, tmp_path, monkeypatch):
    read = []
    has_you = SimpleNamespace(search=lambda text: read.append(len(text)) or YOU.search(text))
    monkeypatch.setattr(lines, "YOU", has_you)
    text = " ".join(f"I know that he took card {number}." for number in range(50))
    path = meeting(tmp_path / "a.vtt", [("Ann", text), ("Bob", "No.")])
    shared = predict(path, model=model)
    assert len(shared) == 50 and len(text) <= sum(read) < 2 * len(text)
    monkeypatch.setattr(inputs, "_whole_line", lambda _: None)
    assert shared.equals(predict(path, model=model))
