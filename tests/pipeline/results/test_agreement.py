import json

import pytest

from pipeline.base.errors import InputError
from pipeline.results.agreement import as_text, measure_agreement
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.write import write_transcript
from tests.helpers import whom

NAMES = {"b": "Bob", "c": "Cy", "e": "Everyone", "B": "bobby"}


def copy(path, addressees, referents="--"):
    """A line by Ann for each letter, with `-` for no label; then a line by Bob and one by Cy."""
    rows = [
        f"Ann (00:{n:02}): Did you see card {n}? " + (f"[To {NAMES[to]}]" if to in NAMES else "")
        for n, to in enumerate(addressees)
    ]
    he, his = (f"[{NAMES[each]}]" if each in NAMES else "" for each in referents)
    rows += [f"Bob (01:00): So he{he} has his{his} card.", "Cy (01:01): No."]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(rows))
    return path


def test_alpha_and_the_lines_that_differ(tmp_path):
    one, other = copy(tmp_path / "a.txt", "bbccb", "cc"), copy(tmp_path / "b.txt", "bccc-", "cb")
    write_transcript(other := tmp_path / "b.eaf", read_transcript(tmp_path / "b.txt"))
    sti, pcr = json.loads(whom("agreement", one, other, "--json").stdout).values()
    # 8 values, 3 Bob and 5 Cy, of which 2 are in a pair that differs.
    assert sti["alpha"] == pytest.approx(1 - (2 / 8) / (2 * 3 * 5 / (8 * 7)))
    assert (sti["n"], sti["labelled_once"]) == (4, 1)
    assert [(item["line"], item["labels"]) for item in sti["disagreements"]] == [(2, ["Bob", "Cy"])]
    assert pcr["alpha"] == pytest.approx(1 - (2 / 4) / (2 * 3 * 1 / (4 * 3)))
    assert [item["pronoun"] for item in pcr["disagreements"]] == ["his (2)"]
    text = whom("agreement", one, other).stdout
    assert "0.533" in text and "a.txt:2: [sti] Ann: Did you see card 1?" in text


def test_three_corpora_with_gaps_and_an_alias(tmp_path):
    for name, labels in {"x": "bce", "y": "Bc-", "z": "cce"}.items():
        copy(tmp_path / name / "transcripts" / "g.txt", labels)
    (tmp_path / "x" / "games.csv").write_text("game,players\ng,Cy|Bob|Ann")
    (tmp_path / "x" / "aliases.csv").write_text("alias,player\nBobby,Bob")
    results = measure_agreement([tmp_path / name for name in "xyz"])
    # 2 Bob, 4 Cy and 2 Everyone. The first item has 4 ordered pairs that differ, each weighing 1/2.
    assert results["sti"].alpha == pytest.approx(1 - (2 / 8) / ((64 - 4 - 16 - 4) / (8 * 7)))
    assert (results["pcr"].alpha, results["pcr"].n) == (None, 0)


def test_a_corrected_typo_or_an_added_line_does_not_shift_the_labels(tmp_path, capsys):
    one, other = copy(tmp_path / "a.txt", "bcbc"), copy(tmp_path / "b.txt", "bcbc")
    other.write_text("Cy (00:00): Wait. [To Bob]\n" + other.read_text().replace("card 2", "cart 2"))
    sti = measure_agreement([one, other])["sti"]
    assert (sti.alpha, sti.n) == (1, 4)
    assert "b.txt:1: 1 of its 7 lines are not in" in capsys.readouterr().err


def test_one_answer_throughout_has_no_alpha(tmp_path):
    copies = [copy(tmp_path / name, "bb") for name in ("a.txt", "b.txt")]
    assert measure_agreement(copies)["sti"].alpha is None


def test_copies_that_cannot_be_compared_are_refused(tmp_path):
    one, bare = copy(tmp_path / "a.txt", "bc"), copy(tmp_path / "b.txt", "--")
    (other := tmp_path / "c.txt").write_text("Di (00:01): Something else. [To Everyone]")
    for copies, message in [
        ([one], "two or more"),
        ([one, one], "given twice"),
        ([one, tmp_path], "files and folders"),
        ([one, bare], "no line or pronoun is labelled in two"),
        ([one, other], "copies of the same transcript"),
    ]:
        with pytest.raises(InputError, match=message):
            measure_agreement(copies)


def test_reply_links_are_compared_though_a_copy_has_an_added_line(tmp_path):
    header = "speaker,text,replies_to\n"
    (one := tmp_path / "a.csv").write_text(f"{header}Ann,Who?,0\nBob,Me.,1\nCy,No.,2\nAnn,Oh.,3")
    rows = "Cy,Wait.,0\nAnn,Who?,0\nBob,Me.,2\nCy,No.,2\nAnn,Oh.,1"
    (other := tmp_path / "b.csv").write_text(header + rows)
    results = measure_agreement([one, other])
    reply = results["reply"]
    # The last link of b.csv is to the added line, and does not count. Of the other 6 values,
    # 2 are to no line, 3 are one line back and 1 is two back; 2 are in a pair that differs.
    assert reply.alpha == pytest.approx(1 - (2 / 6) / ((36 - 4 - 9 - 1) / (6 * 5)))
    assert (reply.n, reply.labelled_once) == (3, 1)
    assert [(item.text, item.labels) for item in reply.disagreements] == [("No.", ["2", "1"])]
    assert "[reply] Cy: No." in as_text(results, [one, other])
