"""Labelled photos and video: a folder per action, or a table of `path,action[,start,end]`."""

import logging
import os
import re
import unicodedata
from pathlib import Path

from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.readers.actions import ALIASES
from gerund.readers.filenames import kind_by_name, walk
from gerund.readers.table import Row, read_table

log = logging.getLogger("gerund")

_ALIASES = {
    "path": [
        *("file", "filename", "filepath", "image", "photo"),
        *("video", "clip", "media file", "media file name"),
    ],
    "action": ALIASES,
    "start": ["start time", "start seconds", "start s", "begin", "onset"],
    "end": ["end time", "end seconds", "end s", "stop", "stop time", "stop s", "offset"],
}
_SPLIT = re.compile(r"train(ing)?|test(ing)?|val(id(ation)?)?|dev|eval", re.I)
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d*[.,]?\d+(?:e[-+]?\d\d?)?|\d+\.)\s*s?", re.I)
# A space groups digits, and so does one kind of mark before the other: "1,203.25", "1.203,25".
_THOUSANDS = re.compile(r"(?<=\d)(?:\s(?=\d{3})|,(?=\d{3}\.)|\.(?=\d{3},))")


def read_labels(path: str | os.PathLike[str]) -> list[Annotation]:
    """Labels in order, without repeats. Spellings of one action all take the first one's name."""
    path = Path(path).expanduser()
    if path.is_dir():
        labels = _from_folders(path)
    else:
        labels = [] if kind_by_name(path.name) else _from_table(path)
    if not labels:
        raise GerundError(
            f"{path} holds no labelled photos or videos. "
            "Give a folder with a folder for each action, or a CSV of path,action."
        )
    by_words: dict[str, str] = {}
    names = {
        name: by_words.setdefault(Action(name).words, name)
        for name in dict.fromkeys(str(label.action) for label in labels)
    }
    return list(
        dict.fromkeys(Annotation(x.path, names[str(x.action)], x.start, x.end) for x in labels)
    )


def resolve_path(written: str, folder: Path) -> Path:
    """A path in a user's file: from that file's `folder`, or else from the working folder."""
    spellings = [written, written.replace("\\", "/")]
    spellings += [unicodedata.normalize(form, spellings[1]) for form in ("NFC", "NFD")]
    for base in (folder, Path()):
        for spelling in spellings:
            if os.path.exists(path := base / os.path.expanduser(spelling)):
                return path
    return folder / written


def _from_folders(root: Path) -> list[Annotation]:
    labels, loose = [], 0
    for found in walk(str(root)):
        if found.error:
            raise GerundError(f"{found.path}: {found.error}.")
        parts = Path(found.path).relative_to(root).parts
        if found.kind and len(parts) > 1:
            labels.append(Annotation(Path(found.path), parts[0]))
        elif found.kind:
            loose += 1
    if labels and loose:
        log.warning("Files in %s that are in no action's folder are left out (%d).", root, loose)
    splits = sorted({str(label.action) for label in labels})
    nested = labels and all(label.path.parent.parent != root for label in labels)
    if nested and all(_SPLIT.fullmatch(name) for name in splits):
        raise GerundError(
            f"{root} holds parts of a data set, not actions. Give one, such as {root / splits[-1]}."
        )
    return labels


def _from_table(path: Path) -> list[Annotation]:
    labels = []
    for row in read_table(path, ["path", "action"], ["start", "end"], _ALIASES):
        for column in ("path", "action"):
            if not row[column]:
                raise GerundError(
                    f"{row.where}: the {column} is empty. Fill it in, or remove the row."
                )
        start = end = None
        if row["start"] or row["end"]:
            start, end = _seconds(row, "start"), _seconds(row, "end")
            if end <= start:
                raise GerundError(f"{row.where}: the end, {row['end']}, is not after the start.")
        labels.append(Annotation(resolve_path(row["path"], path.parent), row["action"], start, end))
    return labels


def _seconds(row: Row, column: str) -> float:
    written = row[column]
    time = _TIME.fullmatch(_THOUSANDS.sub("", written[:40]))
    # "1,250" is a thousand seconds to some people, and one and a quarter to others.
    if not time or re.fullmatch(r"[1-9]\d{0,2},\d{3}", written):
        raise GerundError(
            f'{row.where}: the {column}, "{written}", is not a clear time. '
            "Write seconds, such as 75.5, or a clock time, such as 1:15.5."
        )
    hours, minutes, seconds = time.groups("0")
    return int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))
