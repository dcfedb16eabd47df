import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pipeline.base.errors import InputError
from pipeline.base.text.numbers import parse_number
from pipeline.base.text.sheets import write_csv
from pipeline.corpus.anchors import read_anchors
from pipeline.corpus.read import read_corpus
from pipeline.corpus.types import Alias, Anchor, Game
from pipeline.corpus.write import write_corpus_json, write_games
from tests.pipeline.corpus.make import make_corpus

TABLES = {
    "games.csv": "game,players,split,pose_fps,offset\ng,Ann|Zoë,train,2.5,-1.5\n",
    "anchors.csv": "game,time,player,x,y\ng,1.250,zoë,1204.5,300\n",
    "aliases.csv": "alias,player,game\nZo,Zoë,g\nAnnie,ann,\n",
}
SAVED = {
    "clean": lambda text: text,
    "bom": lambda text: text.encode("utf-8-sig"),
    "excel-unicode": lambda text: text.replace(",", "\t").encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "european": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted-commas": lambda text: re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', text),
    "header-case": lambda text: re.sub(
        ".*", lambda m: m[0].title().replace("_", " "), text, count=1
    ),
    "empty-rows": lambda text: "\n,,\n" + text.replace("\n", "\n,,\n\n"),
    "title": lambda text: f"Our study, 2024\n\n{text}",
    "spaces": lambda text: text.replace(",", " , ").replace("|", " | "),
    "index-column": lambda text: "," + text.replace("\n", "\n0,").removesuffix("0,"),
}


@pytest.mark.parametrize("way", SAVED)
def test_tables_read_the_same_however_they_are_saved(tmp_path, way):
    corpus = read_corpus(make_corpus(tmp_path, {n: SAVED[way](t) for n, t in TABLES.items()}))
    assert corpus.games == (Game("g", ("Ann", "Zoë"), split="train", pose_fps=2.5, offset=-1.5),)
    assert corpus.anchors == (Anchor("g", 1.25, 1, 1204.5, 300),)
    assert corpus.aliases == (Alias("Zo", "Zoë", "g"), Alias("Annie", "Ann"))


@pytest.mark.parametrize("text", ["1200.5", "1200,5", "1,200.5", "1.200,5", "1 200,5", "1.2005e3"])
def test_a_number_with_one_reading_is_read(text):
    assert parse_number(text, "x") == 1200.5


def test_odd_game_names_stay_as_they_are_and_find_their_files(tmp_path, capsys):
    names = [
        "007",
        "7",
        "a#b  c",
        "v1.2",
        "$(x)",
        "=1+1",
        "-x",
        "a*",
        "[a]",
        "2024_01_15",
        "é",
        "NA",
    ]
    files = {f"transcripts/{name}.txt": "" for name in names} | {"transcripts/g.txt": None}
    files |= {"videos/v1.2.MOV": "", "videos/v1.2.MOV.dvc": "", "poses/007.json.gz": ""}
    files |= {"videos/e\u0301.mp4": "", "videos/.DS_Store": "", "videos/v1.mp4": ""}
    write_games(
        make_corpus(tmp_path, files) / "games.csv", [Game(n, ("A", "B"), pose_fps=5) for n in names]
    )
    corpus = read_corpus(tmp_path)
    assert [game.name for game in corpus.games] == names
    assert corpus.transcripts == {name: tmp_path / "transcripts" / f"{name}.txt" for name in names}
    assert (sorted(corpus.videos), list(corpus.poses)) == (["v1.2", "é"], ["007"])
    assert re.findall(r"not used by any game: (.*?)\. To", capsys.readouterr().err) == ["v1.mp4"]


