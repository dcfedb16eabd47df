"""Progress with the time left, on stderr: bars in a terminal, and a line a minute in a file."""

from datetime import timedelta
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TaskID, TimeElapsedColumn

from pipeline.base.errors import notice

_SECONDS_BETWEEN_LINES = 60
# One step can take longer than Rich's default of 30 s, which would leave no estimate.
_SECONDS_TO_AVERAGE_SPEED_OVER = 600


class _Progress(Progress):
    _last_line: float | None = None

    def advance(self, task_id: TaskID, advance: float = 1) -> None:
        self.update(task_id, advance=advance)

    def update(self, task_id: TaskID, **changes: Any) -> None:
        super().update(task_id, **changes)
        task, now = self._tasks[task_id], self.get_time()
        since = now - (self._last_line or task.start_time or now)
        if self.console.is_terminal or since < _SECONDS_BETWEEN_LINES:
            return
        self._last_line = now
        done = f"{task.percentage:.0f}%" if task.total else f"{task.completed:.0f} done"
        left = f", {timedelta(seconds=task.time_remaining)} left" if task.time_remaining else ""
        notice(f"{task.description}: {done}{left}")


def progress_bars() -> Progress:
    return _Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        redirect_stdout=False,
        speed_estimate_period=_SECONDS_TO_AVERAGE_SPEED_OVER,
    )
