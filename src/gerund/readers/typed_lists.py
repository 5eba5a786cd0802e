"""Action lists as people type them: names between commas, or a name on each line."""

import csv
import re
from collections.abc import Iterator, Sequence

from gerund.errors import GerundError
from gerund.model.actions import Action

_COMMAS = ",，、"
_PART = re.compile(r'(?:"[^"\n]*"|[^;；\n])+')
_HEADING = re.compile(r'\s*([^:："，、,]+?)\s*(?:[:：](?!(?<=\d.)\d))\s*(.*)', re.S)
_BULLET = re.compile(r"[-*•]\s+")
_HOW = 'Write "posture: sitting, standing; activity: reading, eating", or quote the name.'

Listed = tuple[str, Action]
"""An action, after the place where it is written."""


def split_list(text: str) -> list[Action]:
    """Names between commas. Groups start with a name and a colon, and end at ";" or a new line."""
    parts = [part for part in _PART.findall(text) if part.strip()]
    groups = [_group(part) for part in parts]
    if all(groups) and (len(parts) > 1 or any(len(group) > 1 for group in groups)):
        return [action for group in groups for action in group]
    if any(len(group) > 1 for group in groups):
        loose = parts[groups.index([])].strip()
        raise GerundError(f'"{loose[:40]}" is in no group, but other actions are. {_HOW}')
    return [Action(name) for name in _names(text, _COMMAS + ";")]


def _group(part: str) -> list[Action]:
    """The actions of "group: one, another", and none for any other text."""
    if not (heading := _HEADING.fullmatch(part)):
        return []
    group, members = heading.groups()
    _, *later = re.split(f"[{_COMMAS}]", re.sub(r'"[^"]*"', "quoted", members))
    headed = [bool(_HEADING.fullmatch(name)) for name in later if name.strip()]
    if any(headed) and not all(headed):
        raise GerundError(f'It is not clear where the group "{group}" ends. {_HOW}')
    # In "sport: tennis, sport: golf", the colons are part of the names.
    return [] if any(headed) else [Action(name, group=group) for name in _names(members, _COMMAS)]


def _names(text: str, separators: str) -> list[str]:
    separator = next((mark for mark in separators if mark in text), ",")
    lines = csv.reader(text.splitlines(), delimiter=separator, skipinitialspace=True)
    try:
        return [name.strip() for line in lines for name in line if name.strip()]
    except csv.Error as error:
        raise GerundError(f"The action list cannot be read: {error}.") from error


def list_of_lines(lines: Sequence[tuple[str, str]], tabular: bool) -> Iterator[Listed]:
    """An action a line, perhaps with a bullet. One title is left out, and several start groups."""
    if len(lines) > 1 and lines[0][1].endswith(":") and lines[1][1].endswith(":"):
        lines = lines[1:] if not all(line.endswith(":") for _, line in lines) else lines
    if lines and all(_is_group(line) for _, line in lines):
        yield from ((where, action) for where, line in lines for action in _group(line))
        return
    titles = [line.endswith(":") for _, line in lines]
    titled = len(lines) > 1 and titles[:2] == [True, False]
    bulleted = all(_BULLET.match(x) or (titled and x.endswith(":")) for _, x in lines)
    several, group = sum(titles) > 1, ""
    for (where, line), is_title in zip(lines, titles, strict=True):
        if titled and is_title:
            group = line[:-1].strip() if several else ""
        elif "\t" in line or ((tabular or len(lines) == 1 + titled) and re.search("[,;]", line)):
            raise GerundError(
                f"{where}: this holds several cells, but no column is named. "
                'Write one action a line, or add a header row with a column "action".'
            )
        else:
            name = _BULLET.sub("", line, count=1) if bulleted else line
            yield where, Action(_unquoted(name), group=group)


def _is_group(line: str) -> bool:
    return line.count(":") == 1 and len(_group(line)) > 1


def _unquoted(line: str) -> str:
    quoted = line[0] == line[-1] == '"' and '"' not in line[1:-1]
    return line[1:-1] if quoted else line
