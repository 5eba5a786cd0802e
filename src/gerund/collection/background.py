"""Long jobs on threads of their own, which say where they are and can be stopped."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from gerund.errors import GerundError

_RETRY_AFTER = 30.0
_LONGEST_WAIT = 2.0

logger = logging.getLogger("gerund")


@dataclass(frozen=True, slots=True)
class Job:
    stage: str
    done: int = 0
    total: int | None = None


class _Stopped(BaseException):
    """Unwinds a job from inside its progress callback."""


class Background:
    def __init__(self) -> None:
        self._jobs: dict[int, Job] = {}
        self._problems: dict[str, str] = {}
        self._loops: list[tuple[threading.Thread, threading.Event]] = []
        self._way_until = 0.0
        self.stopping = False

    @property
    def jobs(self) -> list[Job]:
        return list(self._jobs.copy().values())

    @property
    def problem(self) -> str | None:
        return next(iter(self._problems.copy().values()), None)

    def progress(self, stage: str, done: int, total: int | None) -> None:
        """Update the calling thread's job, if it has one."""
        if self.stopping:
            raise _Stopped
        if (thread := threading.get_ident()) in self._jobs:
            self._jobs[thread] = Job(stage, done, total)

    def give_way(self, seconds: float) -> None:
        """Leave the cores, for this long from now, to what the user is waiting for."""
        self._way_until = time.monotonic() + seconds

    def wait_for_turn(self) -> None:
        deadline = time.monotonic() + _LONGEST_WAIT
        while time.monotonic() < min(self._way_until, deadline) and not self.stopping:
            time.sleep(0.05)

    @contextmanager
    def job(self, stage: str) -> Iterator[None]:
        self._jobs[thread := threading.get_ident()] = Job(stage)
        try:
            yield
        finally:
            del self._jobs[thread]

    def repeat(self, work: Callable[[], None], wake: threading.Event, every: float | None) -> None:
        """Do `work` whenever `wake` is set, and also at intervals. A failure is the `problem`."""

        def loop() -> None:
            pause = every
            while (wake.wait(pause) or pause) and not self.stopping:
                wake.clear()
                pause = every
                try:
                    work()
                    self._problems.pop(work.__name__, None)
                except _Stopped:
                    return
                except Exception as error:
                    known = isinstance(error, GerundError)
                    message = str(error) if known else f"Gerund failed: {error}"
                    if self._problems.get(work.__name__) != message:
                        logger.error(message if known else traceback.format_exc())
                    self._problems[work.__name__], pause = message, _RETRY_AFTER

        self._loops.append((thread := threading.Thread(target=loop, daemon=True), wake))
        thread.start()

    def stop(self) -> None:
        self.stopping = True
        for _, wake in self._loops:
            wake.set()
        for thread, _ in self._loops:
            thread.join()
