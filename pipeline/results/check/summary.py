"""The findings, for a person or a program."""

import json
from dataclasses import asdict

from pipeline.corpus.types import SPLITS
from pipeline.results.check.run import Findings


def as_json(findings: Findings) -> str:
    return json.dumps({"version": 1} | asdict(findings), indent=2, default=str)


def as_text(findings: Findings) -> str:
    rows = [
        f"games: {findings.games:,}   utterances: {findings.utterances:,}   "
        f"videos: {findings.videos:,}   pose files: {findings.pose_files:,}",
        "",
        "samples" + "".join(f"{split:>9}" for split in SPLITS),
    ]
    for task, counts in findings.samples.items():
        rows.append(f"{task:<7}" + "".join(f"{counts[split]:>9,}" for split in SPLITS))
    if findings.games_by_corpus:
        rows += ["", *(f"{name}: {n:,} game(s)" for name, n in findings.games_by_corpus.items())]
    if findings.to_transcribe:
        rows += ["", f"games with a recording and no transcript yet: {findings.to_transcribe:,}"]
    if findings.other_labels:
        counts_text = ", ".join(f"{name} {n:,}" for name, n in findings.other_labels.items())
        rows += ["", f"labels that name no one player, and are not counted above: {counts_text}"]
    if findings.lines_outside_video:
        rows += ["", f"lines outside their video: {findings.lines_outside_video:,}"]
    if findings.not_on_roster:
        rows += ["", "Speakers who are not on the roster. Their lines are context only:"]
    for each in findings.not_on_roster:
        hint = f"; is this {each.resembles}?" if each.resembles else ""
        rows.append(f"  {each.speaker}: {each.lines:,} line(s) from {each.file}:{each.line}{hint}")
    if findings.suggested_aliases:
        rows += ["", "Possible names. Add the true ones to aliases.csv, under `alias,player`:"]
    for miss in findings.suggested_aliases:
        row = f"{miss.alias},{miss.player}"
        rows.append(f"  {row:<24} {miss.count:,} time(s) from {miss.file}:{miss.line}")
    verdict = f"{len(findings.faults)} fault(s)." if findings.faults else "No faults."
    return "\n".join([*rows, "", verdict])
