"""Correcting the transcript itself: speakers, words, splits, joins and voices."""

from dataclasses import replace

import pytest

from pipeline.results.networks.run import network
from pipeline.talk.transcripts.read import read_transcript
from tests.pipeline.results.review.browser import chosen, misfits, press, reload, retype, saved
from tests.pipeline.results.review.reviews import doubtful_review, edges, said_in, talk

SAID = [
    "Ann: Did you see it?",
    "Bob: No he hid it. Where?",
    "Cy: Under the table.",
    "Ann: Thank you.",
    "Bob: Shall we go on?",
]
LINES = talk(*SAID, timed=True)


@pytest.fixture
def page(show):
    return show(doubtful_review(LINES))


@pytest.fixture
def file(tab, tmp_path):
    return lambda: saved(tab, tmp_path / "game.csv")


def test_two_keys_mend_a_speaker_and_the_outdated_answers_are_not_counted(page, file):
    page.click("#line-2")
    press(page, "v", "3")  # the model said that this line is to Cy, who now speaks it
    assert said_in(file()) == [SAID[0], "Cy: No he hid it. Where?", *SAID[2:]]
    assert page.text_content("#progress") == "1 checked · 3 outdated · not saved"
    assert edges(file()) == {
        **{("Ann", "Bob"): 0.5, ("Ann", "Cy"): 0.25},
        **{("Bob", "Cy"): 0.5, ("Bob", "Ann"): 0.25},
    }
    assert page.locator("#counts button").count() == 2  # the counts of 0.5


def test_a_label_to_the_new_speaker_is_shown_as_no_longer_fitting(page, file):
    press(page, "j", "3", "k", "v", "3")
    assert said_in(file())[0] == "Cy: Did you see it?"
    assert misfits(page)[0].endswith("said to Cy, but Cy is now its speaker.")
    press(page, "z")
    assert said_in(file())[0] == "Ann: Did you see it? [To Cy]" and not misfits(page)


def test_the_mouse_gives_a_line_to_someone_new_who_can_then_be_spoken_to(page, file):
    page.click("#line-1 .said .name")
    page.click("#options >> text=Someone new")
    page.click("#line-2")
    page.click("#options >> text=Speaker 4")
    assert said_in(file())[:2] == ["Speaker 4: Did you see it?", f"{SAID[1]} [To Speaker 4]"]
    assert edges(file())["Bob", "Speaker 4"] == 1


def test_doubtful_speakers_come_up_first(show, file):
    confidences = {1: 0.9, 2: 0.4, 3: 0.5, 4: 0.55}
    lines = [replace(e, speaker_confidence=confidences.get(row)) for row, e in enumerate(LINES)]
    page = show(doubtful_review(lines, confidences=dict.fromkeys(range(1, 5), 0.9)))
    assert page.text_content("[data-filter=doubtful] span") == "4"
    press(page, "j")
    for line, key in ((2, "Enter"), (3, "3"), (4, "j"), (4, "Enter")):
        assert (chosen(page), page.text_content("#question")) == (line, "Who says this?")
        press(page, key)
    assert (chosen(page), page.text_content("#question")) == (0, "Who is Ann talking to?")
    read = read_transcript(file())
    assert [line.speaker for line in read] == ["Ann", "Bob", "Cy", "Cy", "Bob"]
    assert [line.speaker_confidence for line in read] == [None, 0.9, 1, 1, 1]


def test_retyped_words_keep_their_labels_and_new_pronouns_can_be_labelled(page, file):
    page.click("#line-2")
    press(page, "1", "k", "ArrowDown", "3", "k")
    retype(page, ' =She said,  "he hid it". ')
    press(page, "ArrowDown", "a")
    assert said_in(file())[1] == 'Bob: =She[Absent] said, "he[Cy] hid it". [To Ann]'


@pytest.mark.parametrize(("words", "fault"), [("Go [to Bob] on", "label"), ("|Go on", "cursor")])
def test_what_cannot_be_kept_stays_in_the_box(page, file, words, fault):
    press(page, "j")
    retype(page, words)
    assert fault in page.text_content("#note") and page.is_visible("#editor")
    press(page, "Escape")
    assert said_in(file()) == SAID


def test_a_click_on_save_keeps_the_words_that_are_being_typed(page, tmp_path):
    press(page, "j", "w")
    page.fill("#editor textarea", "Did you hear it?")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(tmp_path / "a.csv")
    assert said_in(tmp_path / "a.csv")[0] == "Ann: Did you hear it?"


def test_a_line_is_split_joined_and_removed_and_each_step_can_be_undone(page, file):
    page.click("#line-2")
    press(page, "ArrowDown", "1", "k")
    retype(page, "No he hid it. |Where?")
    press(page, "v", "1")
    split = ["Bob: No he[Ann] hid it.", "Ann: Where?"]
    assert said_in(file()) == [SAID[0], *split, *SAID[2:]]
    times = [(line.start, line.end) for line in read_transcript(file())[1:3]]
    assert times == [(2, 2.65), (2.65, 3)]  # after 13 of 20 letters
    page.click("#line-4")
    press(page, "3")
    page.click("#line-3")
    retype(page, "")
    page.click("[data-key=m]")
    reload(page)
    assert said_in(file()) == [SAID[0], *split, "Ann: Thank you. Shall we go on? [To Cy]"]
    assert read_transcript(file())[-1].end == 9
    press(page, *"zzzzzz")
    assert said_in(file()) == SAID and len(edges(file())) == 6


def test_two_voices_are_joined_and_named(page, file):
    press(page, "j", "3", "3", "p")
    page.select_option("#names select >> nth=2", label="same as Bob")
    page.fill("#names input >> nth=1", "Robert")
    press(page, "Enter")
    expected = [text.replace("Bob:", "Robert:").replace("Cy:", "Robert:") for text in SAID]
    assert said_in(file()) == [f"{expected[0]} [To Robert]", *expected[1:]]
    assert "said to Bob, but Bob is now its speaker" in misfits(page)[0]
    assert edges(file()) == {("Ann", "Robert"): 1.75}
    assert page.locator(".tag").all_text_contents() == ["Ann", "Robert"]


def test_an_earlier_name_in_the_words_is_still_a_mention(show, file):
    page = show(doubtful_review(talk("Ann: Mm.", "Bob: I agree with Ann.", "Cy: Mm.")))
    page.click("#line-2")
    press(page, "3", "p")
    page.fill("#names input >> nth=0", "Dr Lee")
    press(page, "Enter")
    mentions = network(file()).mentions.query("lines > 0")
    assert mentions[["speaker", "about", "lines"]].values.tolist() == [["Bob", "Dr Lee", 1]]
