"""Two clones swap corpora, add and remove games, branch, merge, push and pull. Nothing is lost.

git and DVC are real. Git-ignored pose files stand in for videos, since they are quicker to read,
and stand-ins take the place of the networks that transcribe speech and measure lips.
"""

import json
import os
import shutil
from contextlib import suppress
from itertools import count
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from dvc.exceptions import DownloadError
from dvc.repo import Repo

from pipeline.base.errors import InputError
from pipeline.inputs.features.table import FEATURES, read_vectors
from pipeline.people.lips.table import Mouth, read_mouths
from pipeline.people.pose.tracks import read_tracks
from pipeline.talk.speech import store
from pipeline.talk.transcripts.types import Line
from stages.params import load_params
from stages.tools.study import make_study
from tests.helpers import run
from tests.pipeline.inputs.features.tiny import paint_video
from tests.pipeline.people.pose.files import entry
from tests.pipeline.talk.speech.sounds import write_wav
from tests.stages.study.studies import git, repro_here, set_params

HEADER = "game,players,split,pose_fps,pose_ids\n"
# Nothing of a game but its row and its transcript is in git.
PRIVATE = ("poses", "mvit", "videos")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:dvc")


@pytest.fixture(autouse=True)
def stand_ins(monkeypatch):
    def transcribe(files, _speakers, _steps):
        lines = [Line(1, 0, 1, "Ann", files[0].stem)]
        return SimpleNamespace(lines=lines, language="en", microphones=[])

    monkeypatch.setattr(store, "_EXTRA", ())
    monkeypatch.setattr(store, "_transcriber", lambda *_: transcribe)
    monkeypatch.setattr("pipeline.people.lips.mouths.mouths_for", lambda *_: [Mouth(1, 0, 0, 0.5)])


