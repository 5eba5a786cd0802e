"""The Actions and Attributes dataset: verb templates, their attributes, split and definitions."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gerund.errors import GerundError
from gerund.readers.table import Row, read_table
from gerund.verbs.schema import ATTRIBUTES, Attribute, Codes

SPLITS = ("train", "val", "test")
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True, slots=True)
class Definition:
    text: str
    usage: str = "verb"
    """The dictionary's label: "verb", "verb-transitive" or "verb-intransitive"."""


@dataclass(frozen=True, slots=True)
class Verbs:
    """Templates, each a verb with an optional particle ("put", "put up"), in parallel columns."""

    templates: tuple[str, ...]
    codes: Codes
    splits: tuple[str, ...]
    definitions: tuple[tuple[Definition, ...], ...]
    """In the dictionary's order. A template with none of its own has its bare verb's, if any."""

    def __len__(self) -> int:
        return len(self.templates)

    @property
    def lemmas(self) -> tuple[str, ...]:
        return tuple(template.split()[0] for template in self.templates)

    def split(self, *names: str) -> Self:
        return self.where(np.isin(self.splits, names))

    def without(self, lemmas: Collection[str]) -> Self:
        """Drop these verbs, with every particle that they take."""
        return self.where(~np.isin(self.lemmas, list(lemmas)))

    def where(self, keep: NDArray[np.bool_]) -> Self:
        rows = np.flatnonzero(keep)
        return type(self)(
            tuple(self.templates[row] for row in rows),
            self.codes[rows],
            tuple(self.splits[row] for row in rows),
            tuple(self.definitions[row] for row in rows),
        )


def read_verbs(folder: Path) -> Verbs:
    """Read `attributes.csv`, `attributes_split.csv` and, if it is there, `verb_definitions.csv`."""
    split_of = _read_splits(folder / "attributes_split.csv")
    columns = [attribute.column for attribute in ATTRIBUTES]
    rows: dict[str, Row] = {}
    for row in read_table(folder / "attributes.csv", ["verb", "template", *columns], []):
        if row["verb"] not in split_of:
            raise GerundError(
                f'{row.where}: "{row["verb"]}" is not in attributes_split.csv. Add it there.'
            )
        if row["template"].split()[:1] != [row["verb"]]:
            raise GerundError(
                f'{row.where}: the template "{row["template"]}" must start with its verb, '
                f'"{row["verb"]}".'
            )
        if rows.setdefault(row["template"], row) is not row:
            raise GerundError(f'{row.where}: "{row["template"]}" is listed twice. Remove one.')
    defined = _read_definitions(folder / "verb_definitions.csv")
    codes = [[_code(row, attribute) for attribute in ATTRIBUTES] for row in rows.values()]
    return Verbs(
        templates=tuple(rows),
        codes=np.array(codes, np.int64).reshape(len(rows), len(ATTRIBUTES)),
        splits=tuple(split_of[row["verb"]] for row in rows.values()),
        definitions=tuple(
            tuple(defined[template] or defined[row["verb"]]) for template, row in rows.items()
        ),
    )


def _code(row: Row, attribute: Attribute) -> int:
    cell = row[attribute.column]
    if cell.removesuffix(".0") not in map(str, range(attribute.classes)):
        raise GerundError(
            f'{row.where}: {attribute.column} is "{cell}". '
            f"Write a whole number from 0 to {attribute.classes - 1}."
        )
    return int(cell[0])


def _read_splits(path: Path) -> dict[str, str]:
    split_of: dict[str, str] = {}
    for row in read_table(path, ["verb", *SPLITS], []):
        marks = [_TRUTH.get(row[name].lower()) for name in SPLITS]
        if None in marks or marks.count(True) != 1:
            raise GerundError(
                f"{row.where}: one of train, val and test must be True and the other two False."
            )
        split = SPLITS[marks.index(True)]
        if split_of.setdefault(row["verb"], split) != split:
            raise GerundError(f'{row.where}: "{row["verb"]}" is in two splits. Keep it in one.')
    return split_of


def _read_definitions(path: Path) -> defaultdict[str, list[Definition]]:
    defined: defaultdict[str, list[Definition]] = defaultdict(list)
    if path.exists():
        for row in read_table(path, ["template", "defn"], ["pos"]):
            defined[row["template"]].append(Definition(row["defn"], row["pos"] or "verb"))
    return defined
