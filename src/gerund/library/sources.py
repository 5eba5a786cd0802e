"""What a program may give in place of a file: pictures in memory, and ready vectors."""

import io
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from gerund.errors import GerundError
from gerund.media.files import require_paths
from gerund.model.arrays import Matrix
from gerund.model.vectors import Vectors
from gerund.readers.sheets import is_pandas

Source = str | os.PathLike[str] | Image.Image | np.ndarray | bytes | Vectors
Sources = Source | Iterable[Source]


@dataclass(frozen=True, slots=True)
class Ready:
    """One vector that needs no encoding, and the file that it came from, if any."""

    vector: Matrix
    path: str | None = None
    content: bytes = b""


def as_list(sources: Sources) -> list[Any]:
    return list(each_source(sources))


def each_given(sources: Any) -> Iterable[Any]:
    """One source or several, as several. A data frame stands for the files in its column "path"."""
    if is_pandas(sources):
        if "path" not in sources.columns:
            raise GerundError('The data frame has no column "path". Give its column of files.')
        return list(sources["path"].dropna().unique())
    single = isinstance(sources, str | bytes | Vectors) or not isinstance(sources, Iterable)
    if isinstance(sources, np.ndarray):
        single = sources.ndim < 4 and sources.dtype.kind not in "OU"
    return [sources] if single else sources


def each_source(sources: Sources) -> Iterator[Any]:
    """Paths as strings that exist, vectors as `Ready`, and pictures as they are."""
    for source in each_given(sources):
        if isinstance(source, str | os.PathLike):
            require_paths([path := os.path.expanduser(source)])
            yield path
        elif isinstance(source, Vectors):
            yield from map(Ready, source.vectors, source.paths, source.contents)
        elif isinstance(source, np.ndarray) and _holds_vectors(source):
            yield from map(Ready, np.atleast_2d(source))
        elif isinstance(source, Image.Image | np.ndarray | bytes | Ready):
            yield source
        else:
            raise GerundError(
                f"A {type(source).__name__} is not a path, a Pillow image, an array or a "
                "photo file's bytes."
            )


def _holds_vectors(array: np.ndarray) -> bool:
    """No picture has a single dimension, or negative values in rows of length 1."""
    if array.dtype.kind != "f" or array.ndim not in (1, 2) or not array.size:
        return False
    return array.ndim == 1 or bool(
        array.min() < 0 and np.allclose(np.linalg.norm(array, axis=1), 1, atol=0.02)
    )


def as_image(source: Source, size: int | None = None) -> Image.Image:
    """One photo, however it was given, as upright RGB."""
    from gerund.media.photos import from_array, open_photo, upright_rgb

    if isinstance(source, Vectors | Ready):
        raise GerundError("This needs the photo's pixels, and not its vector. Give the photo.")
    if isinstance(source, np.ndarray):
        return from_array(source)
    if isinstance(source, Image.Image):
        return upright_rgb(source, size)
    return open_photo(io.BytesIO(source) if isinstance(source, bytes) else source, size)
