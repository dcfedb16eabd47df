"""The page plays a sound recording line by line."""

import av
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from pipeline.results.review.playable import playable_sound
from pipeline.talk.speech.sound import RATE, open_sound
from pipeline.talk.transcripts.write import write_transcript
from stages.cli import app
from tests.models.use.recordings import untrained
from tests.pipeline.results.review.browser import chosen, misfits, press, retype, saved, visit
from tests.pipeline.results.review.reviews import doubtful_review, said_in, talk
from tests.pipeline.talk.speech.sounds import write_wav

LINES = talk("Ann: You?", "Bob: Mm.", "Cy: What?", "Bob: I said that I agree.", timed=True)


def beep(second, seconds=8):
    """A tone that lasts from `second` to the next."""
    time = np.arange(seconds * RATE) / RATE
    return 0.3 * np.sin(2 * np.pi * 440 * time) * (time // 1 == second)


def played(page, end):
    """The stretch that was played last, once the sound has stopped at `end`."""
    page.wait_for_function(f"() => media.paused && media.currentTime >= {end}")
    last = "media.played.length - 1"
    return page.evaluate(f"[media.played.start({last}), media.currentTime]")


def test_each_line_is_played_alone_and_a_voice_is_named_after_hearing_it(show, tmp_path):
    page = show(doubtful_review(LINES, sound=[write_wav(tmp_path / "a.wav", beep(2))]))
    page.wait_for_function("() => media.readyState > 1")
    assert page.text_content("#time") == "0:00 / 0:08" and not page.is_visible("#lost")
    page.click("#line-2")
    start, end = played(page, 3)
    assert start == pytest.approx(2, abs=0.1) and end < 4 and chosen(page) == 1
    press(page, "p")
    page.click("#names .hear >> nth=1")
    assert played(page, 7)[0] == pytest.approx(6, abs=0.1)  # Bob's longest line
    page.fill("#names input >> nth=1", "Dee")
    press(page, "Enter")
    assert said_in(saved(page, tmp_path / "a.csv"))[1] == "Dee: Mm."


def test_every_microphone_is_in_the_copy_at_its_own_time(show, tmp_path):
    beeps = [beep(1), beep(3), beep(6)]
    recording = [write_wav(tmp_path / f"{at}.wav", samples) for at, samples in enumerate(beeps)]
    page = show(doubtful_review(LINES, sound=recording))
    page.wait_for_function("() => media.readyState > 1")
    assert not page.is_visible("#lost")
    (copy,) = (tmp_path / "pages").glob("*.m4a")
    with av.open(str(copy)) as file:
        assert file.streams.audio[0].channels == 1
    with open_sound(copy) as sound:
        loud = [np.abs(sound.between(at + 0.1, at + 0.9)).max() > 0.1 for at in range(8)]
    assert np.flatnonzero(loud).tolist() == [1, 3, 6]
    written = copy.stat().st_mtime_ns
    assert playable_sound(recording, copy.parent).stat().st_mtime_ns == written


def test_the_saved_file_goes_back_into_predict_review_and_network(tab, tmp_path, monkeypatch):
    def whom(arguments):
        result = CliRunner().invoke(app, arguments.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return result.stderr

    monkeypatch.chdir(tmp_path)
    untrained(tmp_path / "model", ["sti"])
    lines = talk("Ann: Did you?", "Bob: Were you?", "Cy: Are you? Can you?", timed=True)
    write_transcript(tmp_path / "monday.vtt", lines)
    write_wav(tmp_path / "monday.wav", beep(2))
    whom("review model monday.vtt --sound monday.wav")
    visit(tab, tmp_path / "review.html")
    press(tab, "ArrowDown", "3")
    tab.click("#line-3 time")
    retype(tab, "Are you? |Can you?")
    press(tab, "v", "1")
    checked = ["Ann: Did you? [To Cy]", "Bob: Were you?", "Cy: Are you?", "Ann: Can you?"]
    assert said_in(saved(tab, tmp_path / "monday.csv")) == checked
    assert "2 answer(s) do not count" in whom("network monday.csv -o networks")

    whom("predict model monday.csv -o answers.csv")
    assert said_in(tmp_path / "answers.csv") == checked
    assert pd.read_csv("answers.csv").predicted.notna().tolist() == [True] * 4
    whom("review model monday.csv --sound monday.wav")
    visit(tab, tmp_path / "review.html")
    assert tab.text_content("#progress") == "1 checked" and not misfits(tab)
    assert tab.text_content("[data-filter=answered] span") == "4"
    assert tab.get_attribute("audio", "data-link") == "monday.wav"
