"""How each transcript reader's time grows from a long meeting to one ten times as long.

    python -m benchmarks.readers

prints the CPU time of both, and their ratio: 10 is linear. The conversation is made up.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.base.errors import muted
from pipeline.talk.transcripts.read import read_transcript
from tests.pipeline.talk.transcripts import exports

USUAL_UTTERANCES = 1_000


def files(utterances: int) -> Iterator[tuple[str, str | bytes]]:
    conversation = exports.talk(utterances)
    for name in exports.TEXTS | exports.UNTIMED:
        yield name, exports.text_file(name, conversation)
    for name, (content, _) in exports.other_files(conversation).items():
        yield name, content


def reading_seconds(folder: Path, utterances: int) -> dict[str, float]:
    taken = {}
    for name, content in files(utterances):
        (path := folder / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        started = time.process_time()
        with muted():
            lines = read_transcript(path)
        taken[name] = time.process_time() - started
        if len(lines) != utterances:
            raise SystemExit(f"{name} gave {len(lines)} of {utterances} utterances")
    return taken


def main() -> None:
    with TemporaryDirectory() as folder:
        reading_seconds(Path(folder), 12)  # imports each format's library
        usual, large = (reading_seconds(Path(folder), USUAL_UTTERANCES * n) for n in (1, 10))
    for name in sorted(usual, key=lambda name: large[name] / usual[name]):
        print(f"{name:<20}{usual[name]:7.2f} s{large[name]:7.2f} s{large[name] / usual[name]:7.1f}")


if __name__ == "__main__":
    main()
