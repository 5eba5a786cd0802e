"""A collection's answers, exported to a new place each time."""

import os
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from gerund.answering.tagger import Tagger
from gerund.api.exporting import Exported, export_results
from gerund.collection.catalogue import to_entries
from gerund.collection.live import Collection
from gerund.collection.overview import Overview
from gerund.errors import GerundError
from gerund.exports.kinds import Kind, find_kind
from gerund.model.result import Result
from gerund.system.threads import batches

SIDECARS = ("xmp", "lightroom")
"""The kinds that merge into what is there, and so may go beside the photos."""


def export(collection: Collection, kind: str, folder: Path, beside: bool = False) -> Exported:
    """Write what `gerund export` would, in a new folder inside `folder`, or beside the photos."""
    answers, chosen = collection.answers, find_kind(kind)
    catalogue, recognition = answers.catalogue, answers.predictions.recognition
    if not catalogue.shown.any():
        raise GerundError("There are no photos or videos to export yet.")
    rows = np.flatnonzero(catalogue.shown & (catalogue.video | (not chosen.needs_video))).tolist()
    if not rows:
        raise GerundError("This export holds timelines, and the collection has no video.")
    if beside and kind not in SIDECARS:
        raise GerundError("Only XMP keywords can go beside the photos.")
    if answers.predictions.unpeopled and collection.busy:
        raise GerundError("Gerund is still finding people. Export when it has finished.")
    results = _results(collection, answers, rows, chosen)
    listed = () if recognition.open_list else recognition.actions
    progress = collection.background.progress
    rules: dict[str, Any] = {"strictness": recognition.rules.strictness, "tree": recognition.tree}

    with collection.background.job("Exporting"):
        if beside:
            return export_results(results, kind, _top_folder(answers), progress=progress, **rules)
        place = _new_folder(folder, f"{time.strftime('%Y-%m-%d %H.%M.%S')} {kind}")
        name = "time budget" if chosen is find_kind("budget") else "answers"
        try:
            out = place / f"{name}{chosen.suffix}" if chosen.suffix else place
            return export_results(results, kind, out, actions=listed, progress=progress, **rules)
        finally:
            if not any(place.iterdir()):
                place.rmdir()


def _results(
    collection: Collection, answers: Overview, rows: list[int], kind: Kind
) -> Iterator[Result]:
    """The answers on show. Files are scored again only for what those lack."""
    tagger = Tagger(answers.pipeline, collection.workspace)
    for number, some in enumerate(batches(rows, 1024)):
        collection.background.progress("Exporting", 1024 * number, len(rows))
        if ready := None if kind.lists_scores else answers.results(some):
            yield from ready
        else:
            items = [answers.catalogue.item(row) for row in some]
            yield from tagger.results(to_entries(collection.workspace, items))
    yield from collection.files.unreadable


def _top_folder(answers: Overview) -> str:
    try:
        return os.path.commonpath(list(map(os.path.realpath, answers.catalogue.used_folders)))
    except ValueError as error:
        raise GerundError(
            "These photos are on several drives. Start Gerund with those of one at a time."
        ) from error


def _new_folder(parent: Path, name: str) -> Path:
    """Making the folder claims its name, also against an export in the same second."""
    for number in count(1):
        place = parent / (name if number == 1 else f"{name} ({number})")
        try:
            place.mkdir(parents=True)
            break
        except OSError as error:
            if not place.exists():
                raise GerundError(
                    f"Cannot make a folder in {parent}: {error.strerror}. "
                    "Start Gerund with another --exports."
                ) from error
    return place
