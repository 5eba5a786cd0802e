"""Filling the library."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from gerund.answering.engine import Engine
from gerund.api.searching import Searcher, require_no_second_look
from gerund.errors import GerundError
from gerund.library.sources import as_list
from gerund.library.workspace import Looking, Workspace
from gerund.media.files import find_media
from gerund.model.result import Summary
from gerund.retrieval.filters import Place

log = logging.getLogger("gerund")


def index(
    engine: Engine,
    paths: Place | Iterable[Place],
    *,
    vectors: str | os.PathLike[str] | None = None,
    cluster: str | None = None,
    shards: str | None = None,
    **looking: Unpack[Looking],
) -> Summary:
    """Encode the photos and videos that the library does not hold yet.

    `vectors` is a Parquet or `.npz` file of ready ones, which is checked against the encoder.
    `cluster` is the address of a Ray cluster to encode on; `shards` keeps its workers' output.
    With `people` or `boxes`, each person's box and vector are stored too.
    """
    require_no_second_look(looking, "index")
    if cluster and looking.get("boxes") is not None:
        raise GerundError("A cluster finds people itself. Give --people, or leave out --cluster.")
    if cluster and vectors is not None:
        raise GerundError("Give --vectors or --cluster, not both: ready vectors need no cluster.")
    if shards and not cluster:
        raise GerundError("--shards keeps a cluster's output. Add --cluster, or leave it out.")
    with engine.workspace(**looking) as workspace:
        if cluster:
            from gerund.cluster.indexing import index_on_cluster
            from gerund.people.loading import load_detector

            detector = load_detector(looking.get("detector")) if looking.get("people") else None
            index_on_cluster(workspace, paths, cluster, shards, detector)
        else:
            _index_here(workspace, as_list(paths), vectors)
        Searcher(workspace).refresh()
        return workspace.summary


def _index_here(
    workspace: Workspace, paths: list[str], vectors: str | os.PathLike[str] | None
) -> None:
    if not all(isinstance(path, str) for path in paths):
        raise GerundError("The library holds files only. Save the pictures, and give their paths.")
    total = workspace.count(paths)
    if vectors is not None:
        _take_in(workspace, paths, Path(vectors))
    for entries in workspace.batches(paths, total):
        for entry in entries:
            if entry.warning and not entry.error:
                log.warning("%s: %s", entry.path, entry.warning)


def _take_in(workspace: Workspace, paths: list[str], file: Path) -> None:
    from gerund.library.importing import import_vectors

    photos = [found.path for found in find_media(paths) if found.kind == "photo"]
    taken = import_vectors(workspace.library, workspace.encoder, file, photos, workspace.progress)
    log.info("Took in %s vectors from %s.", f"{taken:,}", file)
