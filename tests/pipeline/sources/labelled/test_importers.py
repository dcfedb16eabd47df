from collections import Counter

import pytest

from pipeline.base.errors import InputError
from pipeline.corpus.read import read_corpus
from pipeline.sources.labelled import published
from pipeline.sources.labelled.ami import import_ami
from pipeline.sources.labelled.friends import import_friends
from pipeline.sources.labelled.gum import import_gum
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.run import read_utterances
from pipeline.talk.transcripts.types import ABSENT
from tests.helpers import whom
from tests.pipeline.sources.labelled.published import (
    BACKCHANNEL,
    LETTERS,
    STATEMENT,
    ami_files,
    conllu,
    friends_json,
    nite,
    spoken,
    unpacked,
    zipped,
)

ACTS = [
    ("A", "Bo/UI , which T_V_ ?", "B", STATEMENT),
    ("B", "Mm .", "", BACKCHANNEL),
    ("C", "LAUGH", "", STATEMENT),
    ("B", "Ask the Designer/ID .", "A,C,D", STATEMENT),
    ("D", "Bo/UI or Bobo/UI knows .", "A,C", STATEMENT),
    ("C", "Thanks , Bo/PM .", "", STATEMENT),
]
AMI = ami_files(
    {
        "IS1008a": (LETTERS, ACTS),
        "IS1008b": (LETTERS | {"B": "ME", "C": "UI"}, [("C", "Hello .", "B", STATEMENT)]),
        "ES2002a": (LETTERS, [("A", "So .", "B", STATEMENT), *[("B", "So .", "", STATEMENT)] * 4]),
    }
)
HEARING = conllu(
    (None, None, "A heading"),
    ("JusticeAnnOHara", "BoLee", "I/1 ask [ you ] why she/3 left"),
    ("BoLee", "JusticeAnnOHara,Cy", "Justice O'Hara , I/2 told her/3"),
    ("Cy", "BoLee", "He/2 means her/1 and I/4 said he/4"),
    ("Cy,BoLee", None, "Yes"),
)
GUM = {"dep/GUM_court_a.conllu": HEARING, "dep/GUM_news_a.conllu": HEARING}
SCENE = [
    ("Rachel Green", "Did you/Al_Roe see your/Al_Roe cat ?"),
    ("Al Roe", "Rach , she/Mum told him/Ross_Geller"),
    ("Ross Geller", "I see you/Al_Roe+Rachel_Green"),
    ("Ross Geller", "Not you/Al_Roe but you/Rachel_Green"),
    ("Ross Geller+Al Roe", "Hi you/Rachel_Green"),
]
FRIENDS = {
    "json/character-identification-dev.json": friends_json(
        {
            "s04_e01_c01": SCENE,
            "s04_e01_c02": SCENE[:2],
            "s01_e01_c01": SCENE[:2],
            "s01_e04_c01": SCENE,
        }
    )
}
IMPORTS = pytest.mark.parametrize(
    ("run", "files"),
    [(import_ami, AMI), (import_gum, GUM), (import_friends, FRIENDS)],
    ids=["ami", "gum", "friends"],
)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def splits(folder):
    return {game.name: game.split for game in read_corpus(folder).games}


def test_ami_has_a_line_for_each_act_and_names_that_follow_the_person(tmp_path):
    folder = import_ami(unpacked(tmp_path / "in", AMI), tmp_path / "out")
    assert splits(folder) == {"IS1008a": "test", "IS1008b": "test"}
    assert spoken(folder, "IS1008a") == [
        "Speaker PM: Bo, which TV? [To Bo]",
        "Bo: Mm. [To Nobody]",
        "Bo: Ask the Designer. [To Everyone]",
        "Speaker ID: Bo or Bobo knows. [To Unknown]",
        "Speaker ME: Thanks, Bo.",
    ]
    assert spoken(folder, "IS1008b") == ["Bo: Hello. [To Speaker ME]"]
    corpus = read_corpus(folder)
    first = read_transcript(corpus.transcripts["IS1008a"])[0]
    assert (first.start, first.end) == (0, 4)
    assert read_utterances(corpus)[3].text == "[Player1] or [Player1] knows."


def test_gum_finds_a_speaker_by_their_i_and_by_their_title(tmp_path):
    folder = import_gum(unpacked(tmp_path / "in", GUM), tmp_path / "out")
    assert list(splits(folder)) == ["GUM_court_a"]
    assert spoken(folder, "GUM_court_a") == [
        "Ann O'Hara: I ask ( you ) why she[Absent] left [To Bo Lee]",
        "Bo Lee: Justice O'Hara , I told her[Absent] [To Everyone]",
        "Cy: He[Bo Lee] means her[Ann O'Hara] and I said he[Unknown] [To Bo Lee]",
        "Several: Yes",
    ]
    assert read_utterances(read_corpus(folder))[1].text == "[Player2] , I told her"


def test_every_third_group_talk_of_gum_is_for_test(tmp_path):
    files = {f"GUM_vlog_{name}.conllu": HEARING for name in "acdefg"}
    files["GUM_vlog_b.conllu"] = conllu(("Al", "Bo", "Hi"), ("Bo", "Al", "Ho"))
    files["GUM_vlog_h.conllu"] = conllu(("Al", None, "Alone"))
    found = splits(import_gum(unpacked(tmp_path / "in", files), tmp_path / "out"))
    assert " ".join(found.values()) == "train train train test val train test"