GAMES = "game,players\n"
ANCHORS = "game,time,player,x,y\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("games.csv", None, "has no games.csv"),
        ("games.csv", GAMES, "lists no games"),
        ("games.csv", "g,Ann|Bob", "there is no header row"),
        ("games.csv", GAMES + "../g,Ann|Bob", ":2: the game '../g' cannot be a file's name"),
        ("games.csv", GAMES + "g,Ann|Bob\nG,Ann|Bob", ":3: the game 'G' is already on line 2"),
        ("games.csv", GAMES + "7,Ann|Bob", "dropped leading zeros"),
        ("games.csv", GAMES + "g,Ann,Bob", "more cells than the header"),
        ("games.csv", GAMES + 'g,"Ann, Bob"', "reads as one name"),
        ("games.csv", GAMES + "g,Ann||Bob", "an empty name"),
        ("games.csv", GAMES + "g,Ann|ann", "on the roster twice"),
        ("games.csv", GAMES + "g,Ann|Everyone", "is a label"),
        ("games.csv", GAMES + "g," + "|".join(f"P{n}" for n in range(101)), "the limit is 100"),
        ("games.csv", "game,players,split\ng,Ann|Bob,tset", "Write train, val or test"),
        ("games.csv", "game,players,pose_fps\ng,Ann|Bob,0", "`pose_fps` is 0"),
        ("games.csv", "game,players,pose_ids\ng,Ann|Bob,yes", "Write players"),
        ("poses/g.json", "", "games.csv:2: g.json does not say how many frames a second"),
        ("transcripts/g.vtt", "", "g.txt and g.vtt are both for one game"),
        ("anchors.csv", ANCHORS + "g,1,Cy,1,1", ":2: 'Cy' is not on the roster of g"),
        ("anchors.csv", ANCHORS + "h,1,Ann,1,1", "the game 'h' is not in games.csv"),
        ("anchors.csv", ANCHORS + 'g,1.5,Ann,"1,500",1', "`x` is 1,500, which is ambiguous"),
        ("anchors.csv", "game;time;player;x;y\ng;1,5;Ann;1.500;1", "`x` is 1.500, which is ambig"),
        ("anchors.csv", ANCHORS + "g,1,Ann,inf,1", "not a number"),
        ("aliases.csv", "alias,player\nAnn,Annie", "'Annie' is not on any roster"),
        ("aliases.csv", "alias,player\nA,Ann\nA,Bob", ":3: in g, 'A' already means Ann"),
        ("aliases.csv", "alias,player,game\nBob,Ann,g", "'Bob' is another player in g"),
        ("corpus.json", '{"version": 4}', "Upgrade whom"),
        ("corpus.json", '{"columns": {"Said": "text"}}', "'Said' is not a field"),
        ("corpus.json", '{"licence": 4}', "`licence` is not text"),
        ("games.csv", "game,players,order\ng,Ann|Bob,left", "Write lips"),
        ("corpus.json", '{"rule": "mmsi"}', "the key 'rule' is not known"),
        ("corpus.json", '{"rules": "paper"}', "`rules` is 'paper'"),
        ("corpus.json", '{"synthetic": "no"}', "neither true nor false"),
    ],
)
def test_a_fault_names_its_cause(tmp_path, name, content, message):
    with pytest.raises(InputError) as error:
        read_corpus(make_corpus(tmp_path, {name: content}))
    assert len(error.value.faults) == 1
    assert message in str(error.value)


def test_all_faults_come_at_once_and_none_follows_from_another(tmp_path):
    files = {
        "games.csv": GAMES + "g,Ann|Bob\nh,Cy|Cy\ni,Ann|Bob",
        "anchors.csv": ANCHORS + "h,1,Cy,1,1\ng,x,Ann,1,1",
        "aliases.csv": "alias,player\nCyril,Cy",
    }
    with pytest.raises(InputError) as error:
        read_corpus(make_corpus(tmp_path, files))
    places = [(fault.file.name, fault.line) for fault in error.value.faults]
    assert places == [("games.csv", 3), ("games.csv", 4), ("anchors.csv", 3)]


def test_anchors_for_one_game_need_no_game_column(tmp_path):
    (tmp_path / "a.csv").write_text("time,player,x,y\n1:02,Bob,3,4")
    assert read_anchors(tmp_path / "a.csv", [Game("g", ("Ann", "Bob"))]) == (
        Anchor("g", 62, 1, 3, 4),
    )


def test_a_recording_stands_in_for_a_missing_transcript(tmp_path, capsys):
    files = {"games.csv": GAMES + "".join(f"{game},Ann|Bob\n" for game in "ghij")}
    files |= dict.fromkeys(["videos/g.wav", "videos/h.MP3", "videos/i.wav", "videos/i.mp4"], "")
    with pytest.raises(InputError, match="'j' has no transcript"):
        read_corpus(make_corpus(tmp_path, files))
    corpus = read_corpus(tmp_path, transcribed={"j"})
    assert [game.name for game in corpus.games] == list("ghij")
    assert {name: path.name for name, path in corpus.recordings.items()} == {
        "h": "h.MP3",
        "i": "i.mp4",
    }
    assert (list(corpus.videos), capsys.readouterr().err) == (["i"], "")


