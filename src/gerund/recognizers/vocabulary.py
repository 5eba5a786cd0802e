"""The built-in list of everyday, work and sport actions."""

from functools import cache
from pathlib import Path

from gerund.results import Action

DATA = Path(__file__).parent / "data"


@cache
def vocabulary() -> tuple[Action, ...]:
    """The actions that `gerund tag` uses when it is given none."""
    return tuple(Action(name) for name in listed("vocabulary.txt"))


def listed(filename: str) -> list[str]:
    """The lines of a shipped list, without its headings."""
    lines = (DATA / filename).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
