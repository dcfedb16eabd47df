import zipfile

import huggingface_hub
import numpy as np
import pytest

from pipeline.base.errors import InputError
from pipeline.corpus.read import read_corpus
from pipeline.corpus.types import Game
from pipeline.sources.importers.mmsi import import_mmsi
from pipeline.sources.importers.werewolf import HUB_NAME, import_werewolf
from tests.helpers import whom
from tests.pipeline.sources.importers.releases import (
    GAME,
    NAMES,
    dialogue,
    features,
    imported,
    mmsi_release,
    person,
    samples_of,
    write,
    youtube_base,
)


def test_validation_is_whole_recordings_from_train_and_test_is_untouched(tmp_path):
    train = [f"night{night}_Game{game}" for night in range(8) for game in (1, 2)]
    test = ["z_Game1", *(f"night{night}_Game1_2" for night in range(8))]
    corpus = imported(tmp_path, train=train, test=test)
    assert [game.name for game in corpus.games if game.split == "test"] == test
    first, second = (game for game in corpus.games if game.split == "val")
    assert first.recording == second.recording
    assert (corpus.rules, corpus.benchmark) == ("mmsi", "youtube")


def test_the_only_training_recording_stays_in_train(tmp_path):
    corpus = imported(tmp_path, train=["a_Game1", "a_Game2"])
    assert [game.split for game in corpus.games] == ["train", "train", "test"]


def test_both_benchmarks_get_a_folder_each_unless_one_is_chosen(tmp_path):
    release = mmsi_release(mmsi_release(tmp_path / "src"), test=["ab-12_Game2_1"], subset="ego4d")
    folders = whom("import", "mmsi", release, "both", cwd=tmp_path).stdout.split()
    assert folders == ["both/youtube", "both/ego4d"]
    assert [read_corpus(tmp_path / each).benchmark for each in folders] == ["youtube", "ego4d"]
    import_mmsi(release, tmp_path / "one", subset="ego4d")
    (game,) = read_corpus(tmp_path / "one").games
    assert game == Game("ab-12_Game2_1", tuple(NAMES), "ab-12", "test", 5, True, 0.2)


def test_nothing_in_the_destination_is_overwritten(tmp_path):
    mine = write(tmp_path / "corpus/notes.txt", "mine")
    result = whom("import", "werewolf", youtube_base(tmp_path / "base"), mine.parent, check=False)
    assert (result.returncode, "exists already" in result.stderr) == (1, True)
    with pytest.raises(InputError, match="exists already"):
        imported(tmp_path)
    assert [(path, path.read_text()) for path in mine.parent.iterdir()] == [(mine, "mine")]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("data_split.json", {"train": [GAME], "test": [GAME]}, "listed twice"),
        ("data_split.json", {"train": [], "test": ["../x_Game1"]}, "cannot be a file's name"),
        ("data_split.json", {"train": [], "test": ["x"]}, "not named <recording>_Game<N>"),
        ("data_split.json", [GAME], "no list of train games"),
        ("data_split.json", "{", "not valid JSON"),
        ("Night#1.json", {"Game2": {}}, "no list of playerNames for Game1"),
        ("Night#1.json", {"Game1": {"playerNames": ["Al", "Al", "Cy"]}}, "on the roster twice"),
        ("reference_timestamps.json", {GAME: 3}, "one of the 3 frames"),
        (f"{GAME}.npy", "<html>", "not a whole NumPy array"),
        (f"{GAME}.npy", None, "no such file"),
    ],
)
def test_a_damaged_release_is_refused_and_leaves_nothing(tmp_path, file, content, message):
    (path,) = mmsi_release(tmp_path / "release").rglob(file)
    path.unlink() if content is None else write(path, content)
    with pytest.raises(InputError, match=message) as error:
        import_mmsi(tmp_path / "release", tmp_path / "corpus")
    assert error.value.faults[0].file == path
    assert [path.name for path in tmp_path.iterdir()] == ["release"]


@pytest.mark.parametrize(
    "frame",
    [[{"idx": 0}], [person(-1, 1, 1)], [person(0, np.nan, 1)], [{"idx": 0, "keypoints": [1]}], 7],
)
def test_a_frame_that_is_not_people_is_refused(tmp_path, frame):
    with pytest.raises(InputError, match="frame 1 is not a list of people"):
        imported(tmp_path, frames=[[], frame])


