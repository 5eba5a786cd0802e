"""What the corrections store holds at one moment, as the model's types."""

import json
import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from gerund.library.ledger import Row
from gerund.library.sameness import Said, shared_between
from gerund.model.annotations import Annotation
from gerund.model.track_fixes import TrackFix

BOX = struct.Struct("<4d")


@dataclass(frozen=True, eq=False)
class Held:
    corrections: list[Annotation] = field(default_factory=list)
    removed: list[Annotation] = field(default_factory=list)
    fixes: Mapping[bytes, list[TrackFix]] = field(default_factory=dict)
    """By content, oldest first."""

    @classmethod
    def of(cls, tables: Mapping[str, list[Row]]) -> Self:
        lists = {number: frozenset(json.loads(names)) for number, names in tables["lists"]}
        nowhere, gone = Path(), {id for (id,) in tables["removed"]}
        stored = [
            Annotation(
                nowhere, action, start, end, group, person, box and BOX.unpack(box), moment,
                content, lists[among], id,
            )
            for id, content, action, among, start, end, _, group, person, box, moment
            in tables["corrections"]
        ]  # fmt: skip
        if wordings := tables["wordings"]:
            first = {said.id: said for said in stored}
            stored += [replace(first[id], action=x, among=lists[n]) for _, id, x, n in wordings]
            stored.sort(key=lambda said: said.id)
        stored = shared_between(stored, tables["pictures"])
        fixes = [_fix(*row) for row in tables["track_fixes"] if row[0] not in gone]
        return cls(
            [said for said in stored if said.id not in gone],
            [said for said in stored if said.id in gone],
            by_content(shared_between(fixes, tables["pictures"]) if fixes else ()),
        )

    @cached_property
    def histories(self) -> Mapping[bytes, list[Annotation]]:
        return by_content(self.corrections)

    def revision_of(self, content: bytes) -> int:
        """The newest correction or track fix of some content, or 0."""
        kinds = (self.histories.get(content), self.fixes.get(content))
        return max((each[-1].id for each in kinds if each), default=0)


def by_content(corrections: Iterable[Said]) -> dict[bytes, list[Said]]:
    histories: dict[bytes, list[Said]] = {}
    for said in corrections:
        histories.setdefault(said.content, []).append(said)
    return histories


def _fix(id: int, content: bytes, text: str) -> TrackFix:
    fields = json.loads(text)
    boxes = {name: fields[name] and tuple(fields[name]) for name in ("box", "other_box")}
    return TrackFix(**fields | boxes, content=content, id=id)
