"""Workbooks in Excel's old format, .xls."""

import pytest
import xlwt

from pipeline.base.errors import InputError
from pipeline.talk.transcripts.read import read_transcript

HEADER = {(0, 0): "speaker", (0, 1): "text"}


def workbook(path, cells):
    book = xlwt.Workbook()
    sheet = book.add_sheet("talk")
    for place, value in (HEADER | cells).items():
        sheet.write(*place, value)
    book.save(str(path))
    return path


def test_a_transcript_is_read(tmp_path):
    (line,) = read_transcript(workbook(tmp_path / "a.xls", {(1, 0): "Zoë", (1, 1): "Hi."}))
    assert (line.speaker, line.text) == ("Zoë", "Hi.")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (dict.fromkeys(((row, 1) for row in range(1, 2000)), "word " * 6000), "cells hold more"),
        ({(65535, 255): "x"}, "reaches IV65536"),
    ],
)
def test_one_that_would_expand_past_the_limits_is_refused(tmp_path, cells, message):
    with pytest.raises(InputError, match=message):
        read_transcript(workbook(tmp_path / "a.xls", cells))


def test_one_that_is_cut_short_is_refused(tmp_path):
    path = workbook(tmp_path / "a.xls", {(1, 0): "Ann", (1, 1): "Hi."})
    path.write_bytes(path.read_bytes()[:1500])
    with pytest.raises(InputError, match="damaged"):
        read_transcript(path)
