"""The one way in which the user's work changes: an edit that counts once, and can be undone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from gerund.collection.catalogue import NotFound
from gerund.collection.concepts import root_of
from gerund.collection.live import Collection
from gerund.collection.project import Project, Things
from gerund.collection.renaming import reworded
from gerund.errors import GerundError
from gerund.library.history import Edit, Kind
from gerund.model.annotations import Annotation
from gerund.model.track_fixes import TrackFix
from gerund.readers.actions import to_actions


class Stale(GerundError):
    """The thing has changed since the user saw it."""


@dataclass(frozen=True, slots=True)
class Change:
    """What an edit is to do. Planning one changes nothing."""

    kind: Kind
    message: str
    things: Things = field(default_factory=dict)
    corrections: Sequence[Annotation] = ()
    fix: TrackFix | None = None
    removed: Sequence[int] = ()
    restored: Sequence[int] = ()
    undoes: int | None = None


def edit(collection: Collection, key: str | None, plan: Callable[[], Change]) -> Edit:
    """Plan a change against the present state, and store it. It is on disk when this returns.

    A `key` that has been used gives the first call's outcome again, and changes nothing.
    """
    with collection.changing:
        collection.catch_up()
        if not (done := collection.history.under_key(key) if key else None):
            try:
                change = plan()
                _check(collection.project, change)
            except GerundError as error:
                if key:
                    collection.history.add(
                        Edit("refused", str(error)), key, collection.project.revision
                    )
                raise
            done = _store(collection, change, key)
            collection.catch_up()
    if done.kind == "refused":
        raise Stale(done.message)
    return done


def nothing(message: str) -> Change:
    return Change("nothing", message)


def require_seen(seen: str | None, now: str, what: str) -> None:
    if seen is not None and seen != now:
        raise Stale(f"{what} was changed elsewhere in the meantime. Look at it, and try again.")


def undo(collection: Collection, id: int) -> Change:
    """The opposite of one edit, whatever has been done to other things since."""
    done = collection.history.get(id)
    if done is None or done.kind in ("nothing", "refused"):
        raise NotFound("There is no such edit in the history.")
    if done.kind == "learning":
        raise GerundError("Retraining cannot be undone. Retrain, or stop using it, under Review.")
    if id in collection.history.undone():
        return nothing("That has been undone already.")
    held, now = collection.corrections.held(), collection.project.things
    in_use = {x.id for x in held.corrections} | {x.id for own in held.fixes.values() for x in own}
    added = [id for id in done.added if id in in_use]
    if bool(done.added) > bool(added) or any(
        now.get(x) != new for x, (_, new) in done.things.items()
    ):
        raise Stale("A later edit changed the same thing. Undo that one first, under History.")
    things = {name: old for name, (old, _) in done.things.items()}
    before, _, said = done.message.partition(": ") if done.undoes else ("", "", done.message)
    message = f"{'Redone' if before == 'Undone' else 'Undone'}: {said}"
    return Change(done.kind, message, things, removed=added, restored=done.removed, undoes=id)


def undo_latest(collection: Collection, kind: Kind) -> Change:
    """Of the newest edit of a kind that is in force, and is not itself an undo."""
    undone, before = collection.history.undone(), None
    while edits := collection.history.latest(20, before, kind):
        if found := next((x for x in edits if not x.undoes and x.id not in undone), None):
            return undo(collection, found.id)
        before = edits[-1].id
    raise GerundError(f"There is no change to the {kind} to undo.")


def _check(project: Project, change: Change) -> None:
    if any(name.startswith("action/") for name in change.things) and (
        actions := project.having(change.things).actions
    ):
        to_actions(actions)
    pruning = any(name.startswith("pruned/") and x for name, x in change.things.items())
    if pruning and not root_of(project.having(change.things)):
        raise GerundError("That would leave the tree empty. Open another tree instead.")


def _store(collection: Collection, change: Change, key: str | None) -> Edit:
    project, store = collection.project, collection.corrections
    things = {
        name: [project.things.get(name), new]
        for name, new in change.things.items()
        if new != project.things.get(name) or change.kind == "learning"
    }
    wordings = reworded(project, change.things, store, collection.files.catalogue)
    with store.writing():
        added = [said.id for said in store.record(change.corrections)]
        added += [store.record_fix(change.fix).id] if change.fix else []
        store.undo(*change.removed)
        store.restore(*change.restored)
        store.reword(wordings)
        added += change.restored
        done = Edit(change.kind, change.message, things, added, [*change.removed], change.undoes)
        idle = not (things or done.added or done.removed)
        return collection.history.add(
            replace(done, kind="nothing") if idle else done, key, project.revision
        )