class Clone:
    """A game is named `KIND-NUMBER`, and the number is in all that is made from its files."""

    def __init__(self, folder, team):
        self.folder, self.team = folder, team
        self.can_find = set()  # the games whose results were ever here, or can be fetched

    @property
    def corpus(self):
        return self.folder / load_params(self.folder / "params.yaml").corpus

    @property
    def games(self):
        rows = (self.corpus / "games.csv").read_text().splitlines()[1:]
        return [row.partition(",")[0] for row in rows]

    def add(self, kind="seen"):
        number = next(self.team.numbers)
        game, corpus = f"{kind}-{number}", self.corpus
        for folder in ("transcripts", *PRIVATE):
            (corpus / folder).mkdir(parents=True, exist_ok=True)
        if kind == "heard":
            write_wav(corpus / f"videos/{game}.wav", np.zeros(100 + number))
        else:
            (corpus / f"transcripts/{game}.txt").write_text(f"Ann (00:01): {game}, Bob, say it.\n")
        if kind in ("seen", "filmed"):
            poses = [entry(n, number + 90 * it, idx=it) for n in range(40) for it in (0, 1)]
            (corpus / f"poses/{game}.json").write_text(json.dumps(poses))
            np.save(corpus / f"mvit/{game}.npy", np.full((1, 2), number, "f4"))
        if kind == "filmed":
            paint_video(corpus / f"videos/{game}.mp4")
        with (corpus / "games.csv").open("a") as table:
            table.write(f"{game},Ann|Bob,train,2.5,{'' if kind == 'filmed' else 'players'}\n")
        self.can_find.add(game)
        return game

    def remove(self):
        rows = (self.corpus / "games.csv").read_text().splitlines(keepends=True)
        (self.corpus / "games.csv").write_text("".join(rows[:2] + rows[3:]))

    def swap(self):
        set_params(self.folder, {"corpus": "b" if self.corpus.name == "a" else "a"})

    def branch(self):
        """To a new branch from an earlier commit."""
        git(self.folder, "checkout", "-b", f"branch-{next(self.team.numbers)}", "HEAD~")

    def merge(self, other=None):
        others = git(self.folder, "branch", "--format=%(refname)").stdout.split()
        for ref in [other] if other else others:
            if git(self.folder, "merge", "--no-edit", ref, check=False).returncode:
                git(self.folder, "checkout", "--ours", "dvc.lock")
                self.commit()
        for table in self.folder.glob("*/games.csv"):
            table.write_text("".join(dict.fromkeys(table.read_text().splitlines(keepends=True))))

    def push(self):
        git(self.folder, "push", "--force", "origin", f"HEAD:refs/heads/{self.folder.name}")
        if self.settle():
            git(self.folder, "push", "--force", "origin", f"HEAD:refs/heads/{self.folder.name}")
            with Repo(self.folder) as repo:
                repo.push()
            git(self.folder, "tag", f"pushed-{next(self.team.numbers)}")
            git(self.folder, "push", "--tags")
            self.team.pushed |= set(self.games)

    def pull(self):
        git(self.folder, "fetch", "--tags")
        self.can_find |= self.team.pushed
        self.merge(f"origin/{'bob' if self.folder.name == 'ann' else 'ann'}")

    def lose_files(self):
        """The videos go to another machine, and the store is emptied."""
        for folder in [
            *(self.corpus / name for name in PRIVATE),
            self.folder.with_suffix(".store"),
        ]:
            shutil.rmtree(folder, ignore_errors=True)

    def commit(self):
        git(self.folder, "add", "--all")
        git(self.folder, "commit", "--allow-empty", "-m", "Work")

    def repro(self, stage="features"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("WHOM_CACHE", str(self.folder.with_suffix(".store")))
            return repro_here(self.folder, stage)

    def settle(self):
        """Run the stages, and fetch what a message says to. False if a game cannot be found."""
        advised = set()
        while True:
            try:
                self.repro()
            except InputError as error:
                assert {fault.file for fault in error.faults} <= set(self.games), error
                stage = str(error).partition("`dvc fetch --all-commits ")[2].partition("`")[0]
                if stage in advised:
                    assert not {fault.file for fault in error.faults} & self.can_find, error
                    self.commit()
                    return False
                advised.add(stage)
                with Repo(self.folder) as repo, pytest.MonkeyPatch.context() as patch:
                    patch.chdir(self.folder)
                    fetch_what_there_is(repo, stage)
            else:
                self.check()
                self.commit()
                return True

    def check(self):
        work = self.folder / "work"
        for game in self.games:
            kind, number = game.split("-")
            assert (work / f"pose/{game}.parquet").exists() == (kind in ("seen", "filmed"))
            if kind in ("seen", "filmed"):
                tracks = read_tracks(work / f"pose/{game}.parquet")
                assert tracks.keypoints[0, 0, 0] == int(number)
                (vector,) = read_vectors(FEATURES, work / f"features/{game}.parquet").values()
                assert vector.tolist() == [int(number)] * 2
            if kind == "filmed":
                assert [it.movement for it in read_mouths(work / f"lips/{game}.parquet")] == [0.5]
            if kind == "heard":
                assert game in (work / f"speech/{game}.json").read_text()
        self.can_find |= set(self.games)


def fetch_what_there_is(repo, stage):
    """DVC ends with an error where some commit's files were never pushed, having got the rest."""
    with suppress(DownloadError):
        repo.fetch([stage], all_commits=True)


def start_team(root, first_game="seen"):
    """Ann has run and pushed a study with two corpora, and Bob has cloned it."""
    team = SimpleNamespace(numbers=count(1), pushed=set())
    ann, bob = Clone(root / "ann", team), Clone(root / "bob", team)
    make_study(ann.folder, None, "demo")
    with (ann.folder / ".gitignore").open("a") as ignored:
        ignored.write("poses/\nmvit/\n")
    with (ann.folder / ".gitattributes").open("a") as attributes:
        attributes.write("games.csv merge=union\n")
    with Repo(ann.folder) as repo, repo.config.edit() as config:
        config["core"]["remote"], config["remote"]["team"] = "team", {"url": str(root / "remote")}
    for corpus, kind in (("b", "text"), ("a", first_game)):
        set_params(ann.folder, {"corpus": corpus, "model.kind": "paper", "model.visual": "mvit"})
        ann.corpus.mkdir()
        (ann.corpus / "games.csv").write_text(HEADER)
        ann.add(kind)
    ann.commit()
    git(root, "init", "--bare", "origin")
    git(ann.folder, "remote", "add", "origin", root / "origin")
    ann.push()
    git(root, "clone", "--branch", "ann", "origin", "bob")
    git(bob.folder, "push", "origin", "HEAD:bob")
    bob.can_find |= team.pushed
    return ann, bob


STEPS = {
    **{
        name: getattr(Clone, name) for name in ("swap", "remove", "branch", "merge", "push", "pull")
    },
    "lose files": Clone.lose_files,
    "add": Clone.add,
    "add a recording": lambda clone: clone.add("heard"),
    "add and push": lambda clone: (clone.add(), clone.push()),
}


@pytest.mark.parametrize("seed", range(int(os.environ.get("WHOM_TEST_SEQUENCES", 1))))
def test_no_sequence_of_steps_makes_a_game_text_only(tmp_path, seed):
    clones, random = start_team(tmp_path), Random(seed)
    for step in [*random.sample(list(STEPS), len(STEPS)), "pull"]:
        clone = random.choice(clones)
        print(f"{clone.folder.name}: {step}")
        STEPS[step](clone)
        clone.settle()


def test_a_clone_without_the_videos_swaps_its_corpus_and_back(tmp_path):
    ann, bob = start_team(tmp_path, "filmed")
    ann.add("heard")
    ann.push()
    bob.pull()
    run("dvc", "pull", "features", "pose", "lips", "speech", cwd=bob.folder)
    shutil.rmtree(bob.folder / ".dvc/cache")  # so that the folders in work/ hold the only copies
    for _ in range(2):
        bob.swap()
        bob.repro()
        bob.check()
    assert len(bob.games) == 2


def test_two_people_each_add_a_game_and_merge(tmp_path):
    ann, bob = start_team(tmp_path)
    theirs = [ann.add("filmed"), ann.add("heard")]
    ann.push()
    bob.add()
    assert bob.settle()
    bob.pull()
    assert git(bob.folder, "diff", "HEAD^", "--", "dvc.lock").stdout == ""
    # Neither stage waits for the other, so DVC's order varies. Each is run alone.
    with pytest.raises(InputError, match=rf"{theirs[1]}: .*`dvc fetch --all-commits speech`"):
        bob.repro("speech")
    with pytest.raises(InputError, match=rf"{theirs[0]}: its poses are missing.*bring the pose"):
        bob.repro("pose")
    stages = "pose", "speech", "lips", "features"
    run("dvc", "fetch", "--all-commits", *stages, cwd=bob.folder, check=False)
    bob.repro()
    bob.check()
    assert len(bob.games) == 4
