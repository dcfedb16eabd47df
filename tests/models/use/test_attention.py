"""From synthetic poses to the answers' files, the networks and the page."""

import json

import numpy as np
import pandas as pd
import pytest

import whom
from models.use.review import review_recording
from models.use.saved import SavedModel
from pipeline.inputs.recording import Details
from pipeline.sources.labelled.ami_poses import write_pose_file
from pipeline.talk.transcripts.types import Line
from pipeline.talk.transcripts.write import write_transcript
from tests.models.reader.talks import ALL_ANSWERS
from tests.models.use.recordings import PLAYERS, untrained
from tests.pipeline.people.rooms import Meeting


@pytest.fixture(scope="module")
def model(encoders, tmp_path_factory):
    options = {"language_model": encoders["bert"], "visual": "keypoints", "max_tokens": 64}
    options |= {"data": {"samples": ALL_ANSWERS}, "reader": {"components": 8, "members": 1}}
    return untrained(tmp_path_factory.mktemp("attention"), ["sti"], "reader", **options)


def filmed(folder, meeting):
    lines = [Line(0, e.start, e.end, PLAYERS[e.speaker], "Well then.") for e in meeting.turns]
    write_transcript(folder / "talk.vtt", lines)
    write_pose_file(folder / "poses.json.gz", meeting.poses().keypoints)
    options = {"poses": folder / "poses.json.gz", "pose_fps": meeting.fps, "players": PLAYERS}
    return folder / "talk.vtt", options


def test_heads_move_the_answers_and_the_networks_say_who_is_watched(model, tmp_path):
    meeting = Meeting()
    talk, options = filmed(tmp_path, meeting)
    seen = whom.predict(talk, model=model, output=tmp_path / "answers.csv", **options)
    blind = whom.predict(talk, model=model, players=PLAYERS)
    right = [
        np.mean(
            [row[PLAYERS[to]] for row, to in zip(e.probabilities, meeting.addressees, strict=True)]
        )
        for e in (seen, blind)
    ]
    assert right[0] > 1.5 * right[1]
    for answers in (seen, tmp_path / "answers.csv"):
        found = whom.network(answers)
        assert (found.people.attention_speaking > 3 * found.people.attention_silent).all()
        assert (found.people.attention_silent > 0).all()
        assert "whom_attention" not in found.events
    assert whom.network(blind).people.attention_speaking.isna().all()


def test_the_shares_have_pseudonyms_too(model, tmp_path):
    talk, options = filmed(tmp_path, Meeting())
    answers = tmp_path / "answers.csv"
    whom.predict(talk, model=model, output=answers, pseudonyms=tmp_path / "key.csv", **options)
    table = pd.read_csv(answers)
    assert set(json.loads(table.whom_attention[9])) == set(table.speaker)
    assert not set(table.speaker) & set(PLAYERS)


def test_a_minute_of_video_gets_no_say_and_the_user_is_told(model, tmp_path, capsys):
    talk, options = filmed(tmp_path, Meeting(60))
    seen = whom.predict(talk, model=model, **options)
    assert "from the words alone" in capsys.readouterr().err
    np.testing.assert_allclose(
        seen.confidence, whom.predict(talk, model=model).confidence, atol=1e-4
    )
    review_recording(SavedModel(model), talk, None, Details(**options), tmp_path / "a.html", True)
    assert "from the words alone" in (tmp_path / "a.html").read_text(encoding="utf-8")
