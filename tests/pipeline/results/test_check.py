import json
import sys

import av
import numpy as np

from pipeline.results.check import as_text, check_corpus
from tests.helpers import run, whom
from tests.pipeline.corpus.make import make_corpus


def test_the_counts_of_werewolf_youtube(data):
    report = json.loads(whom("check", data / "werewolf-youtube", "--json").stdout)
    assert (report["games"], report["utterances"]) == (151, 20059)
    assert report["samples"]["mpp"] == {"train": 2236, "val": 375, "test": 758}
    assert [each["speaker"] for each in report["not_on_roster"]] == ["Announcer"]


def test_the_counts_of_ami(data):
    report = json.loads(whom("check", data / "ami", "--json", "--all-lines").stdout)
    assert report["samples"]["sti"] == {"train": 1364, "val": 142, "test": 573}


def test_samples_are_counted_by_task(tmp_path):
    transcript = (
        "Ann (00:01): Did you see him[Bob], Bob? [To Bob]\n"
        "Bob (00:02): Ann and Ann again, said he. [To Ann]\n"
        "Timer (00:03): Ann, you have ten seconds. [To Ann]\n"
    )
    root = make_corpus(tmp_path, {"transcripts/g.txt": transcript})
    for all_lines, sti in ((False, 1), (True, 2)):
        samples = check_corpus(root, all_lines).samples
        assert {task: samples[task]["train"] for task in samples} == {
            "sti": sti,
            "pcr": 1,
            "mpp": 3,
        }


def test_faults_in_tables_and_transcripts_are_listed_together(tmp_path):
    files = {
        "games.csv": "game,players\ng,Ann|Bob\nh,Ann|Bob\ni,Ann|Bob\nj,Ann|Bob",
        "transcripts/h.txt": "Ann (00:01): Hi\nBob (00:02): Ho [To Cy]",
        "transcripts/i.csv": "start,speaker,text\n1,Ann,Hi\nsoon,Bob,Ho",
    }
    result = whom("check", make_corpus(tmp_path, files), "--json", check=False)
    assert result.returncode == 1
    assert all(place in result.stderr for place in ("games.csv:5:", "h.txt:2:", "i.csv:3:"))
    report = json.loads(result.stdout)
    assert (report["games"], [fault["line"] for fault in report["faults"]]) == (1, [5, 2, 3])


def test_near_misses_and_outsiders_are_listed_until_they_have_an_alias(tmp_path, capsys):
    files = {
        "games.csv": "game,players\ng,Chris|Mitchell|Mike|Ann Quinn",
        "transcripts/g.txt": "Chris (00:01): Make it quick, Mitch. Like Quinn did.\n"
        "Mike (00:02): Chirs lied. Ask Chirs or mike.\nMitchel (00:03): No.\nTimer (00:04): Stop.",
    }
    findings = check_corpus(make_corpus(tmp_path, files))
    assert [(m.alias, m.player, m.count, m.line) for m in findings.suggested_aliases] == [
        ("Chirs", "Chris", 2, 2),
        ("Mitch", "Mitchell", 1, 1),
        ("Quinn", "Ann Quinn", 1, 1),
        ("mike", "Mike", 1, 2),
    ]
    outsiders = [(each.speaker, each.resembles) for each in findings.not_on_roster]
    assert outsiders == [("Mitchel", "Mitchell"), ("Timer", None)]
    assert "Chirs,Chris" in as_text(findings) and "is this Mitchell?" in as_text(findings)
    assert "with no line: Mitchell, Ann Quinn" in capsys.readouterr().err

    rows = [f"{miss.alias},{miss.player}" for miss in findings.suggested_aliases]
    (tmp_path / "aliases.csv").write_text("\n".join(["alias,player", "Mitchel,Mitchell", *rows]))
    findings = check_corpus(tmp_path)
    assert (findings.suggested_aliases, len(findings.not_on_roster)) == ([], 1)
    assert sum(findings.samples["mpp"].values()) == 5


def test_lines_and_anchors_are_held_against_the_video(tmp_path, capsys):
    files = {
        "games.csv": "game,players,offset\ng,Ann|Bob,-1.5\nh,Ann|Bob,",
        "transcripts/g.txt": "Ann (00:01): Early\nBob (00:03): Within\nAnn (00:04): Late",
        "transcripts/h.txt": "Ann (00:01): Hi",
        "videos/h.mp4": "not a video",
        "anchors.csv": "game,time,player,x,y\ng,1,Ann,10,10\ng,1,Bob,100,10",
    }
    with av.open(str(make_corpus(tmp_path, files) / "videos" / "g.mp4"), "w") as video:
        stream = video.add_stream("mpeg4", rate=5, width=64, height=48)
        for _ in range(10):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8))))
        video.mux(stream.encode())
    findings = check_corpus(tmp_path)
    assert "g.txt:1: 2 line(s) start outside g.mp4 (64×48, 2.0 s)" in capsys.readouterr().err
    assert findings.lines_outside_video == 2
    assert [fault.file.name for fault in findings.faults] == ["anchors.csv", "h.mp4"]
    assert "the anchor of Bob" in findings.faults[0].cause


def test_a_text_corpus_loads_neither_torch_nor_ffmpeg(tmp_path):
    code = (
        "import sys, pathlib; from pipeline.results.check import check_corpus;"
        "print(check_corpus(pathlib.Path(sys.argv[1])).games, {'torch', 'av'} & set(sys.modules))"
    )
    assert run(sys.executable, "-c", code, make_corpus(tmp_path, {})).stdout == "1 set()\n"
