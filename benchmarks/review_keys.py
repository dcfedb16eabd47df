"""How long the review page takes to answer a key, with 2,000 lines. The target is 100 ms.

    python -m benchmarks.review_keys

The lines are the first of the AMI meetings in WHOM_TEST_DATA, with made-up answers, and half of
them are checked before the timing starts. `wall` runs from the key to the next drawn frame. `cpu`
is the time of the page's main thread, which other work on the machine inflates less.
"""

import statistics
import tempfile
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import CDPSession, Page
from tabulate import tabulate

from benchmarks.common import DATA
from pipeline.results.review.page import write_review
from pipeline.talk.transcripts.read import read_transcript
from pipeline.talk.transcripts.types import Line
from tests.pipeline.results.review.browser import opened, reload
from tests.pipeline.results.review.reviews import doubtful_review

LINES, ROUNDS = 2000, 15
KEYS = {
    "j": "next",
    "Enter": "accept",
    "k": "back",
    "e": "correct",
    "z": "undo",
    "ArrowDown": "move",
    "v": "ask who speaks",
    "1": "change speaker",
    "m": "join lines",
}
CHECK_HALF = """() => {
  const half = talk.lines.filter((_, at) => at % 2);
  const steps = half.map((line) => ({ kind: "label", task: "sti", from: null, to: NOBODY, line }));
  for (const { line, ...step } of steps) work.take({ ...step, place: talk.placeOf(line) });
}"""
# A timer that is set within an animation frame runs once that frame has been drawn.
WATCH = """() => addEventListener("keydown", ({ timeStamp }) => {
  window.answered = new Promise((resolve) =>
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp))));
}, true)"""


def ami_lines() -> list[Line]:
    files = sorted((DATA / "ami" / "transcripts").iterdir())
    lines = [line for file in files for line in read_transcript(file)][:LINES]
    return [
        replace(line, start=2.0 * row, end=None, addressee=None, referents=())
        for row, line in enumerate(lines)
    ]


def cpu_milliseconds(session: CDPSession) -> float:
    metrics = session.send("Performance.getMetrics")["metrics"]
    return 1000 * next(each["value"] for each in metrics if each["name"] == "ThreadTime")


def time_key(page: Page, session: CDPSession, key: str) -> tuple[float, float]:
    before = cpu_milliseconds(session)
    page.keyboard.press(key)
    return page.evaluate("answered"), cpu_milliseconds(session) - before


def main() -> None:
    lines = ami_lines()
    players = tuple(sorted({line.speaker for line in lines}))
    with tempfile.TemporaryDirectory() as folder:
        write_review(path := Path(folder) / "review.html", doubtful_review(lines, players))
        with opened(path) as page:
            page.evaluate(CHECK_HALF)
            reload(page)
            page.evaluate(WATCH)
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable")
            rounds = [[time_key(page, session, key) for key in KEYS] for _ in range(ROUNDS)]
    rows = []
    for (key, action), times in zip(KEYS.items(), zip(*rounds, strict=True), strict=True):
        wall, cpu = zip(*times, strict=True)
        rows.append(
            [key, action, *(f(each) for each in (wall, cpu) for f in (statistics.median, max))]
        )
    header = ["key", "", "wall, median ms", "worst", "cpu, median ms", "worst"]
    print(f"{len(lines)} lines\n{tabulate(rows, header, floatfmt='.0f')}")


if __name__ == "__main__":
    main()