def test_the_base_gives_links_and_the_keypoints_still_give_the_poses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    base = youtube_base(tmp_path / "base").relative_to(tmp_path)
    (folder,) = import_mmsi(mmsi_release(tmp_path / "release"), tmp_path / "corpus", base)
    corpus = read_corpus(folder)
    assert corpus.videos[GAME].is_symlink() and corpus.videos[GAME].read_bytes() == b"the video"
    assert GAME in corpus.poses
    assert (folder / "mvit" / f"{GAME}.npy").is_symlink()
    assert np.array_equal(np.load(folder / "mvit" / f"{GAME}.npy"), features(2))


def test_mvit_rows_follow_the_lines_and_a_line_without_one_is_reported(tmp_path, capsys):
    records = dialogue(("00:00", "Wake up."), ("00:02", "Did you see Cyrus?"), ("00:03", "Nope."))
    base = youtube_base(tmp_path / "base", records)
    (folder,) = import_mmsi(mmsi_release(tmp_path / "release"), tmp_path / "corpus", base)
    rows = np.load(folder / "mvit" / f"{GAME}.npy")
    assert rows.shape == (2, 3, 768) and (rows[0] == 1).all() and np.isnan(rows[1]).all()
    assert f"{GAME}.txt:2: 1 line(s) match no MViT row" in capsys.readouterr().err


def test_werewolf_becomes_a_corpus_with_its_split_and_videos(tmp_path, capsys):
    base = youtube_base(tmp_path / "base")
    write(base / "Youtube/transcripts/Avalon_Game1.txt", "Ann (00:01): No roster.")
    corpus = read_corpus(*import_werewolf(str(base), tmp_path / "corpus"))
    assert corpus.games == (Game(GAME, tuple(NAMES), "Night#1", "val"),)
    assert corpus.videos[GAME].read_bytes() == b"the video"
    assert [(each.text, each.label) for each in samples_of(corpus)] == [("Did you see [MASK]?", 2)]
    assert "Avalon_Game1.txt: no file gives this game's playerNames" in capsys.readouterr().err


def test_each_part_of_an_ego4d_game_gets_its_own_rows_from_the_zip(tmp_path, capsys):
    folder = tmp_path / "Ego4D"
    write(folder / "transcripts/u-1_Game1_1.txt", "Ann (00:00): Hello.\nBob (00:04): Hi Ann.")
    write(folder / "transcripts/u-1_Game1_2.txt", "Cy (00:00): Again.")
    write(folder / "vote_outcome_ego4d/u-1.json", {"Game1": {"playerNames": NAMES}})
    records = dialogue(("00:00", "Hello."), ("00:04", "Hi Ann."), ("00:00", "Again."))
    write(folder / "split/test.json", [{"EG_ID": "u-1", "Game_ID": "Game1", "Dialogue": records}])
    write(folder / "videos/u-1_Game1_2.mp4", b"part 2")
    with zipfile.ZipFile(folder / "mvit_24_k400_features.zip", "w") as archive:
        archive.writestr("__MACOSX/mvit_24_k400_features/._u-1_Game1.npy", "litter")
        with archive.open("mvit_24_k400_features/u-1_Game1.npy", "w") as member:
            np.save(member, features(3))
    corpus = read_corpus(*import_werewolf(str(folder), tmp_path / "corpus"))
    assert [(game.recording, game.split) for game in corpus.games] == [("u-1", "test")] * 2
    assert list(corpus.videos) == ["u-1_Game1_2"]
    assert "1 of 2 games have no video" in capsys.readouterr().err
    parts = [np.load(corpus.root / "mvit" / f"{game.name}.npy") for game in corpus.games]
    assert [part[:, 0, 0].tolist() for part in parts] == [[0, 1], [2]]


def test_the_hub_is_asked_only_for_the_data_sets_own_name(tmp_path, monkeypatch):
    calls = []

    def download(name, **options):
        calls.append((name, options))
        if len(calls) > 1:
            raise ConnectionError("no route")
        return str(youtube_base(tmp_path / "snapshot"))

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    with pytest.raises(InputError, match="no such folder"):
        import_werewolf("data/mistyped", tmp_path / "a")
    assert GAME in read_corpus(*import_werewolf(HUB_NAME, tmp_path / "a", "youtube")).videos
    assert calls == [(HUB_NAME, {"repo_type": "dataset", "allow_patterns": ["Youtube/*"]})]
    with pytest.raises(InputError, match=r"could not be downloaded \(no route\)"):
        import_werewolf(HUB_NAME, tmp_path / "b")
