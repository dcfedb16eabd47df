import pytest

from pipeline.base.errors import InputError
from pipeline.corpus.read import read_corpus
from pipeline.corpus.split.assign import assign_splits
from pipeline.corpus.split.settings import SplitSettings
from pipeline.sources.name_labels import import_name_labels
from pipeline.talk.transcripts.read import read_transcript

REPEATS = 12


def femininity(names):
    return [{"Ann": 1.0, "Bob": -1.0}.get(name, 0.0) for name in names]


def labelled(folder, said):
    """What becomes of a line that Cy says many times: each text, with its labels."""
    (folder / "in" / "transcripts").mkdir(parents=True)
    rows = "game,players,split\na,Ann|Bob|Cy|Sam,val\nb,Ann|Bob|Cy|Sam,test\n"
    (folder / "in" / "games.csv").write_text(rows)
    for game in "ab":
        (folder / "in" / "transcripts" / f"{game}.txt").write_text(f"Cy: {said}\n" * REPEATS)
    import_name_labels(folder / "in", folder / "out", femininity)
    return {
        (line.text, line.addressee, *(each.name for each in line.referents))
        for line in read_transcript(folder / "out" / "transcripts" / "a.csv")
    }


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Bob, who are you?", {("Who are you?", "Bob"), ("Bob, who are you?", "Bob")}),
        ("Who are you, Ann?", {("Who are you?", "Ann"), ("Who are you, Ann?", "Ann")}),
        ("Ann is lying.", {("She is lying.", None, "Ann"), ("Ann is lying.", None)}),
        ("I trust Bob.", {("I trust him.", None, "Bob"), ("I trust Bob.", None)}),
        ("It's Bob's card.", {("It's his card.", None, "Bob"), ("It's Bob's card.", None)}),
    ],
)
def test_a_name_gives_a_label_and_is_sometimes_taken_out(tmp_path, said, expected):
    assert labelled(tmp_path, said) == expected


@pytest.mark.parametrize(
    "said", ["Sam is lying.", "Cy, think hard.", "Ann and Bob said so.", "You or Bob is lying."]
)
def test_a_doubtful_name_gives_none_and_the_old_label_goes(tmp_path, said):
    assert labelled(tmp_path, f"{said} [To Sam]") == {(said, None)}


def test_every_game_is_for_training_and_test_games_stay_unseen(tmp_path):
    labelled(tmp_path, "Hello.")
    corpus = read_corpus(tmp_path / "out")
    assert [(game.name, game.split) for game in corpus.games] == [("a", "train")]
    assert corpus.provenance.source == "in, labelled by rule"
    with pytest.raises(InputError, match="exists already"):
        import_name_labels(tmp_path / "in", tmp_path / "out", femininity)


def test_games_that_a_study_would_draw_for_test_stay_unseen_too(tmp_path):
    (transcripts := tmp_path / "in" / "transcripts").mkdir(parents=True)
    for game in range(20):
        (transcripts / f"{game}.txt").write_text("Ann: Hello.\nBob: Hi.\n")
    rows = "".join(f"{game},Ann|Bob\n" for game in range(20))
    (tmp_path / "in" / "games.csv").write_text(f"game,players\n{rows}")
    splits = assign_splits(read_corpus(tmp_path / "in").games, SplitSettings())
    tested = {game for game, split in splits.items() if split == "test"}
    import_name_labels(tmp_path / "in", tmp_path / "out", femininity)
    assert tested
    assert {game.name for game in read_corpus(tmp_path / "out").games} == splits.keys() - tested

    rows = "".join(f"{game},Ann|Bob,test\n" for game in range(20))
    (tmp_path / "in" / "games.csv").write_text(f"game,players,split\n{rows}")
    with pytest.raises(InputError, match="all its games are test games"):
        import_name_labels(tmp_path / "in", tmp_path / "none", femininity)
