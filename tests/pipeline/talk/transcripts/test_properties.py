import csv
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.base.errors import InputError
from pipeline.base.text.numbers import format_clock, parse_time
from pipeline.base.text.text import tidy
from pipeline.corpus.types import Alias, Game
from pipeline.talk.transcripts.anonymise import anonymise
from pipeline.talk.transcripts.labels import pronoun_spans
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.table import load_utterances, write_utterances
from pipeline.talk.transcripts.types import MASK, PLAYER_TAG, Answer, Line, Referent, has_times
from pipeline.talk.transcripts.write import PREDICTION_SUFFIXES, WRITTEN_SUFFIXES, write_transcript
from tests.pipeline.talk.transcripts.samples import FORMS, GAME, LINES, read, said

NAMES = ["Ann", "Bob Lee", "Zoë", "O'Neil", "李明", "Иван", "SPEAKER_00", "Wu, Cy (Guest)"]
AWKWARD_NAMES = ["<script>", "=A1", "a & b", "Note: me", "the one who sits here", "007", "default"]
AWKWARD_WORDS = [
    *(
        "he",
        "She",
        "his",
        "her",
        "him",
        "you",
        "42",
        "Ann:",
        "10:30",
        "(00:12):",
        "-->",
        "-",
        "NOTE",
    ),
    *(
        "=SUM(A1)",
        "'=1",
        "@x",
        '"',
        "'",
        ",",
        ";",
        "|",
        "&amp;",
        "&",
        "<i>",
        "<v Bob>",
        "</v>",
        "\\",
    ),
    *("<script>", "<mask>", "[MASK]", "[Player3]", "[crosstalk 00:04:04]", "{\\an8}", "]]>", "NA"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@st.composite
def conversations(draw):
    names = st.sampled_from(NAMES + AWKWARD_NAMES)
    any_word = st.text(st.characters(exclude_characters="[("), max_size=6)
    lines = []
    for number in range(draw(st.integers(1, 5))):
        text = tidy(" ".join(draw(st.lists(st.sampled_from(AWKWARD_WORDS) | any_word, max_size=6))))
        spans = [span for span in pronoun_spans(text) if draw(st.booleans())]
        referents = tuple(Referent(*span, draw(st.sampled_from(NAMES))) for span in spans)
        start = draw(st.sampled_from([0, 5000]) | st.integers(0, 8_000_000)) / 1000
        speaker = draw(names | st.just("") if number else names)
        addressee = draw(st.sampled_from([None, "Everyone", "Unknown", "Nobody", *NAMES]))
        lines.append(Line(number, start, None, speaker, text, addressee, referents))
    return lines


@pytest.mark.parametrize("suffix", WRITTEN_SUFFIXES)
@given(conversations())
def test_any_conversation_survives_a_round_trip(folder, suffix, lines):
    write_transcript(folder / f"a{suffix}", lines)
    assert said(read_transcript(folder / f"a{suffix}")) == said(lines)


@pytest.mark.parametrize("suffix", WRITTEN_SUFFIXES[1:])
@settings(max_examples=20)
@given(conversations(), st.integers(1, 99_000))
def test_end_times_survive_where_the_format_has_them(folder, suffix, lines, milliseconds):
    lines = [replace(line, end=round(line.start + milliseconds / 1000, 3)) for line in lines]
    write_transcript(path := folder / f"a{suffix}", lines)
    assert [line.end for line in read_transcript(path)] == [line.end for line in lines]


@pytest.mark.parametrize("suffix", PREDICTION_SUFFIXES)
@settings(max_examples=50)
@given(conversations(), st.sampled_from([None, "Everyone", *NAMES, *AWKWARD_NAMES]))
def test_an_unchecked_prediction_is_never_a_label(folder, suffix, lines, answer):
    guesses = [
        Answer(index, "pcr" if span else "sti", span, answer, 0.6, {"Ann": 0.6, "Zoë": 0.4})
        for index, line in enumerate(lines)
        for span in [None, *pronoun_spans(line.text)]
    ]
    write_transcript(path := folder / f"a{suffix}", lines, guesses)
    assert said(read_transcript(path)) == said(lines)


@settings(max_examples=50)
@given(conversations())
def test_no_cell_that_we_write_is_a_formula(folder, lines):
    write_transcript(folder / "a.csv", lines)
    with (folder / "a.csv").open(encoding="utf-8", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[:1] in list("=+-@")]


SCRAPS = st.sampled_from([*'\n\t ,;:"<>[](){}-0\\&', "", "null", "9" * 30, "-->", "[To ", "\x00"])
DAMAGE = st.lists(
    st.tuples(st.integers(0, 3000), st.integers(0, 9), SCRAPS), min_size=1, max_size=4
)


@pytest.mark.parametrize("name", FORMS)
@settings(max_examples=25)
@given(DAMAGE)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(folder, name, damage):
    text = FORMS[name]
    for place, length, scrap in damage:
        place %= len(text)
        text = text[:place] + scrap + text[place + length :]
    assert said(read(folder, name, FORMS[name])) == said(LINES)
    try:
        lines = read(folder, name, text)
        anonymise(lines, GAME, (), folder / name)
    except InputError as error:
        assert all(each.file == folder / name and each.cause and each.fix for each in error.faults)
    else:
        assert all(line.start >= 0 for line in lines) == has_times(lines)
        assert not any("\n" in line.text for line in lines)


@given(st.integers(0, 360_000_000), st.sampled_from(".,"))
def test_a_clock_reads_back_to_the_millisecond(milliseconds, mark):
    assert parse_time(format_clock(milliseconds / 1000).replace(".", mark)) == milliseconds / 1000


# Each way to say a name, and whose it is.
ROSTER = Game("g", ("Mitchell", "Zoë Quinn", "José", "Иван", "李明", "Chris Lee", "Chris Wu"))
SAYINGS = {"Mitchell": 0, "Mitch": 0, "Zoë": 1, "Zoe Quinn": 1, "Dr. Quinn": 1, "José": 2}
SAYINGS |= {"Jose": 2, "Иван": 3, "李明": 4, "Chris Lee": 5, "Chris Wu": 6, "Chris": None}
ANY_NAME = re.compile(
    "Mitch|Zo[eë]|Quinn|Jos[eé]|Иван|李明|Chris|Lee|Wu|Everyone|To ", re.IGNORECASE
)
LABELS = st.sampled_from([name for name, player in SAYINGS.items() if player is not None])
PIECES = st.one_of(
    st.tuples(
        st.just("name"),
        st.sampled_from(list(SAYINGS)),
        st.sampled_from(["{}", "{}'s", "“{}”", "({})", "@{}?", "{}’ll"]),
    ),
    st.tuples(
        st.just("pronoun"),
        LABELS,
        st.sampled_from(["he[{}]", "Her ([{}])", "him [{}],", "she's[{}]", "his[ {} ]"]),
    ),
    st.tuples(
        st.just("word"),
        st.just(""),
        st.sampled_from(["so", "there", "[MASK]", "[Player3]", "<mask>"]),
    ),
)


@given(
    st.lists(PIECES, max_size=8),
    LABELS,
    st.sampled_from(["[To {}]", "(To {})", "[to {}]", "(to {})", "[TO: {}]."]),
    st.sampled_from(["mitchell", "ZOË", "Chris", "Jose's mum", "Mitch and Иван", "Timer"]),
)
def test_no_label_and_no_name_is_left_in_an_utterance(folder, pieces, addressee, form, speaker):
    words = " and ".join(pattern.format(name) for _, name, pattern in pieces)
    lines = read(folder, "a.txt", f"{speaker} (00:01): {words} {form.format(addressee.lower())}")
    (utterance,) = anonymise(lines, ROSTER, [Alias("Mitch", "Mitchell")], Path("a.txt"))

    assert not ANY_NAME.search(f"{utterance.speaker_name} {utterance.text}")
    assert MASK not in utterance.text
    # A label that stayed in the text would be one more tag.
    mentioned = [SAYINGS[name] for kind, name, _ in pieces if kind == "name" and name != "Chris"]
    assert [int(tag) for tag in PLAYER_TAG.findall(utterance.text)] == mentioned
    assert utterance.addressee == SAYINGS[addressee]
    referents = [SAYINGS[name] for kind, name, _ in pieces if kind == "pronoun"]
    assert [pronoun.player for pronoun in utterance.pronouns] == referents
    assert [utterance.text[each.start : each.end] for each in utterance.pronouns] == [
        lines[0].text[start:end] for start, end in pronoun_spans(lines[0].text)
    ]
    write_utterances(folder / "a.parquet", [utterance])
    assert load_utterances(folder / "a.parquet") == [utterance]