def test_corpus_json_reads_back(tmp_path):
    write_corpus_json(make_corpus(tmp_path, {}), rules="mmsi", synthetic=True, benchmark="ego4d")
    corpus = read_corpus(tmp_path)
    assert (corpus.rules, corpus.synthetic, corpus.benchmark) == ("mmsi", True, "ego4d")


MILLISECONDS = st.integers(0, 5_000_000).map(lambda count: count / 1000)
NAMES = st.sampled_from(["Ann", "Lee, Bo", '"Al"', "=Cy", "'=Di", "李明", "a;b", "Nan", "Zoë"])


@settings(max_examples=50)
@given(
    st.builds(
        Game,
        name=st.just("g"),
        players=st.lists(NAMES, min_size=2, unique=True).map(tuple),
        recording=st.none() | NAMES,
        split=st.sampled_from([None, "train", "val", "test"]),
        pose_fps=st.none() | st.floats(0.1, 240),
        pose_ids_are_players=st.booleans(),
        order_by_lips=st.booleans(),
        reference_time=st.none() | MILLISECONDS,
        offset=MILLISECONDS.map(lambda seconds: -seconds),
    ),
    st.tuples(MILLISECONDS, MILLISECONDS, MILLISECONDS),
)
def test_any_game_anchor_and_alias_read_back(tmp_path_factory, game, numbers):
    root, (time, x, y) = make_corpus(tmp_path_factory.mktemp("corpus"), {}), numbers
    write_games(root / "games.csv", [game])
    write_csv(root / "anchors.csv", ["player", "time", "x", "y"], [[game.players[1], time, x, y]])
    write_csv(root / "aliases.csv", ["alias", "player"], [["@Boss", game.players[0]]])
    corpus = read_corpus(root)
    assert corpus.games == (game,)
    assert corpus.anchors == (Anchor("g", time, 1, x, y),)
    assert corpus.aliases == (Alias("@Boss", game.players[0]),)


ROWS = {
    "games.csv": ["game,players,offset", "g,Ann|Bob,1.5", "h,Cy|Di,2", "i,Ann|Di,3"],
    "anchors.csv": ["game,time,player,x,y", "g,1,Ann,10,20", "h,2,Di,30,40", "i,3,Di,50,60"],
    "aliases.csv": ["alias,player,game", "Annie,Ann,g", "Cyril,Cy,h", "Dee,Di,i"],
}
HARMLESS = (b"", "\u200b".encode())


@settings(derandomize=True)
@given(st.sampled_from(list(ROWS)), st.integers(1, 3), st.integers(0, 14), st.binary(max_size=4))
@example("games.csv", 1, 0, HARMLESS[0])
@example("anchors.csv", 2, 2, b" ")
@example("aliases.csv", 3, 2, HARMLESS[1])
@example("aliases.csv", 1, 0, b'"')
def test_each_row_of_a_damaged_table_is_read_or_named(tmp_path_factory, name, row, place, junk):
    rows = [each.encode() for each in ROWS[name]]
    rows[row] = rows[row][:place] + junk + rows[row][place:]
    files = {table: "\n".join(each) for table, each in ROWS.items() if table in ("games.csv", name)}
    files |= {f"transcripts/{game}.txt": "" for game in "ghi"}
    field = name.removesuffix(".csv")
    sound = getattr(read_corpus(make_corpus(tmp_path_factory.mktemp("sound"), files)), field)
    root = make_corpus(tmp_path_factory.mktemp("damaged"), files | {name: b"\n".join(rows)})
    try:
        found = getattr(read_corpus(root), field)
    except InputError as error:
        assert junk not in HARMLESS
        assert all(fault.file == root / name for fault in error.faults)
        # Bytes that are not text spoil the file. Any other damage is blamed on its own row.
        if junk.isascii() and junk.decode().isprintable():
            assert {fault.line for fault in error.faults} == {row + 1}
    else:
        assert len(found) >= len(sound) == 3
        assert all(each in found for at, each in enumerate(sound, 1) if at != row)
        assert junk not in HARMLESS or found == sound


@pytest.mark.parametrize("beside", ["g.THM", "g.LRV", "g.CPI", "g.xmp"])
def test_what_a_camera_writes_beside_a_video_is_passed_over(tmp_path, beside):
    corpus = read_corpus(make_corpus(tmp_path, {"videos/g.MP4": "", f"videos/{beside}": ""}))
    assert corpus.videos["g"].name == "g.MP4"
