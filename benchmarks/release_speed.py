"""This checkout's CPU time and memory against an earlier release's, in the same run.

    python -m benchmarks.release_speed [--commit 663b862] [--games 100]

Each command is a new process with an empty store. The models must have been downloaded before.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.common import DATA, ROOT
from pipeline.talk.transcripts.read import read_transcript

MEETING = DATA / "ami" / "transcripts" / "IS1008d.txt"
LINES_A_GAME = 500


def cost(checkout: Path, *arguments: object) -> tuple[float, float]:
    """CPU seconds, and the peak of memory in GB."""
    with TemporaryDirectory() as store:
        process = subprocess.Popen(
            [sys.executable, "-m", "stages", *map(str, arguments)],
            cwd=checkout,
            env=os.environ | {"WHOM_CACHE": store, "PYTHONPATH": str(checkout)},
            stderr=subprocess.DEVNULL,
        )
        _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"whom {arguments[0]} failed in {checkout}.")
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1e6


def many_games(answers: Path, games: int) -> Path:
    """Copies of one meeting's answers, with words that tell them apart."""
    rows = pd.read_csv(answers, dtype=str).query(f"line.astype('int') <= {LINES_A_GAME}")
    copies = (rows.assign(game=f"g{n}", text=rows.text + f" Item {n}.") for n in range(games))
    pd.concat(copies).to_csv(path := answers.with_name("games.csv"), index=False)
    return path


def costs(checkout: Path, folder: Path, games: int) -> dict[str, tuple[float, float]]:
    folder.mkdir()
    example, answers = ROOT / "examples" / "meeting.vtt", folder / "answers.csv"
    found = {
        "the README's example": cost(checkout, "predict", example, "-o", folder / "example.csv"),
        "a whole meeting": cost(checkout, "predict", unlabelled(folder), "-o", answers),
    }
    table = many_games(answers, games)
    return found | {
        f"{games} networks": cost(checkout, "network", table, "-o", folder / "networks")
    }


def unlabelled(folder: Path) -> Path:
    lines = pd.DataFrame(map(vars, read_transcript(MEETING)))[["start", "end", "speaker", "text"]]
    lines.to_csv(path := folder / "meeting.csv", index=False)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commit", default="663b862")
    parser.add_argument("--games", type=int, default=100)
    arguments = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder, earlier = Path(temporary), Path(temporary) / "earlier"
        subprocess.run(["git", "clone", "--quiet", ROOT, earlier], check=True)
        subprocess.run(["git", "checkout", "--quiet", arguments.commit], cwd=earlier, check=True)
        then = costs(earlier, folder / "then", arguments.games)
        now = costs(ROOT, folder / "now", arguments.games)
    for name, (seconds, memory) in now.items():
        before, its_memory = then[name]
        print(
            f"{name}: {seconds:.1f} s and {memory:.2f} GB, against {before:.1f} s and "
            f"{its_memory:.2f} GB: {before / seconds:.1f} times as fast"
        )


if __name__ == "__main__":
    main()
