import pytest

from pipeline.base.errors import InputError
from pipeline.corpus.read import is_corpus, read_corpus, read_sound_part
from pipeline.corpus.types import Origin
from pipeline.talk.transcripts.run import read_game
from tests.pipeline.corpus.make import make_corpus

TALK = "Ann (00:01): Hi Bobby and Boss\nBob (00:02): Ho\n"


def corpus_of(root, game, **files):
    own = {"games.csv": f"game,players,split\n{game},Ann|Bob,val\n", "transcripts/g.txt": None}
    return make_corpus(root, own | {f"transcripts/{game}.txt": TALK} | files)


@pytest.fixture
def two(tmp_path):
    corpus_of(
        tmp_path / "all" / "games",
        "g1",
        **{"aliases.csv": "alias,player,game\nBobby,Bob,\nBoss,Bob,\nBoss,Ann,g1"},
        **{"corpus.json": '{"synthetic": true, "licence": "CC0"}'},
    )
    (tmp_path / "all" / "talks").symlink_to(corpus_of(tmp_path / "elsewhere", "t1"))
    return tmp_path / "all"


def test_folders_and_links_are_read_as_one_and_each_keeps_what_is_its_own(two):
    corpus = read_corpus(two)
    games = [(game.name, game.corpus, game.split) for game in corpus.games]
    assert games == [("g1", "games", "val"), ("t1", "talks", "val")]
    assert corpus.origins == (Origin("games", synthetic=True, licence="CC0"), Origin("talks"))
    assert corpus.part_of(corpus.games[1]).root == two / "talks"
    first_lines = [read_game(corpus, game)[1][0].text for game in corpus.games]
    assert first_lines == ["Hi [Player1] and [Player0]", "Hi Bobby and Boss"]


def test_one_corpus_is_its_own_only_part(two):
    corpus = read_corpus(two / "games")
    assert corpus.games[0].corpus is None
    assert corpus.part_of(corpus.games[0]) is corpus
    assert [origin.name for origin in corpus.origins] == ["games"]


@pytest.mark.parametrize(
    ("game", "files", "message"),
    [
        ("G1", {}, "1 game(s), such as 'G1', have the name of a game in games"),
        ("x", {"corpus.json": '{"rules": "mmsi"}'}, "third has the rules 'mmsi'"),
        ("x", {"games.csv": None}, "third: this folder has no games.csv"),
        ("x", {"games.csv": "x,Ann|Bob"}, "third/games.csv"),
    ],
)
def test_a_fault_in_one_corpus_is_named_and_the_others_are_still_read(two, game, files, message):
    corpus_of(two / "third", game, **files)
    faults = []
    assert {"g1", "t1"} <= {game.name for game in read_sound_part(two, faults).games}
    assert [message in str(fault) for fault in faults] == [True]


def test_a_moved_corpus_is_never_left_out_in_silence(two, tmp_path):
    (tmp_path / "elsewhere").rename(tmp_path / "moved")
    for path in (two, two / "talks"):
        with pytest.raises(
            InputError, match=r"talks: this link leads to .*elsewhere, which was mo"
        ):
            read_corpus(path)
    with pytest.raises(InputError, match=r"no such folder\. .*local\.yaml"):
        read_corpus(tmp_path / "elsewhere")


def test_a_backup_inside_a_corpus_does_not_stand_in_for_its_lost_table(tmp_path):
    corpus_of(corpus_of(tmp_path, "g1", **{"games.csv": None}) / "backup", "g1")
    assert not is_corpus(tmp_path)
    with pytest.raises(InputError, match=r"has no games\.csv"):
        read_corpus(tmp_path)
