"""whom 0.1.0, taken from this repository's history."""

import shutil
import sys

from tests.helpers import ROOT, lacking, run

COMMIT = "1d056ea"


def first_release(folder):
    folder.mkdir(parents=True)
    archive = folder.with_suffix(".tar")
    if run("git", "archive", f"--output={archive}", COMMIT, cwd=ROOT, check=False).returncode:
        lacking(f"the commit {COMMIT}: `git fetch --unshallow`")
    shutil.unpack_archive(archive, folder)
    return folder


def init_study(release, study):
    run(sys.executable, "-m", "stages", "init", study, cwd=release)
    return study
