"""Questions a second in fp32: the ready model against `pointer` with the `cpu` preset.

    python -m benchmarks.ready_speed

Both answer for the lines of one AMI meeting; `pointer` for a sample of them, as its time is by the
question. It is untrained, which takes as long. Loading is left out. The target is 5 times.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import DATA
from models.core.folders import READY, task_folders
from models.core.model import Model, build_model
from models.core.saving import load_model
from pipeline.base.machine import Machine
from pipeline.inputs.prepare import prepare_examples
from pipeline.inputs.recording import Recording
from pipeline.inputs.recording_corpus import read_corpus_game
from stages.tools.study import preset_path
from stages.tools.sweep.overrides import overridden

MEETING = "IS1001a"
POINTER = {"samples.sti_lines": "all", "model.visual": "none", "model.scoring_precision": "fp32"}
POINTER_STRIDE = 20
NEEDED = 5


def questions_a_second(model: Model, recording: Recording, stride: int = 1) -> float:
    examples = prepare_examples(
        [recording], "sti", model.card.data, "none", Machine(), unlabelled_too=True
    )
    asked, start = examples[::stride], time.process_time()
    model.logits(asked)
    rate = len(asked) / (time.process_time() - start)
    print(f"{model.card.model.kind}: {rate:.1f} a CPU second, on {len(asked)} questions")
    return rate


def main() -> None:
    recording = read_corpus_game(DATA / "ami", MEETING)
    ready = load_model(task_folders(Path(READY))["sti"])
    params = overridden(preset_path("cpu").read_text(encoding="utf-8"), POINTER).params
    pointer = build_model(
        ready.card.model_copy(update={"model": params.model, "data": params.data})
    )
    with TemporaryDirectory() as empty_store:
        os.environ["WHOM_CACHE"] = empty_store
        ours = questions_a_second(ready, recording)
    ratio = ours / questions_a_second(pointer, recording, POINTER_STRIDE)
    print(f"{ratio:.0f} times")
    if ratio < NEEDED:
        sys.exit("The target is missed.")


if __name__ == "__main__":
    main()
