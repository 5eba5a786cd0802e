"""Users' action lists: a string, names, a mapping, a text file, a table or a concept tree."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any
from unicodedata import normalize

from gerund.errors import GerundError
from gerund.model.actions import Action, words_of
from gerund.readers import ethograms
from gerund.readers.sheets import Sheet, frame_sheet, open_sheets
from gerund.readers.table import Header, find_header, plain_title, rows_under
from gerund.readers.trees import read_tree
from gerund.readers.typed_lists import Listed, list_of_lines, split_list

MOST_ACTIONS = 20_000
MOST_GROUPS = 100
MOST_CHARACTERS = 2_000
MOST_BYTES = 64 * 2**20

ALIASES = ["label", "class", "activity", "behaviour", "behavior", "behavior code", "behaviour code"]
"""Other names of the column "action"."""
_OPTIONAL = {"description": [], "group": ["groups"], **ethograms.COLUMNS}
_FILE_NAME = re.compile(r"[^,\n]*\.(txt|csv|tsv|json|xlsx?|ods|boris)", re.I)
_TYPED = "The action list"

ActionList = str | os.PathLike[str] | Iterable[str | Action] | Mapping[str, Any]


def to_actions(actions: ActionList) -> tuple[Action, ...]:
    """A string is names between commas, and a `Path` is a file.

    A mapping takes names to descriptions, or groups to their actions. Anything else lists names.
    """
    if isinstance(actions, os.PathLike):
        return _checked(_read_file(Path(actions).expanduser()), str(actions))
    if sheet := frame_sheet(actions):
        return _checked(_read_sheets([sheet], tabular=True), sheet.name)
    if isinstance(actions, str):
        if len(actions) < MOST_CHARACTERS and _FILE_NAME.fullmatch(actions.strip()):
            raise GerundError(
                f'"{actions}" looks like a file, not an action. '
                "Give it as --actions-file, or in Python as a Path."
            )
        if len(actions) > MOST_BYTES or sum(map(actions.count, ",;\n")) > 4 * MOST_ACTIONS:
            raise _too_many(_TYPED)
        actions = split_list(actions)
    return _checked(((_TYPED, action) for action in _from_python(actions)), _TYPED)


def is_tree_file(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _from_python(actions: Any, group: str | None = None) -> Iterator[Action]:
    if isinstance(actions, Mapping):
        for name, value in actions.items():
            if not isinstance(name, str):
                raise _not_a_list(name)
            if value is None or isinstance(value, str):
                yield Action(name, value or "", group or "")
            elif group is None and (members := list(_from_python(value, name))):
                yield from members
            else:
                raise _not_a_list({name: value})
    elif isinstance(actions, Iterable) and not isinstance(actions, bytes | bytearray):
        for item in sorted(actions, key=str) if isinstance(actions, set | frozenset) else actions:
            if not isinstance(item, Action | str | Integral):
                raise _not_a_list(item)
            action = item if isinstance(item, Action) else Action(str(item))
            yield action if group is None else replace(action, group=group)
    else:
        raise _not_a_list(actions)


def _not_a_list(value: Any) -> GerundError:
    return GerundError(
        f"An action list cannot hold {repr(value)[:60]}. Give a list of names, a mapping of names "
        "to descriptions or of groups to lists of names, or a file's Path."
    )


def _read_file(path: Path) -> Iterable[Listed]:
    if is_tree_file(path):
        return [(str(path), action) for action in read_tree(path).actions]
    return _read_sheets(open_sheets(path, MOST_BYTES), path.suffix.lower() in (".csv", ".tsv"))


def _read_sheets(sheets: list[Sheet], tabular: bool) -> Iterable[Listed]:
    for sheet in sheets:
        if header := _header(sheet, ["actions"]):
            return _table(header, sheet)
    for sheet in sheets:
        # Down a plain list, "class" is an action and no heading. Over numbers, it heads codes.
        header = _header(sheet, [*ALIASES, "labels", "classes", "activities"])
        if header and (header.width > 1 or next(_lines(sheet), (0, ""))[0] >= header.line):
            listed = _table(header, sheet)
            if not all(action.name.isdigit() for _, action in listed):
                return listed
        if (header := _header(sheet, ["name"])) and {"group", "description"} & {*header.places}:
            return _table(header, sheet)
    sheet = sheets[0]
    lines = [(f"{sheet.name}, line {n}", line) for n, line in _at_most(_lines(sheet), sheet)]
    return list_of_lines(lines, tabular or not sheet.is_text)


def _header(sheet: Sheet, names: list[str]) -> Header | None:
    header = find_header(sheet.head, ["action"], [*_OPTIONAL], {"action": names, **_OPTIONAL})
    # A column that is only called "category" or "type" is the user's own note.
    for column in ethograms.COLUMNS:
        places = header.places.get(column) if header else None
        if header and places and plain_title(header.titles[places[0]]) == column:
            del header.places[column]
    return header


def _lines(sheet: Sheet) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(sheet.lines(), 1):
        if line.strip(' \t\n\xa0,;"') and not line.lstrip().startswith("#"):
            yield number, line.strip().strip(",;").strip()


def _at_most(rows: Iterable[Any], sheet: Sheet) -> list[Any]:
    """Titles and groups' names take lines too, so the exact count comes later."""
    most = MOST_ACTIONS + MOST_GROUPS + 1
    if len(first := list(islice(rows, most + 1))) > most:
        raise _too_many(sheet.name)
    return first


def _table(header: Header, sheet: Sheet) -> list[Listed]:
    rows = _at_most(rows_under(header, sheet.lines(), sheet.name), sheet)
    groups = [row["group"] for row in rows]
    if not any(groups) and any(row["category"] or row["excluded"] for row in rows):
        groups = ethograms.ethogram_groups(rows)
    return [
        (row.where, Action(row["action"], " ".join(row["description"].split()), group))
        for row, group in zip(rows, groups, strict=True)
    ]


def _too_many(source: str) -> GerundError:
    return GerundError(f"{source} has more than {MOST_ACTIONS:,} actions. Split it.")


def _checked(listed: Iterable[Listed], source: str) -> tuple[Action, ...]:
    actions: dict[str, Action] = {}
    groups: dict[str, tuple[str, Action]] = {}
    for where, action in listed:
        if len(action.name) + len(action.description) + len(action.group) > MOST_CHARACTERS:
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
            raise _too_many(source)
        _, first = groups.setdefault(words_of(action.group), (where, action))
        description = normalize("NFC", action.description)  # as macOS may not type its accents
        actions[action.words] = Action(action.name, description, first.group)
    if not actions:
        raise GerundError(f'{source} has no actions. List some, such as "reading, cooking".')
    if len(groups) > MOST_GROUPS:
        raise GerundError(f"{source} has more than {MOST_GROUPS} groups. Split it.")
    if len(groups) > 1 and "" in groups:
        where, action = groups[""]
        raise GerundError(
            f'{where}: "{action.name}" is in no group, but other actions are. Give it a group.'
        )
    return tuple(actions.values())
