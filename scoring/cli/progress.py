"""Show how far scoring is: as bars on a terminal, and else as a line now and then."""

import sys
import time
from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING

from scoring.neural.runtime import Step

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_SECONDS_BETWEEN_LINES = 30


class ProgressDisplay:
    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet
        self.output = ""
        self._bars: Progress | None = None
        self._step_bar: TaskID | None = None
        self._last_line = ("", 0.0)

    def track(self, names: Sequence[str], has_models: bool) -> Generator[str]:
        """Go through the outputs. Quick metrics on a single one need no bar."""
        if not sys.stderr.isatty() or (len(names) < 2 and not has_models):
            for self.output in names:
                yield self.output
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        columns = [
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[left]}"),
        ]
        with Progress(*columns, console=Console(stderr=True), transient=True) as self._bars:
            outputs = self._bars.add_task("", total=len(names), left="")
            for done, self.output in enumerate(names):
                title = f"{self.output} ({done + 1} of {len(names)})"
                self._bars.update(outputs, description=title, completed=done)
                yield self.output

    def show(self, step: Step) -> None:
        """Show a step of a model's work on the current output."""
        left = "" if step.seconds_left is None else f"{_clock(step.seconds_left)} left"
        if self._bars is not None:
            if self._step_bar is None:
                self._step_bar = self._bars.add_task("", total=1, left="")
            self._bars.update(
                self._step_bar, description=step.title, completed=step.share or 0, left=left
            )
        elif not self.quiet:
            subject, now = f"{self.output}: {step.title}", time.monotonic()
            if subject != self._last_line[0] or now - self._last_line[1] > _SECONDS_BETWEEN_LINES:
                self._last_line = subject, now
                details = filter(None, [f"{step.share:.0%}" if step.share else "", left])
                print(", ".join([f"mtscore: {subject}", *details]), file=sys.stderr)


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
