"""What goes to standard error while a command runs, and how the command ends."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import typer

from gerund.cli.output import printable
from gerund.system.counts import some
from gerund.system.progress import Progress

if TYPE_CHECKING:
    from gerund.model.result import Summary

_PATIENCE = 0.5
_LOG_EVERY = 15.0


def say(message: str) -> None:
    sys.stderr.write("".join(f"{printable(line)}\n" for line in message.split("\n")))


@contextmanager
def session() -> Iterator[Progress]:
    """Show the library's messages, and give a progress callback that draws bars."""
    log, handler, bars = logging.getLogger("gerund"), _Messages(), _Bars()
    log.addHandler(handler)
    level = log.level
    log.setLevel(logging.INFO)
    try:
        yield bars.update
    finally:
        bars.stop()
        log.removeHandler(handler)
        log.setLevel(level)


def finish(summary: "Summary", errors_shown: bool = False) -> None:
    """Say what a run over files did, and exit with status 1 if some could not be read."""
    if not errors_shown:
        for result in summary.errors:
            say(printable(f"{result.path}: {result.error}"))
    parts = [
        f"{some(count, noun)}{rest}"
        for count, noun, rest in [
            (summary.photos, "photo", ""),
            (summary.videos, "video", ""),
            (len(summary.errors), "unreadable file", ""),
            (summary.other_files, "file", f" of other types skipped ({summary.endings})"),
            (summary.left_out, "item", " left out as deleted, cached or repeated"),
        ]
        if count
    ]
    if parts:
        say(printable(f"{', '.join(parts)}; {summary.encoded:,} newly encoded."))
    if summary.errors:
        raise typer.Exit(1)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


class _Bars:
    """A bar a stage on a terminal, and a line now and then elsewhere. Quick runs get none."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._due = time.monotonic() + (_PATIENCE if self._terminal else _LOG_EVERY)
        self._display: Any = None
        self._tasks: dict[str, Any] = {}

    def update(self, stage: str, done: int, total: int | None) -> None:
        if done == total:
            if stage in self._tasks:
                self._display.remove_task(self._tasks.pop(stage))
            if not self._tasks:
                self.stop()
        elif time.monotonic() >= self._due:
            if self._terminal:
                self._draw(stage, done, total)
            else:
                say(f"{printable(stage)}: {done:,}" + (f" of {total:,}" if total else ""))
                self._due = time.monotonic() + _LOG_EVERY

    def stop(self) -> None:
        if self._display:
            self._display.stop()
        self._display, self._tasks = None, {}

    def _draw(self, stage: str, done: int, total: int | None) -> None:
        if self._display is None:
            from rich import progress
            from rich.console import Console

            self._display = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeRemainingColumn(),
                console=Console(
                    stderr=True, soft_wrap=True, markup=False, highlight=False, emoji=False
                ),
                transient=True,
                refresh_per_second=4,
                redirect_stdout=sys.stdout.isatty(),  # Results then scroll above the bar.
            )
            self._display.start()
        if stage not in self._tasks:
            self._tasks[stage] = self._display.add_task(
                printable(stage), total=total, completed=done
            )
        self._display.update(self._tasks[stage], completed=done, total=total)
