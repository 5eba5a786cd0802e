"""Names and times, as the app's messages word them."""

import os

from gerund.collection.catalogue import Item
from gerund.model.people import PersonId


def quoted(action: str | None) -> str:
    return "“None of these”" if action is None else f"“{action}”"


def clock(seconds: float) -> str:
    minutes, tenths = divmod(int(seconds * 10 + 0.5), 600)
    whole = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{whole}:{tenths / 10:04.1f}"


def called(person: PersonId) -> str:
    return person if isinstance(person, str) else f"person {person}"


def about(item: Item, person: PersonId | None, start: float | None, end: float | None) -> str:
    """As in "person 2 in clip.mp4 at 0:02.0 – 0:03.5"."""
    who = "" if person is None else f"{called(person)} in "
    when = "" if start is None or end is None else f" at {clock(start)} – {clock(end)}"
    return f"{who}{os.path.basename(item.path)}{when}"
