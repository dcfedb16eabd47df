"""Earlier releases, taken from this repository's history."""

import shutil
import sys

from tests.helpers import ROOT, lacking, run

COMMITS = {"0.1.0": "1d056ea", "0.2.0": "663b862"}


def first_release(folder, release="0.1.0"):
    commit = COMMITS[release]
    folder.mkdir(parents=True)
    archive = folder.with_suffix(".tar")
    if run("git", "archive", f"--output={archive}", commit, cwd=ROOT, check=False).returncode:
        lacking(f"the commit {commit}: `git fetch --unshallow`")
    shutil.unpack_archive(archive, folder)
    return folder


def init_study(release, study):
    run(sys.executable, "-m", "stages", "init", study, cwd=release)
    return study
