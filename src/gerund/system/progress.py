"""How long jobs say where they are, without printing."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the stage's name, the steps done, and the steps in all where that is known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """Report to no one."""
