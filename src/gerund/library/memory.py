"""Entries for pictures and vectors that a program holds in memory. None of them is stored."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Any

import numpy as np

from gerund.encoders.base import Encoder
from gerund.errors import GerundError
from gerund.library.entries import Entry, blaming
from gerund.library.sources import Ready, as_image
from gerund.library.store import pack
from gerund.library.views import encode_photos, views
from gerund.model.arrays import unit
from gerund.system.threads import batches, map_in_order

_MOST_PICTURES, _MOST_VECTORS = 64, 1024


def entries(
    sources: Iterable[Any], encoder: Encoder, *, people: bool, best: bool
) -> Iterator[list[Entry]]:
    """In batches. With `people` or `best`, a later step needs the pixels again."""
    for ready, run in groupby(sources, lambda source: isinstance(source, Ready)):
        for batch in batches(run, _MOST_VECTORS if ready else _MOST_PICTURES):
            if not ready:
                yield _encoded(batch, encoder, None if people else encoder.size)
            elif people:
                raise GerundError("Finding people needs the photos, and not their vectors.")
            elif best and not all(source.path for source in batch):
                raise GerundError(
                    "--best looks at doubtful photos again, so needs more than vectors."
                )
            else:
                yield [_ready(source, encoder) for source in batch]


def growing(sources: Iterator[Any]) -> Iterator[list[Any]]:
    """Parts that start small, so that the first answer waits for one source alone."""
    size = 1
    while part := list(islice(sources, size)):
        yield part
        size = min(2 * size, _MOST_PICTURES)


def _ready(source: Ready, encoder: Encoder) -> Entry:
    width = encoder.dimensions
    if source.vector.shape != (width,) or not 0 < np.linalg.norm(source.vector) < np.inf:
        raise GerundError(
            f"A vector of {encoder.name} holds {width} finite numbers, and one of these "
            "does not. Make them with `embed`, and the same encoder."
        )
    return Entry(source.path or "", digest=source.content, packed=pack(unit(source.vector)))


def _encoded(pictures: list[Any], encoder: Encoder, size: int | None) -> list[Entry]:
    def encode(batch: list[Any]) -> list[Entry]:
        own, seen = [Entry("") for _ in batch], []
        for entry, picture in zip(own, batch, strict=True):
            with blaming(entry):
                entry.picture = as_image(picture, size)
                seen.append((entry, views(encoder, [entry.picture])))
        encode_photos(encoder, seen)
        return own

    done = map_in_order(encode, batches(pictures, encoder.batch_size), encoder.workers)
    return list(chain.from_iterable(done))
