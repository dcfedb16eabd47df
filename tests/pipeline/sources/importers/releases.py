"""Small made-up copies of the public data sets' layouts."""

import json

import numpy as np

from pipeline.base.machine import Machine
from pipeline.corpus.read import read_corpus
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording_corpus import game_recordings
from pipeline.inputs.settings import DataSettings
from pipeline.sources.importers.mmsi import import_mmsi
from pipeline.talk.samples.questions import ask
from pipeline.talk.samples.settings import SampleSettings
from pipeline.talk.transcripts.run import read_utterances

NAMES = ["Ann", "Bob", "Cy"]
GAME = "Night#1_Game1"
LINES = ["[Player0] (00:02): Did you see [Player2]?", "[Player1] (00:03): I saw him."]
LABELLED = [f"{LINES[0]} [To Player1]", "[Player1] (00:03): I saw him[Player2]."]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        text = content if isinstance(content, str) else json.dumps(content)
        path.write_text(text, encoding="utf-8")
    return path


def person(idx, x, y):
    """Joint j is at (x + j, y + 2 j)."""
    return {"idx": idx, "keypoints": [v for j in range(17) for v in (x + j, y + 2 * j, 0.9)]}


def save_frames(path, frames):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, np.fromiter(frames, object))
    return path


def mmsi_release(
    root,
    plain=LINES,
    labelled=LABELLED,
    frames=None,
    names=NAMES,
    train=(),
    test=(GAME,),
    subset="youtube",
):
    benchmark, keypoints = root / "benchmark" / subset, root / "keypoints" / f"keypoints_{subset}"
    games = [*train, *test]
    write(benchmark / "data_split.json", {"train": train, "test": test})
    write(keypoints / "reference_timestamps.json", dict.fromkeys(games, 1))
    for game in games:
        meta = {f"Game{number}": {"playerNames": names} for number in (1, 2)}
        write(benchmark / "meta_data" / f"{game.split('_')[0]}.json", meta)
        write(benchmark / "transcripts/anonymized" / f"{game}.txt", "\n".join(plain))
        write(benchmark / "transcripts/anonymized_labeled" / f"{game}.txt", "\n".join(labelled))
        still = [[person(idx, 100.0 * (idx + 1), 50.0) for idx in range(3)]] * 3
        save_frames(keypoints / f"{game}.npy", frames or still)
    return root


def imported(folder, **release):
    (corpus,) = import_mmsi(mmsi_release(folder / "release", **release), folder / "corpus")
    return read_corpus(corpus)


def samples_of(corpus):
    return ask(corpus.games, read_utterances(corpus), SampleSettings(), corpus.rules)


def features(rows):
    """Row r is all r."""
    return np.arange(rows, dtype=np.float32)[:, None, None] * np.ones((3, 768), np.float32)


def dialogue(*said):
    return [
        {"Rec_Id": number, "speaker": "Ann", "timestamp": time, "utterance": words}
        for number, (time, words) in enumerate(said, 1)
    ]


def youtube_base(root, records=None):
    folder = root / "Youtube"
    records = records or dialogue(("00:02", "Did you see Cy?"), ("00:03", "I saw him."))
    text = "Ann (00:02): Did you see Cy?\nBob (00:03): I saw him.\n"
    write(folder / "transcripts" / f"{GAME}.txt", text)
    write(folder / "vote_outcome_youtube_released/Night 1.json", {"Game1": {"playerNames": NAMES}})
    listing = {"video_name": "Night 1", "Game_ID": "Game1", "Dialogue": records}
    write(folder / "split/val.json", [listing])
    write(folder / "videos/Night 1_Game1.mp4", b"the video")
    (folder / "mvit_24_k400_features").mkdir()
    np.save(folder / "mvit_24_k400_features/Night 1_Game1.npy", features(len(records)))
    return root


def examples_of(corpus, task, settings=None):
    """The test games' examples, as `whom evaluate` makes them."""
    games = [game for game in corpus.games if game.split == "test"]
    return prepare_examples(
        game_recordings(corpus, games),
        task,
        settings or DataSettings(),
        "keypoints",
        Machine(workers=1),
    )
