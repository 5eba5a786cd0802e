"""The built-in list of everyday, work and sport actions."""

from functools import cache
from pathlib import Path

from gerund.model.actions import Action

DATA = Path(__file__).parent / "data"


@cache
def vocabulary() -> tuple[Action, ...]:
    """The actions that `gerund tag` uses when it is given none."""
    return tuple(Action(entry.name) for entry in entries("vocabulary.txt"))


def entries(filename: str) -> list[Action]:
    """A shipped list of `name: description` lines."""
    lines = (DATA / filename).read_text("utf-8").splitlines()
    return [Action(*line.split(": ", 1)) for line in lines if line and not line.startswith("#")]
