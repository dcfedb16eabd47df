"""The tables of Lee et al. (CVPR 2024) as sweeps, with the accuracies that they published."""

from collections.abc import Mapping
from dataclasses import replace

from pipeline.talk.samples.types import TASKS
from stages.tools.sweep.types import Benchmarks, Sweep, SweepRow

_Figures = tuple[float, float, float]  # STI, PCR, MPP

_YOUTUBE, _EGO4D = ("youtube", "youtube"), ("ego4d", "ego4d")
_FULL = (72.7, 65.9, 58.8)
_LANGUAGE_MODELS = {
    "BERT": "google-bert/bert-base-uncased",
    "RoBERTa": "FacebookAI/roberta-base",
    "ELECTRA": "google/electra-base-discriminator",
}
_ADDED = {"none": "", "frames": " + DINOv2", "mvit": " + MViT", "keypoints": " + keypoints"}
# On YouTube, then on Ego4D.
_COMPARISON: dict[tuple[str, str], tuple[_Figures, _Figures]] = {
    ("BERT", "none"): ((65.8, 60.3, 54.6), (56.8, 47.3, 46.2)),
    ("BERT", "frames"): ((66.4, 58.2, 54.4), (58.0, 46.4, 47.4)),
    ("BERT", "mvit"): ((66.9, 59.8, 53.1), (57.4, 46.4, 46.2)),
    ("BERT", "keypoints"): (_FULL, (61.9, 49.1, 50.0)),
    ("RoBERTa", "none"): ((72.4, 69.0, 59.9), (63.6, 48.2, 50.0)),
    ("RoBERTa", "frames"): ((72.7, 68.6, 60.7), (62.5, 46.4, 50.0)),
    ("RoBERTa", "mvit"): ((73.1, 69.5, 60.6), (64.2, 49.1, 51.3)),
    ("RoBERTa", "keypoints"): ((74.5, 73.0, 62.5), (66.5, 52.7, 55.1)),
    ("ELECTRA", "none"): ((65.8, 62.5, 55.7), (60.8, 44.6, 42.3)),
    ("ELECTRA", "frames"): ((65.3, 61.1, 56.1), (60.2, 42.9, 43.6)),
    ("ELECTRA", "mvit"): ((64.6, 62.1, 55.3), (60.8, 43.8, 41.0)),
    ("ELECTRA", "keypoints"): ((69.6, 67.6, 61.0), (64.8, 46.4, 46.2)),
}


def _row(
    label: str, overrides: Mapping[str, object], figures: _Figures, on: Benchmarks = _YOUTUBE
) -> SweepRow:
    return SweepRow(label, overrides, published={on: dict(zip(TASKS, figures, strict=True))})


def _ablation(name: str, title: str, base: str, *rows: SweepRow) -> Sweep:
    compared = tuple(row if row.label == base else replace(row, against=base) for row in rows)
    return Sweep(name, title, compared, f"sweep {name}")


def _comparison(task: str, table: int) -> Sweep:
    column = TASKS.index(task)
    rows = tuple(
        SweepRow(
            language + _ADDED[visual],
            {"model.language_model": _LANGUAGE_MODELS[language], "model.visual": visual},
            against=None if visual == "none" else language,
            published={_YOUTUBE: {task: youtube[column]}, _EGO4D: {task: ego4d[column]}},
        )
        for (language, visual), (youtube, ego4d) in _COMPARISON.items()
    )
    title = f"Language models and visual inputs (table {table})"
    return Sweep(f"compare-{task}", title, rows, f"sweep compare-{task}", (task,))


def _joints(*, gaze: bool, gesture: bool) -> dict[str, object]:
    return {"model.visual": "keypoints", "model.gaze": gaze, "model.gesture": gesture}


def _context(lines: int) -> dict[str, object]:
    return {"samples.context_before": lines, "samples.context_after": lines}


def _window(length: float, offset: float) -> dict[str, object]:
    return {"windows.length": length, "windows.offset": offset}


# By the paper's number.
SWEEPS = {
    "table2": _comparison("sti", 2),
    "table3": _comparison("pcr", 3),
    "table4": _comparison("mpp", 4),
    "table5": _ablation(
        "gaze",
        "Gaze and gesture (table 5)",
        "gaze and gesture",
        _row("no visual input", {"model.visual": "none"}, (65.8, 60.3, 54.6)),
        _row("without gesture", _joints(gaze=True, gesture=False), (69.6, 64.9, 55.8)),
        _row("without gaze", _joints(gaze=False, gesture=True), (70.2, 66.5, 56.2)),
        _row("gaze and gesture", _joints(gaze=True, gesture=True), _FULL),
    ),
    "table6": _ablation(
        "context",
        "Conversation context (table 6)",
        "preceding and following",
        _row("no context", _context(0), (40.2, 51.1, 36.2)),
        _row("preceding only", {"samples.context_after": 0}, (59.1, 63.4, 47.3)),
        _row("preceding and following", {}, _FULL),
    ),
    "table7": _ablation(
        "permutation",
        "Player permutation (table 7)",
        "with permutation",
        _row("without permutation", {"train.permute": False}, (70.8, 51.5, 52.7)),
        _row("with permutation", {"train.permute": True}, _FULL),
    ),
    "table9": _ablation(
        "correction",
        "Player position correction (table 9)",
        "with correction",
        _row("without correction", {"players.buffer": "off"}, (70.1, 65.3, 58.1)),
        _row("with correction", {}, _FULL),
    ),
    "table10": _ablation(
        "transfer",
        "Training on another corpus (table 10)",
        "trained on the test corpus",
        replace(
            _row("trained on the test corpus", {}, (61.9, 49.1, 50.0), _EGO4D),
            trains_on_test_corpus=True,
        ),
        _row("trained on the study's corpus", {}, (70.5, 58.0, 57.3), ("youtube", "ego4d")),
    ),
    "appendix-c": _ablation(
        "context-length",
        "Lines of context on each side (appendix C)",
        "5 lines",
        _row("1 line", _context(1), (66.3, 56.9, 49.5)),
        _row("3 lines", _context(3), (70.5, 66.7, 56.5)),
        _row("5 lines", _context(5), _FULL),
        _row("7 lines", _context(7), (69.0, 65.9, 57.3)),
        _row("9 lines", _context(9), (69.5, 65.5, 58.0)),
    ),
    # The paper gives no offsets. As at 3 s, about a third of each window precedes the line.
    "appendix-d": _ablation(
        "window-length",
        "Length of the pose window (appendix D)",
        "3 s",
        _row("1 s", _window(1.0, -0.4), (71.3, 64.2, 56.8)),
        _row("3 s", _window(3.0, -1.0), _FULL),
        _row("5 s", _window(5.0, -1.6), (71.5, 67.4, 57.8)),
        _row("7 s", _window(7.0, -2.4), (70.8, 64.6, 56.3)),
    ),
    "appendix-g": _ablation(
        "crops",
        "Speaker crops in place of keypoints (appendix G)",
        "keypoints",
        _row("speaker crops", {"model.visual": "crops"}, (71.0, 63.6, 57.7)),
        _row("keypoints", {"model.visual": "keypoints"}, _FULL),
    ),
}
