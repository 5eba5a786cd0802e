"""A scan of every vector's quantised copy, which takes any filter. SQLite stays the truth."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gerund.library.store import Library, as_vectors
from gerund.model.arrays import Embeddings, Matrix
from gerund.retrieval.blocks import Block, Blocks, Table
from gerund.retrieval.bloom import BloomFilter
from gerund.retrieval.scanning import estimate, quantise
from gerund.retrieval.scope import Mask, Scope, digest_keys, file_block
from gerund.system.progress import Progress, silent
from gerund.system.threads import map_in_order, usable_cores

Ids = NDArray[np.int64]

_SCANNERS = min(usable_cores(), 8)  # memory is the limit beyond that


@dataclass(frozen=True, slots=True)
class Traits:
    """Up to 64 facts about each vector, as the bits of a number. They are stored by `name`."""

    name: str
    read: Callable[[Embeddings], NDArray[np.uint64]]


@dataclass(frozen=True, slots=True)
class TraitFilter:
    traits: Traits
    masks: tuple[int, ...]
    """A vector passes if it has at least one bit of each mask."""

    def passes(self, bits: NDArray[np.uint64]) -> Mask:
        return np.logical_and.reduce([bits & np.uint64(mask) != 0 for mask in self.masks])


class SearchIndex:
    """One encoder's vectors, of whole pictures or of people.

    It follows the library by itself, and threads may share it.
    """

    def __init__(self, library: Library, identity: str, people: bool = False) -> None:
        self.library, self.identity, self.people = library, identity, people
        self.table: Table = "people_vectors" if people else "vectors"
        self._name = hashlib.sha256(identity.encode()).hexdigest()[:16]
        self.vectors = Blocks(library, self.table, self._name, self._vector_block)
        self.files = Blocks(library, "files", "all", partial(file_block, library))
        self._traits: dict[str, Blocks] = {}

    def dimensions(self) -> int | None:
        """The vectors' length, or None while the library has none from this encoder."""
        found = self.library.query(
            f"SELECT length(vector) / 2 FROM {self.table} "
            "WHERE encoder = (SELECT id FROM encoders WHERE identity = ?) LIMIT 1",
            [self.identity],
        )
        return found[0][0] if found else None

    def traits(self, traits: Traits) -> Blocks:
        def build(span: range) -> Block:
            ids, _, vectors = self.read(span)
            return {
                "ids": ids,
                "bits": traits.read(vectors) if len(ids) else np.empty(0, np.uint64),
            }

        name = f"{self._name}-{traits.name}"
        return self._traits.setdefault(name, Blocks(self.library, self.table, name, build))

    def estimates(
        self,
        query: Matrix,
        scope: Scope,
        wanted: TraitFilter | None = None,
        progress: Progress = silent,
    ) -> tuple[Ids, NDArray[Any]]:
        """Ids and approximate scores of all vectors that pass, and of a few that do not."""
        spans = self.vectors.spans()
        blocks = self.vectors.get(spans, progress)
        facts = self.traits(wanted.traits).get(spans, progress) if wanted else [{}] * len(spans)
        in_scope = self._content_in(scope, sum(len(block["ids"]) for block in blocks), progress)

        def scan(pair: tuple[Block, Block]) -> tuple[Ids, NDArray[Any]]:
            block, known = pair
            rows = in_scope.passing(block["keys"]) if in_scope else None
            if wanted:
                passing = wanted.passes(known["bits"])
                if not np.array_equal(block["ids"], known["ids"]):  # rows were deleted in between
                    passing = np.isin(block["ids"], known["ids"][passing])
                rows = np.flatnonzero(passing) if rows is None else rows[passing[rows]]
            ids = block["ids"] if rows is None else block["ids"][rows]
            return ids, estimate(block, query, rows) if len(ids) else np.empty(0, np.float32)

        scanned = list(map_in_order(scan, zip(blocks, facts, strict=True), _SCANNERS))
        if not scanned:
            return np.empty(0, np.int64), np.empty(0, np.float32)
        ids, scores = zip(*scanned, strict=True)
        return np.concatenate(ids), np.concatenate(scores)

    def read(self, span: range) -> tuple[Ids, Sequence[bytes], Embeddings]:
        """The ids, digests and vectors that the library has in a span."""
        rows = self.library.query(
            # The plus keeps SQLite on the range of ids, and off the index by encoder.
            f"SELECT id, digest, vector FROM {self.table} WHERE id >= ? AND id < ? "
            "AND +encoder = (SELECT id FROM encoders WHERE identity = ?) ORDER BY id",
            (span.start, span.stop, self.identity),
        )
        ids, digests, blobs = zip(*rows, strict=True) if rows else [()] * 3
        return np.array(ids, np.int64), digests, as_vectors(blobs)

    def _vector_block(self, span: range) -> Block:
        ids, digests, vectors = self.read(span)
        return {"ids": ids, "keys": digest_keys(digests), **quantise(vectors)}

    def _content_in(self, scope: Scope, vectors: int, progress: Progress) -> BloomFilter | None:
        """The content of the files in a scope, or None if that is all of them."""
        if scope.is_everything:
            return None
        blocks = self.files.get(self.files.spans(), progress)
        masks = [scope.allows(block) for block in blocks]
        if all(mask.all() for mask in masks):
            return None
        pairs = [(block["keys"], mask) for block, mask in zip(blocks, masks, strict=True)]
        members = [keys.compress(mask, axis=0) for keys, mask in pairs]
        others = [keys.compress(~mask, axis=0) for keys, mask in pairs]
        return BloomFilter(members, others, vectors * sum(map(len, others)) / sum(map(len, masks)))
