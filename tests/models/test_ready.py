"""The model that comes with whom, on made-up talk that a new user might try first."""

import re
import sys
from pathlib import Path

import pytest

import whom
from models.core.folders import READY, model_folder, read_card, task_folders
from stages.tools.study import make_study
from tests.helpers import ROOT, run
from tests.models.use.recordings import meeting
from tests.stages.study.studies import repro

pytestmark = pytest.mark.usefixtures("ready_model")

OPENING = [
    ("Ann", "Right, so we need to decide about the budget today."),
    ("Cy", "I think the first plan is far too expensive."),
    ("Dee", "It is, but the second one takes a year longer."),
    ("Bob", "Either way we have to tell them by Friday."),
    ("Cy", "That does not leave much time."),
]


def answers_to(tmp_path, *lines, task="sti"):
    table = whom.predict(meeting(tmp_path / "talk.vtt", [*OPENING, *lines]))
    return table[(table.line > len(OPENING)) & (table.task == task)]


@pytest.mark.parametrize(
    "text",
    [
        "Bob, what do you think?",
        "What do you think, Bob?",
        "What do you think Bob?",
        "Thanks Bob.",
        "Bob what do you think",
        "bob what do you think",
    ],
)
def test_a_name_that_calls_someone_outweighs_the_order_of_turns(tmp_path, text):
    answers = answers_to(tmp_path, ("Ann", text), ("Cy", "Can I say one more thing first?"))
    assert answers.predicted.iloc[0] == "Bob"


def test_a_name_that_is_said_of_someone_does_not_call_them(tmp_path):
    answers = answers_to(tmp_path, ("Ann", "Did you ask Bob?"), ("Cy", "No, not yet."))
    assert answers.predicted.iloc[0] == "Cy"


def test_someone_who_is_spoken_of_is_not_spoken_to_though_they_answer(tmp_path):
    answers = answers_to(tmp_path, ("Ann", "Bob has the slides."), ("Bob", "No, I don't."))
    assert answers.predicted.iloc[0] != "Bob"


def test_a_first_use_gives_no_warning(tmp_path, caplog):
    assert len(whom.predict(ROOT / "examples" / "meeting.vtt")) > 10
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_a_back_channel_is_to_nobody(tmp_path):
    answers = answers_to(tmp_path, ("Ann", "Mm."), ("Cy", "So we had better start now."))
    assert answers.predicted.iloc[0] == "Nobody"


@pytest.mark.parametrize(
    "text", ["Okay, does anybody have another idea?", "What do you all think?"]
)
def test_a_question_for_the_group_is_to_everyone(tmp_path, text):
    answers = answers_to(tmp_path, ("Ann", text))
    assert answers.predicted.iloc[0] == "Everyone"


def test_a_paragraph_is_answered_by_sentence(tmp_path):
    answers = answers_to(tmp_path, ("Ann", "Bob, what do you think? Dee, get the tape."))
    assert answers.predicted.tolist() == ["Bob", "Dee"]
    assert answers.sentence.tolist() == ["Bob, what do you think?", "Dee, get the tape."]


@pytest.mark.parametrize(
    ("question", "reply", "referent"),
    [
        ("Did you call my mother?", "Yes, she was out.", "Absent"),
        ("Did you ask Bob?", "Yes, he said no.", "Bob"),
    ],
)
def test_a_pronoun_means_a_player_or_someone_absent(tmp_path, question, reply, referent):
    answers = answers_to(tmp_path, ("Ann", question), ("Cy", reply), task="pcr")
    assert answers.predicted.tolist() == [referent]


def test_it_is_small_and_calibrated_and_credits_its_sources():
    folder = model_folder(Path(READY))
    assert sum(path.stat().st_size for path in folder.rglob("*.*")) < 20e6
    for card in map(read_card, task_folders(folder).values()):
        assert card.is_calibrated and not card.edited_code
        for source in card.trained_on.sources:
            assert source.licence and source.credit


def test_fine_tuning_learns_a_correction_and_keeps_the_pronouns(tmp_path):
    """In this group, the line of thanks is for Dee, who never speaks next to it."""

    def talk(label=""):
        return [*OPENING, ("Ann", f"Thanks for the coffee.{label}"), ("Bob", "Is he late?")] * 20

    corpus, study = tmp_path / "checked", tmp_path / "tuned"
    for game in "abc":
        meeting(corpus / "transcripts" / f"{game}.csv", talk(" [To Dee]"))
    rows = "".join(f"{game},Ann|Bob|Cy|Dee\n" for game in "abc")
    (corpus / "games.csv").write_text(f"game,players\n{rows}")
    make_study(study, corpus, "fine-tune")
    repro(study)

    model, new = study / "results" / "model", meeting(tmp_path / "new.vtt", talk())
    before, after = whom.predict(new), whom.predict(new, model=model)
    thanks = before.text.str.startswith("Thanks")
    chance = [table[thanks].probabilities.str["Dee"].mean() for table in (before, after)]
    assert chance[0] < 0.2 and chance[1] > chance[0] + 0.2
    assert after[after.task == "pcr"].equals(before[before.task == "pcr"])
    assert sum(path.stat().st_size for path in model.rglob("*.*")) < 20e6


def test_a_transcript_needs_few_modules_and_none_for_video_or_speech():
    script = (
        "import atexit, sys\nfrom stages.cli import main\n"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr))\nmain()"
    )
    done = run(sys.executable, "-c", script, "predict", "examples/meeting.vtt", cwd=ROOT)
    loaded = done.stderr.splitlines()[-1].split()
    ours = {name for name in loaded if name.partition(".")[0] in ("pipeline", "models", "stages")}
    assert "models.reader.model" in ours and len(ours) <= 130
    # A model's card has a section of settings for each of these, and needs no more of them.
    sections = ("pipeline.people.pose", "pipeline.people.players", "pipeline.inputs.windows")
    settings = {"pipeline.people", *sections, *(f"{section}.settings" for section in sections)}
    media = r"video|speech|people|pose|lips|windows|features|visual|media"
    assert not [name for name in ours - settings if re.search(media, name)]
    assert not {"av", "cv2", "onnxruntime", "faster_whisper", "transformers"}.intersection(loaded)
