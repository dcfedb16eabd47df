"""With lines damaged at random, each spoken line is in the result or named in a message."""

import random
import re

import pytest

from pipeline.base.errors import InputError
from tests.pipeline.talk.transcripts import exports
from tests.pipeline.talk.transcripts.samples import read

TALK = exports.talk(30)
TRIALS = 14
SLIPS = ["no name", "wrapped", "run on", "page number", "row lost", "mark lost", "letter in a time"]


def damaged(block, said, slip, rng):
    """That slip in an utterance's rows or, where it cannot happen, another. Its words stay."""
    rows = block.split("\n")
    own = next(n for n, row in enumerate(rows) if said.words in row)
    others = [n for n, row in enumerate(rows) if row.strip() and n != own]
    marks = [match.start() for match in re.finditer(r"[:\[\]()\t#|<>*]", block)]
    clocks = [match.start() for match in re.finditer(r"(?<=\d)[:.]\d", block)]
    slips = {
        "wrapped": lambda: block.replace(" from ", "\nfrom "),
        "run on": lambda: block.rstrip("\n ") + " ",
        "page number": lambda: f"{block}Page 2\n",
        "no name": lambda: block.replace(said.name, ""),
    }
    if others:
        lost = rng.choice(others)
        slips["row lost"] = lambda: "\n".join(rows[:lost] + rows[lost + 1 :])
    if marks:
        mark = rng.choice(marks)
        slips["mark lost"] = lambda: block[:mark] + block[mark + 1 :]
    if clocks:
        clock = rng.choice(clocks)
        slips["letter in a time"] = lambda: f"{block[: clock + 1]}O{block[clock + 2 :]}"
    return slips[slip if slip in slips else rng.choice(sorted(slips))]()


def named_lines(messages):
    """The numbers of the lines that messages point to."""
    lists = re.findall(r"\.\w+:(\d+): |\(also ([\d, ]+)", messages)
    return {int(number) for pair in lists for number in re.findall(r"\d+", " ".join(pair))}


@pytest.mark.parametrize("name", exports.TEXTS | exports.UNTIMED)
def test_no_spoken_line_is_lost_in_silence(tmp_path, capsys, name):
    rng = random.Random(name)
    readable = 0
    for trial in range(TRIALS):
        opening, blocks = exports.blocks(name, TALK)
        hit = rng.sample(range(len(TALK)), 1 if trial < len(SLIPS) else 3)
        for count, index in enumerate(hit):
            slip = rng.choice(SLIPS) if count else SLIPS[trial % len(SLIPS)]
            blocks[index] = damaged(blocks[index], TALK[index], slip, rng)
        rows, top = [], opening.count("\n") + 1
        for block in blocks:
            rows.append(set(range(top, top + block.count("\n") + 1)))
            top += block.count("\n")
        near = {index + step for index in hit for step in (-1, 0, 1)} & set(range(len(TALK)))
        try:
            lines = read(tmp_path, name, opening + "".join(blocks))
        except InputError as error:
            # A refusal points at the damage, so refusing every file would not pass.
            assert {fault.line for fault in error.faults} <= set().union(*(rows[n] for n in near))
            continue
        readable += 1
        named = named_lines(capsys.readouterr().err)
        for index, said in enumerate(TALK):
            found = [line for line in lines if f"card{index}x" in line.text]
            assert len(found) == 1 or named & rows[index], blocks[index]
            if index not in near:
                assert [(line.speaker, line.text) for line in found] == [(said.name, said.words)]
    assert readable
