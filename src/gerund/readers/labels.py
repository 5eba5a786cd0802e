"""Labels from anywhere: folders, tables, ELAN's and BORIS's files, and objects in memory."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from gerund.errors import GerundError
from gerund.model.actions import words_of
from gerund.model.annotations import Annotation
from gerund.readers import elan_text
from gerund.readers.eaf import Eaf
from gerund.readers.filenames import kind_by_name, walk
from gerund.readers.label_objects import mapping_sheet, not_labels, rows_sheet
from gerund.readers.label_tables import TITLES, LabelTable, label_header
from gerund.readers.links import Links
from gerund.readers.reinterpreting import held_between_sightings, tiers_as_people
from gerund.readers.sheets import WORKBOOK_SUFFIXES, Sheet, frame_sheet, open_sheets
from gerund.readers.table import no_header, plain_title, rows_under
from gerund.readers.times import time_columns

log = logging.getLogger("gerund")

MOST_LABELS = 5_000_000
_COUNTED_FIRST = 100 * 2**20
"""Past these bytes, a table's rows are counted before any label is made of them."""
_SPLIT = re.compile(r"train(ing)?|test(ing)?|val(id(ation)?)?|dev|eval", re.I)
_NOT_LABELS = re.compile(r"^\.|^~\$|\.(ethogram|subjects)\.\w+$")
"""Other programs' scratch files, and the lists that go with an export for BORIS."""
_TABLE_SUFFIXES = WORKBOOK_SUFFIXES | {".csv", ".tsv"}

Labels = str | os.PathLike[str] | Mapping[Any, Any] | Iterable[Any]
"""A file or folder, several files, a data frame, a mapping, or a list of rows or annotations."""


def read_labels(source: Labels, links: Links | None = None) -> list[Annotation]:
    """Labels in order, without repeats. Spellings of one action all take the first one's name."""
    labels = list(islice(_read(source, links or Links()), MOST_LABELS + 1))
    if len(labels) > MOST_LABELS:
        raise _too_many(source)
    if not labels:
        raise GerundError(
            f"{source_name(source)} holds no labelled photos or videos. "
            "Give a folder with a folder for each action, or a CSV of path,action."
        )
    by_words: dict[str, str] = {}
    written = dict.fromkeys(label.action for label in labels)
    names = {name: name and by_words.setdefault(words_of(name), name) for name in written}
    labels = [
        x if names[x.action] == x.action else replace(x, action=names[x.action]) for x in labels
    ]
    return list(dict.fromkeys(labels))


def _too_many(source: Labels) -> GerundError:
    return GerundError(f"{source_name(source)} has over {MOST_LABELS:,} labels. Split it.")


def source_name(source: Labels) -> str:
    return str(source) if isinstance(source, str | os.PathLike) else "The list of labels"


def _read(source: Any, links: Links) -> Iterable[Annotation]:
    if isinstance(source, str | os.PathLike):
        return _from_path(Path(source).expanduser(), links)
    if sheet := frame_sheet(source):
        return _from_sheets([sheet], None, links)
    if isinstance(source, Mapping):
        return _from_sheets([mapping_sheet(source)], None, links) if source else []
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise not_labels(source)
    items = list(source)
    if all(isinstance(item, Annotation) for item in items):
        return map(_checked, items)
    if all(isinstance(x, str | os.PathLike) and not kind_by_name(str(x)) for x in items):
        return (label for item in items for label in _read(item, links))
    return _from_sheets([rows_sheet(items)], None, links)


def _checked(label: Annotation) -> Annotation:
    times = [time for time in (label.start, label.end) if time is not None]
    if times and not (len(times) == 2 and 0 <= times[0] <= times[1] < float("inf")):
        raise GerundError(f"A label of {label.path} needs a start, and an end that is after it.")
    return replace(label, path=Path(label.path))


def _from_path(path: Path, links: Links) -> Iterable[Annotation]:
    if path.is_dir():
        return _from_folder(path, links)
    if path.suffix.lower() == ".eaf":
        return tiers_as_people(Eaf(path).labels())
    return [] if kind_by_name(path.name) else _from_sheets(open_sheets(path), path, links)


def _from_folder(root: Path, links: Links) -> Iterable[Annotation]:
    labels, loose, eafs, tables = [], 0, [], []
    for found in walk(str(root)):
        if found.error:
            raise GerundError(f"{found.path}: {found.error}.")
        path = Path(found.path)
        parts = path.relative_to(root).parts
        if found.kind and len(parts) > 1:
            labels.append(Annotation(path, parts[0]))
        elif found.kind:
            loose += 1
        elif _NOT_LABELS.search(path.name):
            continue
        elif path.suffix.lower() == ".eaf":
            eafs.append(path)
        elif path.suffix.lower() in _TABLE_SUFFIXES:
            tables.append(path)
    if eafs and labels:
        log.warning("The labels are from the ELAN files in %s, not from its folders' names.", root)
    if eafs or not labels:
        return (label for file in eafs or tables for label in _from_path(file, links))
    if loose:
        log.warning("Files in %s that are in no action's folder are left out (%d).", root, loose)
    splits = sorted({str(label.action) for label in labels})
    nested = all(label.path.parent.parent != root for label in labels)
    if nested and all(_SPLIT.fullmatch(name) for name in splits):
        raise GerundError(
            f"{root} holds parts of a data set, not actions. Give one, such as {root / splits[-1]}."
        )
    return labels


def _from_sheets(sheets: Sequence[Sheet], file: Path | None, links: Links) -> Iterator[Annotation]:
    """Every sheet that holds labels, as BORIS writes a sheet for each observation."""
    readable = [x for sheet in sheets if (x := _from_sheet(sheet, file, links)) is not None]
    if not readable:
        raise no_header(sheets[0], ["path", "action"], ["start", "end"], TITLES)
    for labels in readable:
        yield from labels


def _from_sheet(sheet: Sheet, file: Path | None, links: Links) -> Iterable[Annotation] | None:
    header = label_header(sheet, "path", "action")
    if file and (tiers := elan_text.tier_columns(sheet)):
        first = next(rows_under(header, sheet.lines(), sheet.name), None) if header else None
        names_media = first is not None and not first["path"].lower().endswith(".eaf")
        if not names_media and "tier" not in map(plain_title, tiers.titles):
            times = time_columns(tiers.titles, sheet.head)
            return tiers_as_people(elan_text.elan_labels(sheet, tiers, times, file, links))
    if file and not header:  # The video is then the one that is named like the file.
        header = label_header(sheet, "action", "start") or label_header(sheet, "action", "time")
    if header:
        if file and file.stat().st_size > _COUNTED_FIRST:
            rows = rows_under(header, sheet.lines(), sheet.name, distinct=True)
            if any(islice(rows, MOST_LABELS, None)):
                raise _too_many(file)
        table = LabelTable(sheet, header, file).labels(links.length_of)
        return held_between_sightings(table) if "left" in header.places else table
    if file and (layout := elan_text.annotation_rows(sheet)):
        return tiers_as_people(elan_text.elan_labels(sheet, *layout, file, links))
    return None
