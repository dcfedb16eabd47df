import csv
import io

import pytest
from typer.testing import CliRunner

from pipeline.talk.transcripts.read import read_transcript
from stages.cli import app
from tests.models.tiny import make_card
from tests.models.use.recordings import PLAYERS, TALK, meeting, untrained
from tests.pipeline.base.video.clips import counting
from whom import InputError, predict


def test_each_you_line_and_pronoun_gets_a_real_name(model, talk, capsys):
    table = predict(talk, model=model)
    assert table[["line", "speaker", "task", "pronoun"]].fillna("").values.tolist() == [
        [1, "Bob", "sti", ""],
        [3, "Cy", "pcr", "he (1)"],
        [3, "Cy", "pcr", "his (2)"],
        [4, "Dee", "sti", ""],
        [4, "Dee", "pcr", "she (1)"],
    ]
    assert table.start.tolist() == [0.5, 4.5, 4.5, 6.5, 6.5] and table.label.isna().all()
    for row in table.itertuples():
        assert list(row.probabilities) == ["Bob", "Ann", "Cy", "Dee"]
        assert sum(row.probabilities.values()) == pytest.approx(1)
        assert row.probabilities[row.predicted] == row.confidence == max(row.probabilities.values())
    assert "trained on synthetic data" in capsys.readouterr().err


def test_every_line_on_request(model, talk, capsys):
    table = predict(talk, model=model, all_lines=True)
    assert table[table.task == "sti"].line.tolist() == [1, 2, 3, 4, 5]
    assert 'lines with "you" only' in capsys.readouterr().err


def test_the_models_own_settings_decide_the_lines_and_everyone(tmp_path, talk, capsys):
    data = {"samples": {"sti_lines": "all", "everyone": True}}
    table = predict(talk, model=untrained(tmp_path, ["sti"], data=data), players=PLAYERS)
    assert table.line.tolist() == [1, 2, 3, 4, 5]
    assert list(table.probabilities[0]) == [*PLAYERS, "Everyone"]
    assert sum(table.probabilities[0].values()) == pytest.approx(1)
    assert "no pcr task" in capsys.readouterr().err


def test_a_threshold_leaves_doubtful_answers_open(model, talk):
    full = predict(talk, model=model)
    threshold = full.confidence.max()
    table = predict(talk, model=model, min_confidence=threshold)
    assert table.predicted.isna().tolist() == (full.confidence < threshold).tolist()
    assert table.predicted.isna().any() and table.probabilities.equals(full.probabilities)


def test_silent_players_outsiders_and_aliases(model, tmp_path, capsys):
    path = meeting(tmp_path / "a.csv", [*TALK, ("Bobby", "And you?")])
    table = predict(path, model=model, players="Ann|Bob|Cy|Eve")
    assert set(table.speaker) == {"Bob", "Cy"} and "Eve" in table.probabilities[0]
    assert "2 line(s) get no answer" in capsys.readouterr().err
    (aliases := tmp_path / "aliases.csv").write_text("alias,player\nBobby,Bob\n")
    last = predict(path, model=model, aliases=aliases).iloc[-1]
    assert last.line == 6 and set(last.probabilities) == set(PLAYERS)


def test_no_question_gives_an_empty_table(model, tmp_path, capsys):
    table = predict(meeting(tmp_path / "a.srt", [("Ann", "Hi."), ("Bob", "Hi.")]), model=model)
    assert table.empty and "predicted" in table and "--all-lines" in capsys.readouterr().err


def test_a_text_model_says_that_it_ignores_the_video(model, talk, tmp_path, capsys):
    assert predict(talk, model=model, video=counting(tmp_path / "a.mp4")).equals(
        predict(talk, model=model)
    )
    assert "reads text alone" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".json", ".vtt", ".eaf"])
def test_each_format_holds_the_transcript_and_no_label(model, talk, tmp_path, suffix):
    for _ in range(2):  # a file that nobody corrected may be replaced
        predict(talk, model=model, output=(output := tmp_path / f"out{suffix}"))
    lines = read_transcript(output)
    assert [(line.speaker, line.text) for line in lines] == TALK
    assert not any(line.addressee or line.referents for line in lines)


def test_the_command_prints_csv_in_which_text_stays_text(model, tmp_path):
    said = [("=Ann", "=SUM(A1) for you, Zoë"), ("@Bob", "Did you type [MASK] or [Player3]?")]
    path = meeting(tmp_path / "$(x) #1.json", said)
    printed = CliRunner().invoke(app, ["predict", str(model), str(path)]).stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert [row["line"] for row in rows] == ["1", "2"]
    assert rows[0]["text"].endswith(said[0][1]) and rows[1]["text"] == said[1][1]
    assert {row["predicted"] for row in rows} <= {"'=Ann", "'@Bob"}
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "@"))]


def test_a_failure_leaves_the_earlier_result(model, talk, tmp_path, monkeypatch):
    predict(talk, model=model, output=(output := tmp_path / "out.csv"))
    before = output.read_bytes()

    def cut_short(path, *_, **__):
        path.write_bytes(b"line,st")
        raise KeyboardInterrupt

    monkeypatch.setattr(type(output), "write_text", cut_short)
    with pytest.raises(KeyboardInterrupt):
        predict(talk, model=model, output=output, all_lines=True)
    assert output.read_bytes() == before and set(tmp_path.iterdir()) == {talk, output}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_confidence": 70}, "Give 0 to 1"),
        ({"min_confidence": float("nan")}, "Give 0 to 1"),
        ({"offset": float("inf")}, "--offset"),
        ({"players": "Ann"}, "needs 2 to"),
        ({"players": ["Ann|Bob", "Cy"]}, "holds |"),
        ({"output": "out.srt"}, "does not write predictions"),
        ({"output": "talk.vtt"}, "would be lost"),
        ({"video": "missing.mp4"}, "no such video"),
        ({"video": "poses.json"}, "Give it as --poses"),
        ({"video": "a.mp4", "offset": 60}, "no line starts within"),
        ({"poses": "poses.json"}, "--pose-fps"),
        ({"poses": "a.mp4", "pose_fps": 5}, "no such pose file"),
        ({"pose_fps": 5}, "none was given"),
        ({"anchors": "anchors.csv"}, "Add --video"),
    ],
)
def test_refusals(model, talk, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "poses.json").write_text("[]")
    counting(tmp_path / "a.mp4", 30)
    with pytest.raises(InputError) as error:
        predict(talk, model=model, **options)
    assert message in str(error.value)


def test_a_roster_too_long_for_the_papers_network_is_refused(talk, tmp_path):
    (tmp_path / "model.json").write_text(make_card(kind="paper").model_dump_json())
    with pytest.raises(InputError, match="slots for 6 players, and the roster has 7"):
        predict(talk, model=tmp_path, players=[*PLAYERS, "Eve", "Fay", "Gus"])


def test_a_model_of_names_alone_is_refused(talk, tmp_path):
    with pytest.raises(InputError, match="only mpp"):
        predict(talk, model=untrained(tmp_path, ["mpp"]))


def test_the_speaker_is_never_the_addressee_whatever_the_weights(model, talk):
    lines = predict(talk, model=model, all_lines=True).query("task == 'sti'")
    assert [row.probabilities[row.speaker] for row in lines.itertuples()] == [0] * 5
