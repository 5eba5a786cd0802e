"""A file of labels, as corrections of the collection's files."""

import os
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath

import numpy as np

from gerund.api.correcting import corrections_from
from gerund.collection import lists
from gerund.collection.catalogue import Catalogue
from gerund.collection.editing import Change
from gerund.collection.live import Collection
from gerund.errors import GerundError
from gerund.evaluation.coding import Key, implied_list, some_of, users_labels, video_length
from gerund.evaluation.labelled import with_lasting_points
from gerund.readers.links import Links
from gerund.system.counts import some


def read(collection: Collection, file: Path) -> Change:
    """`file` is alone in its folder. Labels of files that are not served are left out."""
    catalogue, listed = collection.files.catalogue, collection.project.actions
    for path in catalogue.row_at:  # A file that names no video is about the one named like it.
        if file.stem in (name := os.path.basename(path), os.path.splitext(name)[0]):
            file.with_name(name).touch()
    given = with_lasting_points(users_labels(file, listed, links=_links(catalogue, file.parent)))
    found = _served(catalogue, {label.path for label in given}, file.parent)
    labels = [replace(x, path=found[x.path]) for x in given if x.path in found]
    if not labels:
        raise GerundError(f"{file} names no file that is here, such as “{given[0].path.name}”.")
    if not (offered := listed or implied_list(labels)):
        raise GerundError("Everything is labelled none of these. List the actions first.")
    key = Key(offered, labels)
    with collection.background.job("Reading labels"):
        corrections = corrections_from(collection.workspace, labels, key)
    files = len({said.content for said in corrections})
    message = f"Took {some(len(corrections), 'answer')} for {some(files, 'file')} from {file.name}."
    if absent := len({label.path for label in given}) - files:
        message += f" It also names {some(absent, 'file')} that could not be found or told apart."
    if unlisted := key.unlisted(labels):
        message += f" Not on your list, so shown only once listed: {some_of(unlisted)}."
    if any(said.about_a_person for said in corrections) and not collection.people:
        message += " Those of single people show when Gerund is started with --people or --boxes."
    things = {} if listed else lists.add(collection.project, offered).things
    message += " Their actions are now your list." * bool(things)
    return Change("answers", message, things, corrections)


def _links(catalogue: Catalogue, folder: Path) -> Links:
    """An upload may name any path. Only served videos are opened, and no ELAN file."""
    rows = np.flatnonzero(catalogue.shown & catalogue.video).tolist()

    def length_of(video: Path) -> float:
        if not (found := _served(catalogue, {video}, folder)):
            raise GerundError(f"The labels' clock runs on from {video.name}, which is not here.")
        return video_length(found[video])

    def video_of(eaf: Path, labels: Path) -> Path:
        videos = (Path(catalogue.item(row).path) for row in rows)
        name = PureWindowsPath(eaf).stem
        alike = [video for video in videos if name in (video.stem, video.name)]
        if len(alike) != 1:
            raise GerundError(
                f"{labels.name} is an export of {name}.eaf, and no one video here has that name. "
                "Import the .eaf file itself."
            )
        return alike[0]

    return Links(cache(length_of), video_of)


def _served(catalogue: Catalogue, written: set[Path], folder: Path) -> dict[Path, Path]:
    """For each path, the one served file that shares the longest ending with it."""
    by_name = defaultdict(list)
    for served, row in catalogue.row_at.items():
        if catalogue.shown[row]:
            by_name[os.path.basename(served)].append(served)
    found = {}
    for path in written:
        parts = PureWindowsPath(path.relative_to(folder) if folder in path.parents else path).parts
        alike = by_name.get(parts[-1], []) if parts else []
        for count in range(2, len(parts) + 1):
            alike = [x for x in alike if Path(x).parts[-count:] == parts[-count:]] or alike
        if len(alike) == 1:
            found[path] = Path(alike[0])
    return found
