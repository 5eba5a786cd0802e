"""Photos and videos as vectors."""

import numpy as np

from gerund.answering.engine import Engine
from gerund.encoders.loading import EncoderChoice
from gerund.errors import GerundError
from gerund.library.entries import Entry
from gerund.library.sources import Sources, as_list
from gerund.library.workspace import Workspace
from gerund.model.arrays import Matrix, unit
from gerund.model.result import Result
from gerund.model.vectors import Vectors
from gerund.system.progress import Progress, silent


def embed(
    engine: Engine,
    sources: Sources,
    *,
    encoder: EncoderChoice = None,
    fast: bool = False,
    progress: Progress = silent,
) -> Vectors:
    """A unit vector for each photo, and for each video the mean over its time.

    Files that cannot be read have no row, and are in the `summary.errors` of what is returned.
    """
    with engine.workspace(encoder=encoder, fast=fast, progress=progress) as workspace:
        rows = [
            (entry.path or None, entry.digest, vector)
            for entry in workspace.entries(as_list(sources))
            if not entry.error and (vector := _vector(entry, workspace)) is not None
        ]
    if not rows:
        first = workspace.summary.errors[0]
        raise GerundError(f"Nothing can be read. {first.path or 'The picture'}: {first.error}.")
    paths, contents, vectors = map(list, zip(*rows, strict=True))
    return Vectors(np.stack(vectors), paths, contents, workspace.summary)


def _vector(entry: Entry, workspace: Workspace) -> Matrix | None:
    if entry.kind == "photo":
        return entry.vector
    if len(seen := workspace.footage(entry.digest, entry.path).seen):
        return unit(seen.seconds @ seen.vectors)
    workspace.summary.errors.append(Result(entry.path, error="the picture is black throughout"))
    return None