def test_a_line_of_friends_is_to_whomever_its_every_you_means(tmp_path):
    folder = import_friends(unpacked(tmp_path / "in", FRIENDS), tmp_path / "out")
    assert splits(folder) == {"s01_e01_c01": "train", "s01_e04_c01": "val", "s04_e01_c01": "test"}
    assert spoken(folder, "s04_e01_c01") == [
        "Rachel: Did you see your cat ? [To Al Roe]",
        "Al Roe: Rach , she[Absent] told him[Ross]",
        "Ross: I see you [To Everyone]",
        "Ross: Not you but you [To Unknown]",
        "Several: Hi you",
    ]
    assert read_utterances(read_corpus(folder))[1].text == "[Player1] , she told him"


@IMPORTS
def test_a_zip_file_and_its_folder_give_the_same_corpus_with_its_licence(tmp_path, run, files):
    source = unpacked(tmp_path / "in", files)
    assert contents(run(source, tmp_path / "a")) == contents(run(zipped(source), tmp_path / "b"))
    (origin,) = read_corpus(tmp_path / "b").origins
    assert all([origin.source, origin.licence, origin.credit])


@IMPORTS
@pytest.mark.parametrize("kept", [0, 0.55])
def test_a_file_that_is_cut_short_is_named_and_nothing_is_left(tmp_path, run, files, kept):
    name = next(iter(files))
    source = unpacked(tmp_path / "in", files | {name: files[name][: int(kept * len(files[name]))]})
    with pytest.raises(InputError, match=f"{name}: this is not .* Download the data set again"):
        run(source, tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@IMPORTS
def test_a_wrong_source_or_a_used_destination_is_refused_for_that_reason(
    tmp_path, run, files, monkeypatch
):
    archive = zipped(unpacked(tmp_path / "in", files))
    (tmp_path / "half.zip").write_bytes(archive.read_bytes()[:200])
    unpacked(tmp_path / "other", {"notes.txt": "mine"})
    monkeypatch.setattr(published, "MAX_FILE_BYTES", 10)
    for source, destination, message in [
        ("absent", "out", "no such file or folder"),
        ("half.zip", "out", "neither a folder nor a whole zip file"),
        ("other", "out", "holds no file named"),
        ("in.zip", "out", "the limit is 10"),
        ("in.zip", "other", "exists already"),
    ]:
        with pytest.raises(InputError, match=message):
            run(tmp_path / source, tmp_path / destination)
    assert (tmp_path / "other" / "notes.txt").read_text() == "mine"


def test_the_command_prints_a_corpus_that_passes_the_check(tmp_path):
    imported = whom("import", "friends", unpacked(tmp_path / "in", FRIENDS), tmp_path / "out")
    assert "3 games (1 train, 1 val, 1 test). Licence: Apache-2.0." in imported.stderr
    whom("check", imported.stdout.strip())


@pytest.mark.parametrize(
    ("run", "name", "expected"),
    [
        (import_gum, "gum.zip", (27, 1361, 85, 344)),
        # 22 lines and 5 pronouns mean a speaker whom the labels call by another name.
        (import_friends, "character-identification.zip", (208, 1089 + 22, 301 + 5, 626 - 5)),
    ],
)
def test_the_published_group_talks_have_the_known_counts(data, tmp_path, run, name, expected):
    """Talks, lines to one person, and pronouns that mean a speaker or someone absent."""
    corpus = read_corpus(run(data / "sources" / name, tmp_path / "out"))
    groups = {game.name for game in corpus.games if len(game.players) > 2}
    lines = [each for each in read_utterances(corpus) if each.game in groups]
    to_one = sum(each.addressee is not None and each.addressee >= 0 for each in lines)
    meant = Counter(pronoun.player for each in lines for pronoun in each.pronouns)
    speakers = sum(count for player, count in meant.items() if player is not None and player >= 0)
    assert (len(groups), to_one, speakers, meant[ABSENT]) == expected


def test_the_published_meetings_keep_each_group_in_one_split(data, tmp_path):
    corpus = read_corpus(import_ami(data / "sources" / "ami-annotations.zip", tmp_path / "out"))
    held_out = {(game.recording, game.split) for game in corpus.games if game.split != "train"}
    assert (len(corpus.games), held_out) == (20, {("IS1008", "test"), ("TS3005", "val")})
    test = [each for each in read_utterances(corpus) if each.game.startswith("IS1008")]
    assert sum(each.addressee is not None and each.addressee >= 0 for each in test) == 573


def test_adjacency_pairs_become_reply_links_unless_they_point_forwards_or_nowhere(tmp_path):
    def pair(**acts):
        ends = (f'<nite:pointer role="{role}" href="#id(d{act})"/>' for role, act in acts.items())
        return f"<adjacency-pair>{''.join(ends)}</adjacency-pair>"

    pairs = pair(source=0, target=3), pair(source=3, target=4), pair(source=5, target=1)
    files = AMI | {"dialogueActs/IS1008a.adjacency-pairs.xml": nite([*pairs, pair(source=4)])}
    corpus = read_corpus(import_ami(unpacked(tmp_path / "in", files), tmp_path / "ami"))
    linked, other = (read_transcript(corpus.transcripts[name]) for name in ("IS1008a", "IS1008b"))
    assert [line.replies_to for line in linked] == [-1, -1, 0, 2, -1]
    assert [line.replies_to for line in other] == [None]
