"""Users' action lists: a string, names, a text file, a table or a concept tree."""

import csv
import os
import re
from collections.abc import Iterable
from pathlib import Path

from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.readers.table import Header, find_header, rows_under
from gerund.readers.text import read_text
from gerund.readers.trees import read_tree

MOST_ACTIONS = 20_000
MOST_CHARACTERS = 2_000
MOST_BYTES = 64 * 2**20

ALIASES = ["label", "class", "activity", "behaviour", "behavior"]
"""Other names of the column "action"."""
_HEADINGS = {"action": [*ALIASES, "labels", "classes", "activities"]}
_FILE_NAME = re.compile(r"[^,\n]*\.(txt|csv|tsv|json)", re.I)
_BULLET = re.compile(r"[-*•]\s+")

ActionList = str | os.PathLike[str] | Iterable[str | Action]


def to_actions(actions: ActionList) -> tuple[Action, ...]:
    """A string is names between commas, a `Path` is a file, and anything else lists names."""
    if isinstance(actions, os.PathLike):
        return _checked(_read_file(Path(actions)), str(actions))
    if isinstance(actions, str):
        actions = _split(actions[:MOST_BYTES])
    where = "The action list"
    listed = (item if isinstance(item, Action) else Action(str(item)) for item in actions)
    return _checked(((where, action) for action in listed), where)


def is_tree_file(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _split(text: str) -> list[str]:
    if _FILE_NAME.fullmatch(text.strip()):
        raise GerundError(
            f'"{text}" looks like a file, not an action. '
            "Give it as --actions-file, or in Python as a Path."
        )
    separator = next((mark for mark in ",，、;" if mark in text), ",")
    lines = csv.reader(text.splitlines(), delimiter=separator, skipinitialspace=True)
    try:
        return [name.strip() for line in lines for name in line if name.strip()]
    except csv.Error as error:
        raise GerundError(f"The action list cannot be read: {error}.") from error


def _read_file(path: Path) -> list[tuple[str, Action]]:
    if is_tree_file(path):
        return [(str(path), action) for action in read_tree(path).actions]
    text = read_text(path, MOST_BYTES)
    if header := find_header(text, ["action"], ["description"], {"action": ["actions"]}):
        return _table(header, text, path)
    lines = [
        (number, line.strip().strip(",;").strip())
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip(" \t\xa0,;") and not line.lstrip().startswith("#")
    ]
    # Down a plain list, "class" is an action and no heading. Over numbers, it heads codes.
    header = find_header(text, ["action"], ["description"], _HEADINGS)
    if header and (header.width > 1 or all(number >= header.line for number, _ in lines)):
        listed = _table(header, text, path)
        if not all(action.name.isdigit() for _, action in listed):
            return listed
    return _plain_list([(f"{path}, line {number}", line) for number, line in lines], path)


def _table(header: Header, text: str, path: Path) -> list[tuple[str, Action]]:
    rows = rows_under(header, text, path)
    return [
        (row.where, Action(row["action"], " ".join(row["description"].split()))) for row in rows
    ]


def _plain_list(lines: list[tuple[str, str]], path: Path) -> list[tuple[str, Action]]:
    """An action a line, perhaps with a bullet, and perhaps under a title that ends in a colon."""
    if len(lines) > 1 and [line.endswith(":") for _, line in lines[:2]] == [True, False]:
        lines = lines[1:]
    if all(_BULLET.match(line) for _, line in lines):
        lines = [(where, _BULLET.sub("", line, count=1)) for where, line in lines]
    tabular = path.suffix.lower() in (".csv", ".tsv") or len(lines) == 1
    for where, line in lines:
        if "\t" in line or (tabular and ("," in line or ";" in line)):
            raise GerundError(
                f"{where}: this holds several cells, but no column is named. "
                'Write one action a line, or add a header row with a column "action".'
            )
    return [(where, Action(_unquoted(line))) for where, line in lines]


def _unquoted(line: str) -> str:
    quoted = line[0] == line[-1] == '"' and '"' not in line[1:-1]
    return line[1:-1] if quoted else line


def _checked(listed: Iterable[tuple[str, Action]], source: str) -> tuple[Action, ...]:
    actions: dict[str, Action] = {}
    for where, action in listed:
        if len(action.name) + len(action.description) > MOST_CHARACTERS:
            raise GerundError(
                f'{where}: "{action.name[:40]}…" is over {MOST_CHARACTERS:,} characters. '
                "Shorten it."
            )
        if not action.words:
            raise GerundError(f"{where}: an action has no name. Name it, or remove it.")
        if action.words in actions:
            raise GerundError(
                f'{where}: "{action.name}" is listed twice. '
                "Remove one, or give them different names."
            )
        if len(actions) == MOST_ACTIONS:
            raise GerundError(f"{source} has more than {MOST_ACTIONS:,} actions. Split it.")
        actions[action.words] = action
    if not actions:
        raise GerundError(f'{source} has no actions. List some, such as "reading, cooking".')
    return tuple(actions.values())
