"""Each line, meeting and mention counts once, however the answers reach `whom network`."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import whom
from pipeline.base.errors import InputError
from pipeline.base.text import text
from pipeline.results.answer_files import read_answer_files
from pipeline.talk.transcripts.read import read_games, read_transcript
from pipeline.talk.transcripts.write import write_transcript
from tests.models.use.recordings import meeting, untrained
from tests.pipeline.results.answered import PLAYERS, answers_file, edit, guess, said
from tests.pipeline.results.test_networks import TALK, pairs

TARGETS = st.sampled_from([*PLAYERS, "Everyone", "Nobody"])
SENTENCES = st.lists(st.tuples(TARGETS, TARGETS, st.none() | TARGETS), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return untrained(tmp_path_factory.mktemp("model"), data={"samples": {"sti_lines": "all"}})


@settings(max_examples=25)
@given(talk=st.lists(st.tuples(st.sampled_from(PLAYERS), SENTENCES), min_size=1, max_size=5))
def test_nobody_sends_more_lines_than_they_speak(tmp_path_factory, talk):
    lines = said(*[(name, " ".join(f"Go {n}." for n in range(len(s)))) for name, s in talk])
    answers, labels = [], []
    for row, (speaker, sentences) in enumerate(talk):
        for place, (first, second, label) in enumerate(sentences):
            span = (6 * place, 6 * place + 5) if sentences[1:] else None
            chances = {first: 0.3, second: 0.7} if first != second else {first: 1.0}
            answers.append(guess(row, sentence=span, **chances))
            labels.append(label or ("Everyone" if second == speaker else ""))
    path = answers_file(tmp_path_factory.mktemp("answers") / "a.csv", talk=(lines, answers))
    edit(
        path,
        lambda rows: [row.update(label=label) for row, label in zip(rows, labels, strict=True)],
    )
    result = whom.network(path)
    assert (result.people.sent <= result.people.lines).all()
    assert result.groups.sent.item() <= result.groups.lines.item() == len(talk)
    assert (result.edges.speaker != result.edges.addressee).all()
    spoken = result.edges.speaker.map(result.people.set_index("person").lines)
    assert (result.edges.high <= spoken).all()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("cells", [{"label": "Cy"}, {"predicted": "Cy"}])
def test_a_correction_wins_in_any_order_and_under_any_name(tmp_path, order, cells):
    paths = [tmp_path / "answers.csv", tmp_path / "corrected.csv"]
    for path in paths:
        write_transcript(path, *TALK)
    edit(paths[1], lambda rows: rows[2].update(cells))
    result = whom.network(paths[::order])
    assert len(result.groups) == 1 and pairs(result.edges)["Bob", "Cy"] == 1


def test_labels_that_only_the_other_copy_has_are_named(tmp_path, capsys):
    paths = [answers_file(tmp_path / name, talk=TALK) for name in ("a.csv", "b.csv")]
    for row, path in enumerate(paths):
        edit(path, lambda rows, row=row: rows[2 * row].update(label="Cy"))
    whom.network(paths)
    assert "a.csv: 1 label(s) of 'talk' do not count" in capsys.readouterr().err


def test_an_older_table_with_a_meeting_under_two_suffixes_counts_it_once(tmp_path):
    path = answers_file(tmp_path / "a.csv", **{"mon.txt": TALK, "mon.vtt": TALK, "tue": TALK})
    assert list(whom.network(path).groups.game) == ["mon.vtt", "tue"]


def saved_on_the_page(path, time, change):
    table = pd.read_csv(answers_file(path, talk=TALK), dtype=str).assign(saved=time)
    change(table)
    table.to_csv(path, index=False)
    return path


def test_the_last_copy_that_the_page_saved_wins_and_its_outdated_answers_do_not_count(
    tmp_path, capsys
):
    def label_all(table):
        table.loc[table.task == "sti", "label"] = "Everyone"

    def retype(table):
        table.loc[2, ["model_record", "predicted", "probabilities"]] = "outdated", None, None
        table.loc[3, "line"] = "7.1"

    later = saved_on_the_page(tmp_path / "later.csv", "2026-01-02T10:00:00.000Z", retype)
    earlier = saved_on_the_page(tmp_path / "earlier.csv", "2026-01-01T10:00:00.000Z", label_all)
    result = whom.network([later, earlier, answers_file(tmp_path / "a.csv", talk=TALK)])
    assert result.people.sent.tolist() == [1.3, 0, 0]
    warnings = capsys.readouterr().err
    assert "later.csv:4: 1 answer(s) do not count" in warnings and "have no row" not in warnings


def test_a_silent_person_called_na_can_be_a_label(tmp_path):
    answer = guess(0, players=("Ann", "Bob", "NA"), Bob=1.0)
    path = answers_file(tmp_path / "a.csv", talk=(said(("Ann", "You?"), ("Bob", "No.")), [answer]))
    edit(path, lambda rows: rows[0].update(label="NA"))
    assert pairs(whom.network(path).edges) == {("Ann", "NA"): 1}


@pytest.mark.parametrize("output", ["a.csv", "a.json", None])
@pytest.mark.parametrize(("name", "case"), [("Chip", str), ("Cy", str.lower)])
def test_mentions_by_an_alias_or_in_small_letters_are_counted(model, tmp_path, output, name, case):
    talk = [("Ann", case(f"So {name} is late.")), ("Robert", case("Yes.")), ("Cy", case("No."))]
    talk[0] = "Ann", f"{talk[0][1]} [To Bob]"
    (aliases := tmp_path / "aliases.csv").write_text("alias,player\nChip,Cy\nRobert,Bob\n")
    output = output and tmp_path / output
    options = {"model": model, "players": PLAYERS, "aliases": aliases, "output": output}
    table = whom.predict(meeting(tmp_path / "talk.vtt", talk), **options)
    result = whom.network(output or table)
    assert pairs(result.mentions) == {("Ann", "Cy"): 1}
    assert result.people.lines.tolist() == [1, 1, 1]


def test_a_table_that_lacks_a_talk_of_its_folder_is_refused(model, tmp_path):
    meeting(tmp_path / "talks/monday.vtt")
    (tmp_path / "talks/broken.json").write_text("[{")
    with pytest.raises(InputError, match=r"broken\.json"):
        whom.predict(tmp_path / "talks", model=model, output=(path := tmp_path / "a.csv"))
    with pytest.raises(InputError, match="not whole"):
        whom.network(path)
    assert list(whom.network(pd.read_csv(path).drop(columns="left_out")).groups.game) == ["monday"]


def test_answers_may_be_larger_than_a_transcript(tmp_path, monkeypatch):
    path = answers_file(tmp_path / "a.csv", one=TALK, two=TALK)
    monkeypatch.setattr(text.read_text, "__defaults__", (100,))
    with pytest.raises(InputError, match="the limit is 100"):
        read_transcript(meeting(tmp_path / "talk.csv"))
    assert len(read_answer_files([path])) == len(read_games(path)) == 2


def test_a_very_long_line_is_written_once_and_reads_back_in_any_order(tmp_path):
    line = " ".join(["Then he went on and on about it."] * 1500)  # 49,499 characters
    answers = [
        guess(0, Bob=1.0),
        *(guess(0, (33 * n + 5, 33 * n + 7), Cy=1.0) for n in range(1500)),
    ]
    path = answers_file(tmp_path / "a.csv", talk=(said(("Ann", line)), answers))
    assert path.stat().st_size < 300_000
    edit(path, lambda rows: (rows[9].update(label="Bob"), rows.reverse()))
    assert pairs(whom.network(path).mentions) == {("Ann", "Bob"): 1, ("Ann", "Cy"): 1}
    (read,) = read_transcript(path)
    assert (read.text, [each.name for each in read.referents]) == (line, ["Bob"])
