import logging

import pytest

from pipeline.base.errors import InputError, muted, notice, warn
from pipeline.results.guard import guard_output
from pipeline.talk.transcripts.read import read_transcript

RAW = "start,speaker,text\n1,Ann,Are you sure?\n2,Bob,Yes\n"
LABELLED = "start,speaker,text,addressee\n1,Ann,Are you sure?,Bob\n2,Bob,Yes,\n"


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_an_input_is_refused_under_any_name(tmp_path):
    source = written(tmp_path / "talk.csv", RAW)
    (tmp_path / "link.csv").symlink_to(source)
    for output in (source, tmp_path / "link.csv"):
        with pytest.raises(InputError, match="is an input"):
            guard_output(output, [None, source])


@pytest.mark.parametrize(
    "name", ["games.csv", "anchors.csv", "transcripts/a.csv", "one/poses/a.json", "sti/model.json"]
)
def test_what_is_read_in_a_folder_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="is an input"):
        guard_output(written(tmp_path / name, RAW), [tmp_path])


def test_an_earlier_output_beside_the_inputs_is_replaced(tmp_path):
    sheet = "game,task,start,speaker,text,label,predicted,confidence\na,sti,1,Ann,you,Bob,Bob,1\n"
    guard_output(written(tmp_path / "scores.csv", sheet), [tmp_path])
    guard_output(written(tmp_path / "review.html", "<p>predicted"), [tmp_path])


def test_labels_are_replaced_only_by_lines_that_have_them(tmp_path):
    raw, labelled = written(tmp_path / "a.csv", RAW), written(tmp_path / "b.csv", LABELLED)
    for kept in ((), read_transcript(raw)):
        with pytest.raises(InputError, match="1 label"):
            guard_output(labelled, [raw], kept)
    guard_output(labelled, [], read_transcript(labelled))


def test_a_labelled_file_with_a_slip_in_it_is_kept(tmp_path):
    slipped = tmp_path / "b.csv"
    slipped.write_text(LABELLED.replace("2,Bob", "soon,Bob"), encoding="utf-16")
    with pytest.raises(InputError, match="someone has edited"):
        guard_output(slipped)


def test_messages_go_through_logging_and_can_be_muted(capsys, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("whom"), "propagate", True)
    with muted():
        warn("unseen")
    warn("100% odd")
    notice("done")
    assert capsys.readouterr().err == "warning: 100% odd\ndone\n"
    assert ("whom", logging.WARNING, "100% odd") in caplog.record_tuples
