import csv
import shutil

import pandas as pd
import pytest
from typer.testing import CliRunner

from models.core import folders, saving
from pipeline.inputs import recording_folder
from pipeline.inputs.recording import Details, read_recording
from stages.cli import app
from tests.models.use.recordings import PLAYERS, TALK, meeting, untrained
from whom import InputError, predict


def whom(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture
def talks(tmp_path):
    meeting(tmp_path / "talks/monday.vtt")
    meeting(tmp_path / "talks/tuesday.txt", [("Eve", "Did you go?"), ("Fay", "No.")])
    return tmp_path / "talks"


@pytest.fixture
def ready(model, monkeypatch, tmp_path):
    monkeypatch.setattr(folders, "_READY_FOLDER", model)
    monkeypatch.chdir(tmp_path)


def test_the_ready_model_is_the_default_and_a_folder_of_its_name_wins(ready, model, talk, tmp_path):
    assert predict(talk).equals(predict(talk, model=model))
    assert whom("predict", talk).stdout == whom("predict", "ready", talk).stdout != ""
    assert whom("review", talk).exit_code == 0 and (tmp_path / "review.html").exists()
    untrained(tmp_path / "ready", ["pcr"])
    assert set(predict(talk).task) == {"pcr"}


def test_a_slip_in_the_arguments_is_named(ready, model, talk):
    assert "name the folder that holds them" in str(whom("predict", talk, talk).exception)
    assert "Name a transcript after it" in str(whom("predict", model).exception)


def test_a_folder_gives_each_file_its_own_answers_and_loads_the_model_once(
    model, talks, monkeypatch, capsys
):
    loaded, load = [], saving.load_model
    monkeypatch.setattr(saving, "load_model", lambda *given: loaded.append(1) or load(*given))
    table = predict(talks, model=model)
    assert len(loaded) == 2 and capsys.readouterr().err.count("not calibrated for sti and pcr") == 1
    for name, file in (("monday", "monday.vtt"), ("tuesday", "tuesday.txt")):
        alone = predict(talks / file, model=model)
        assert table[table.game == name].probabilities.tolist() == alone.probabilities.tolist()


def test_a_bad_file_is_named_and_does_not_stop_the_rest(model, talks, tmp_path):
    (talks / "broken.json").write_text("[{")
    result = whom("predict", model, talks, "-o", tmp_path / "answers.csv")
    assert result.exit_code == 1 and "broken.json" in str(result.exception)
    assert set(pd.read_csv(tmp_path / "answers.csv").game) == {"monday", "tuesday"}
    with pytest.raises(InputError, match=r"broken\.json"):
        predict(talks, model=model)


def test_a_meeting_in_several_files_is_answered_once_from_the_one_with_labels(model, talks):
    meeting(talks / "monday.txt")
    meeting(talks / "old/copy.csv", [*TALK[:-1], ("Bob", "Yes. [To Dee]")])
    assert set(predict(talks, model=model).game) == {"old-copy", "tuesday"}


def test_different_talks_of_one_name_are_both_answered(model, talks):
    meeting(talks / "monday.srt", [("Gus", "Are you in?"), ("Hal", "I am.")], gap=7)
    assert set(predict(talks, model=model).game) == {"monday.srt", "monday.vtt", "tuesday"}


def test_subfolders_are_read_but_not_whoms_own(model, talks):
    meeting(talks / "control/monday.vtt", [("Gus", "Are you in?"), ("Hal", "I am.")])
    (talks / "control/up").symlink_to(talks)
    (talks / "networks").mkdir()
    for name in ("whom-networks.json", "edges.csv"):
        (talks / "networks" / name).write_text("{}")
    assert set(predict(talks, model=model).game) == {"control-monday", "monday", "tuesday"}


def test_a_recording_needs_a_transcript_of_its_name(model, talks):
    (talks / "videos").mkdir()
    (talks / "videos/monday_1920x1080.mp4").touch()
    assert set(predict(talks, model=model).game) == {"monday", "tuesday"}
    (talks / "friday.m4a").touch()
    with pytest.raises(InputError, match=r"friday.m4a: this recording has no transcript"):
        predict(talks, model=model)


@pytest.mark.parametrize(
    "names",
    [
        ("video1234567890.mp4", "audio1234567890.m4a"),
        ("zoom_0.mp4", "audio_only.m4a"),
        ("GMT20240503-140301_Recording_1920x1080.mp4", "GMT20240503-140301_Recording.m4a"),
        ("mon.mov", "mon.wav"),
    ],
)
def test_a_video_and_its_sound_are_one_meeting(names, tmp_path, talk, monkeypatch):
    (folder := tmp_path / "zoom").mkdir()
    for name in (*names, "other.wav"):
        (folder / name).touch()
    (folder / "chat.txt").write_text("10:02:11\t From Ann Lee : Bob, can you hear me?\n")
    read, recording = [], read_recording(talk, Details())
    monkeypatch.setattr(
        recording_folder, "read_recording", lambda path, *_: read.append(path.name) or recording
    )
    recording_folder.read_folder(folder, Details(), [])
    assert sorted(read) == sorted([names[0], "other.wav"])


def test_a_corpus_has_its_own_rosters(model, talks, tmp_path):
    shutil.copytree(talks, tmp_path / "corpus/transcripts")
    rosters = f"game,players\nmonday,{'|'.join(PLAYERS)}\ntuesday,Eve|Fay|Gus\n"
    (tmp_path / "corpus/games.csv").write_text(rosters)
    table = predict(tmp_path / "corpus", model=model)
    assert list(table.probabilities.iloc[-1]) == ["Eve", "Fay", "Gus"]
    with pytest.raises(InputError, match="has its own"):
        predict(tmp_path / "corpus", model=model, players="Ann|Bob")


def test_answers_in_the_folder_are_replaced_until_someone_labels_them(model, talks):
    output = talks / "answers.csv"
    for _ in range(2):
        table = predict(talks, model=model, output=output, probabilities=talks / "p.csv")
    assert set(table.game) == {"monday", "tuesday"}
    with output.open(newline="") as file:
        rows = list(csv.DictReader(file))
    rows[0]["label"] = "Cy"
    with output.open("w", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    with pytest.raises(InputError, match="has been changed"):
        predict(talks, model=model, output=output)


@pytest.mark.parametrize("option", ["output", "probabilities"])
def test_a_transcript_in_the_folder_is_never_overwritten(model, talks, option):
    with pytest.raises(InputError, match="this is an input"):
        predict(talks, model=model, **{option: meeting(talks / "friday.csv")})


def test_tidy_probabilities_have_a_row_for_each_answer(model, talks, tmp_path):
    table = predict(talks, model=model, probabilities=tmp_path / "p.csv")
    tidy = pd.read_csv(tmp_path / "p.csv")
    assert ",".join(tidy) == "game,line,task,pronoun,sentence,answer,probability"
    expected = [pair for chances in table.probabilities for pair in chances.items()]
    assert tidy.answer.tolist() == [name for name, _ in expected]
    assert tidy.probability.tolist() == pytest.approx([p for _, p in expected], abs=1e-6)


def test_pseudonyms_leave_no_name_in_any_output(model, talks, tmp_path):
    meeting(talks / "monday.vtt", [*TALK, ("Ann", "And you? [To Cy]")])
    files = {"output": tmp_path / "a.csv", "probabilities": tmp_path / "p.csv"}
    for _ in range(2):
        table = predict(talks, model=model, pseudonyms=talks / "key.csv", **files)
    written = table.to_csv() + "".join(path.read_text() for path in files.values())
    assert [name for name in (*PLAYERS, "Eve", "Fay", "monday") if name in written] == []
    assert set(table.game) == {"G01", "G02"} and "monday,Dee" in (talks / "key.csv").read_text()
    assert whom("network", files["output"], "-o", tmp_path / "networks").exit_code == 0


def test_named_columns_hold_for_each_table_of_a_folder(model, tmp_path):
    (tmp_path / "a.csv").write_text("Wer,Was\nAnn,Did you go?\nBob,No.\n")
    table = predict(tmp_path, model=model, columns={"speaker": "Wer", "text": "Was"})
    assert table.speaker.tolist() == ["Ann"]
