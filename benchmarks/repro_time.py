"""The CPU time of a whole `dvc repro` on five tiny games, against whom 0.1.0.

    python -m benchmarks.repro_time

The games are synthetic, one has a video, and the model is `turns`, so nearly all of the time is
overhead. It needs Linux or macOS, and this repository's history. The target is a ratio of 0.6.
"""

import resource
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import ROOT
from tests.helpers import run
from tests.stages.study.first_release import first_release, init_study
from tests.stages.study.studies import QUICK, set_params, small_corpus


def cpu_seconds(study: Path) -> float:
    """With an empty store, and with the study's own code."""
    variables = dict.fromkeys(("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"), "")
    variables["WHOM_CACHE"] = str(study.with_suffix(".store"))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run("dvc", "repro", cwd=study, env=variables)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    with TemporaryDirectory() as temporary:
        folder, seconds = Path(temporary), {}
        corpus = small_corpus(folder / "corpus")
        for name, code in (("0.1.0", first_release(folder / "release")), ("this", ROOT)):
            study = init_study(code, folder / f"study-{len(seconds)}")
            set_params(study, QUICK | {"corpus": str(corpus)})
            seconds[name] = cpu_seconds(study)
            print(f"{name}: {seconds[name]:.1f} s of CPU")
    print(f"ratio: {seconds['this'] / seconds['0.1.0']:.2f}")


if __name__ == "__main__":
    main()
