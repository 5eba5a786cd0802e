"""A collection's answers, exported to a new place each time."""

import os
import time
from collections.abc import Iterator
from itertools import compress, count
from pathlib import Path

from gerund.api.collection.catalogue import to_entries
from gerund.api.collection.live import Collection
from gerund.api.exporting import Exported, export_results
from gerund.api.tagging import Tagger
from gerund.errors import GerundError
from gerund.exports.kinds import find_kind
from gerund.results import Result
from gerund.threads import batches

SIDECARS = ("xmp", "lightroom")
"""The kinds that merge into what is there, and so may go beside the photos."""


def export(collection: Collection, kind: str, folder: Path, beside: bool = False) -> Exported:
    """Write what `gerund export` would, in a new folder inside `folder`, or beside the photos."""
    answers, chosen = collection.answers, find_kind(kind)
    catalogue, predictions = answers.catalogue, answers.predictions
    items = list(compress(catalogue.items, catalogue.shown))
    if not items:
        raise GerundError("There are no photos or videos to export yet.")
    if chosen.needs_video and not (items := [item for item in items if item.kind == "video"]):
        raise GerundError("This export holds timelines, and the collection has no video.")
    if beside and kind not in SIDECARS:
        raise GerundError("Only XMP keywords can go beside the photos.")
    tagger = Tagger(predictions.recognition, strictness=predictions.strictness)

    def results() -> Iterator[Result]:
        for number, some in enumerate(batches(items, 1024)):
            collection.background.progress("Exporting", 1024 * number, len(items))
            yield from tagger.results(to_entries(collection.workspace, some))
        yield from collection.unreadable

    with collection.background.job("Exporting"):
        if beside:
            top = os.path.commonpath([os.path.realpath(os.path.dirname(x.path)) for x in items])
            return export_results(results(), kind, top)
        place = _new_folder(folder, f"{time.strftime('%Y-%m-%d %H.%M.%S')} {kind}")
        name = "time budget" if chosen is find_kind("budget") else "answers"
        try:
            out = place / f"{name}{chosen.suffix}" if chosen.suffix else place
            return export_results(results(), kind, out)
        finally:
            if not any(place.iterdir()):
                place.rmdir()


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
