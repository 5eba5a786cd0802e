"""Changes to the action list: of one action or group, or of the whole."""

import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from gerund.collection.catalogue import NotFound
from gerund.collection.concepts import store_tree
from gerund.collection.editing import Change, nothing, require_seen
from gerund.collection.live import Collection
from gerund.collection.project import Project, revision_of
from gerund.errors import GerundError
from gerund.model.actions import Action, by_group, words_of
from gerund.model.trees import Node
from gerund.readers.actions import to_actions
from gerund.readers.typed_lists import split_list
from gerund.system.counts import some

FIRST_GROUP = "action"
"""What the actions that had no group are put in, once another has one."""


def typed_actions(text: str) -> list[Action]:
    """Groups as `--actions` takes them. A pasted list has a name a line, commas and all."""
    if ":" in text and any(action.group for action in split_list(text)):
        return split_list(text)
    names = text.strip().splitlines()
    names = names if len(names) > 1 else re.split("[,;\t，；、،]", text)
    return [Action(name.strip()) for name in names if words_of(name)]


def add(project: Project, actions: Sequence[Action], group: str = "") -> Change:
    """Those that the list lacks. One that names no group goes in `group`, or else in the first."""
    if not actions:
        raise GerundError("Type an action first.")
    known = {action.words for action in project.actions}
    if not (new := list({x.words: x for x in actions if x.words not in known}.values())):
        return nothing("That is on your list already.")
    group = group.strip() or next((action.group for action in project.actions), "")
    last = max((project.things[f"action/{id}"]["place"] for id in project.listed), default=0)
    things = {
        _new_name(): _thing(replace(action, group=action.group or group), place)
        for place, action in enumerate(new, last + 1)
    }
    what = f"“{new[0].name}”" if len(new) == 1 else some(len(new), "action")
    rest = len({x.words for x in actions}) - len(new)
    return _grouped(
        project, f"Added {what}{f', as your list has the other {rest}' * bool(rest)}.", things
    )


def update(
    project: Project, id: str, seen: str | None, same: bool = True, **fields: str | None
) -> Change:
    """Change an action's name, description or group. The `same` one keeps answers and learning."""
    thing, old = _find(project, id, seen)
    new = replace(old, **{name: x.strip() for name, x in fields.items() if x is not None})
    if new == old:
        return nothing(f"“{old.name}” is as it was.")
    if old.group and not new.group:
        raise GerundError("Name its group. In a list with groups, every action has one.")
    changed = _thing(new, thing["place"])
    if new.name == old.name:
        return _grouped(project, f"Saved “{new.name}”.", {f"action/{id}": changed})
    if same:
        return _grouped(
            project, f"Renamed “{old.name}” to “{new.name}”.", {f"action/{id}": changed}
        )
    things = {f"action/{id}": None, _new_name(): changed}
    return _grouped(project, f"Replaced “{old.name}” by “{new.name}”.", things)


def remove(collection: Collection, id: str, seen: str | None) -> Change:
    if id not in (project := collection.project).listed:
        return nothing("That action has been removed already.")
    _, action = _find(project, id, seen)
    message = f"Removed “{action.name}”.{_set_aside(collection, {action.words})}"
    return Change("list", message, {f"action/{id}": None})


def rename_group(project: Project, old: str, new: str) -> Change:
    """Two groups with one name are one. The only group may have none."""
    groups, new = by_group(project.actions), new.strip()
    if old not in groups:
        raise NotFound(f"There is no group “{old}” any more.")
    if not new and len(groups) > 1:
        raise GerundError("A group needs a name, unless it is the only one.")
    things = {
        f"action/{id}": project.things[f"action/{id}"] | {"group": new}
        for id, action in project.listed.items()
        if action.group == old
    }
    joins = new != old and new in groups
    return _grouped(
        project, f"{'Merged' if joins else 'Renamed'} the group “{old}” to “{new}”.", things
    )


def replace_all(
    collection: Collection,
    actions: Sequence[Action],
    tree: Node | None = None,
    seen: str | None = None,
    renamed: Mapping[str, str] | None = None,
) -> Change:
    """Use these actions, or with none the built-in list. A tree's broader ones may answer too."""
    project = collection.project
    require_seen(seen, project.list_revision, "Your list")
    listed = to_actions(actions) if actions else ()
    if unknown := set((renamed or {}).values()) - {action.name for action in listed}:
        raise GerundError(f'"{min(unknown)}" is a new name, but is not in the list. Add it.')
    names = {action.words: f"action/{id}" for id, action in project.listed.items()}
    moved = {words_of(new): names.pop(words_of(x), None) for x, new in (renamed or {}).items()}
    names |= {words: name for words, name in moved.items() if name}
    things: dict[str, Any] = {f"action/{id}": None for id in project.listed}
    things |= {names.get(x.words) or _new_name(): _thing(x, n) for n, x in enumerate(listed, 1)}
    things["hierarchy"] = store_tree(project, tree.bare()) if tree else ""
    gone = {x.words for id, x in project.listed.items() if not things[f"action/{id}"]}
    if not listed:
        return Change("list", "Cleared your list. Gerund now uses its built-in one.", things)
    message = f"Your list is now {some(len(listed), 'action')}.{_set_aside(collection, gone)}"
    return Change("list", message, things)


def set_strictness(project: Project, strictness: float, seen: float | None) -> Change:
    if seen is not None and strictness != project.strictness:
        require_seen(str(seen), str(project.strictness), "The strictness")
    return Change("list", f"Set the strictness to {strictness:g}.", {"strictness": strictness})


def _find(project: Project, id: str, seen: str | None) -> tuple[dict[str, Any], Action]:
    if not (action := project.listed.get(id)):
        raise NotFound("This action is no longer on your list.")
    require_seen(seen, revision_of(thing := project.things[f"action/{id}"]), f"“{action.name}”")
    return thing, action


def _grouped(project: Project, message: str, things: dict[str, Any]) -> Change:
    """With every action in a group if any is, and one spelling for each group."""
    after = project.having(things)
    spelling = {words_of(group): group for group in reversed(by_group(after.actions))}
    if len(spelling) > 1 and "" in spelling:
        spelling[""] = spelling.get(FIRST_GROUP, FIRST_GROUP)
        message += f" The actions that had no group are now in the group “{spelling['']}”."
    for id, action in after.listed.items():
        if (group := spelling[words_of(action.group)]) != action.group:
            things[f"action/{id}"] = after.things[f"action/{id}"] | {"group": group}
    return Change("list", message, things)


def _set_aside(collection: Collection, gone: set[str]) -> str:
    """What becomes of the answers that name these actions."""
    latest = {(x.id, x.content): x for x in collection.corrections.read()} if gone else {}
    naming = [x for x in latest.values() if x.action and words_of(x.action) in gone]
    catalogue = collection.files.catalogue
    ours = {catalogue.item(row).digest for row in catalogue.rows_with(x.content for x in naming)}
    if not (count := len({said.id for said in naming if said.content in ours})):
        return ""
    return f" That takes {some(count, 'answer')} of yours out of use, until it is listed again."


def _thing(action: Action, place: int) -> dict[str, Any]:
    return asdict(action) | {"place": place}


def _new_name() -> str:
    return f"action/{secrets.token_hex(6)}"
