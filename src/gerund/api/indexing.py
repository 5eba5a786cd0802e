"""Filling the library."""

import logging
import os
from pathlib import Path

from gerund.api.workspace import Sources, Workspace, as_list
from gerund.encoders.loading import EncoderChoice
from gerund.errors import GerundError
from gerund.media.files import find_media
from gerund.progress import Progress, silent
from gerund.results import Summary

log = logging.getLogger("gerund")


def index(
    paths: Sources,
    *,
    vectors: str | os.PathLike[str] | None = None,
    encoder: EncoderChoice = None,
    fast: bool = False,
    progress: Progress = silent,
) -> Summary:
    """Encode the photos and videos that the library does not hold yet.

    `vectors` is a Parquet or `.npz` file of ready ones, which is checked against the encoder.
    """
    with Workspace(encoder, fast, progress) as workspace:
        listed = as_list(paths)
        if not all(isinstance(source, str) for source in listed):
            raise GerundError(
                "The library holds files only. Save the pictures, and give their paths."
            )
        total = workspace.count(listed)
        if vectors is not None:
            _take_in(workspace, listed, Path(vectors))
        for _ in workspace.batches(listed, total):
            pass
        return workspace.summary


def _take_in(workspace: Workspace, paths: list[str], file: Path) -> None:
    from gerund.library.importing import import_vectors

    photos = [found.path for found in find_media(paths) if found.kind == "photo"]
    taken = import_vectors(workspace.library, workspace.encoder, file, photos, workspace.progress)
    log.info("Took in %s vectors from %s.", f"{taken:,}", file)
