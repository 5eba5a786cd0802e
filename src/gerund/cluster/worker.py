"""What a cluster's worker does with a batch: a local run, into a library of its own."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gerund.cluster.shards import Row, rows_of, to_shard
from gerund.cluster.storage import Listed, download, open_storage
from gerund.encoders.loading import load_encoder
from gerund.errors import GerundError
from gerund.library.entries import Entry
from gerund.library.indexing import Indexer
from gerund.library.store import Library, Stamp
from gerund.people.finding import PeopleFinder
from gerund.people.loading import load_detector
from gerund.readers.filenames import Found
from gerund.retrieval.scope import is_remote
from gerund.system.threads import map_in_order

_DOWNLOADS = 16


@dataclass(frozen=True, slots=True)
class Worker:
    encoder: str
    fast: bool
    identity: str
    shards: str | None
    """A folder or URL in which to leave each shard."""
    detector: tuple[str, str] | None = None
    """Its name and identity, if people are wanted."""

    def __call__(self, job: dict[str, Any]) -> dict[str, Any]:
        """A Ray Data row of files, to one that holds their shard or why there can be none."""
        try:
            shard = self.shard(_files(job))
            if self.shards:
                storage, folder = open_storage(self.shards)
                # Named for the batch, so that a second try replaces the first.
                batch = self.identity + (self.detector[1] if self.detector else "") + job["files"]
                name = hashlib.sha256(batch.encode()).hexdigest()[:24]
                storage.makedirs(folder, exist_ok=True)
                storage.pipe_file(f"{folder}/{name}.parquet", shard)
        except (GerundError, OSError) as error:
            return {"shard": b"", "fault": str(error)}
        return {"shard": shard, "fault": ""}

    def shard(self, files: Sequence[Listed]) -> bytes:
        encoder = load_encoder(self.encoder, self.fast)  # kept from one batch to the next
        _require_same("encoder", encoder.identity, self.identity)
        detector = None
        if self.detector:
            detector = load_detector(self.detector[0])
            _require_same("detector", detector.identity, self.detector[1])
        with TemporaryDirectory(prefix="gerund-") as scratch, Library(Path(scratch)) as library:

            def fetch(numbered: tuple[int, Listed]) -> Found:
                number, file = numbered
                if not is_remote(file.path):
                    return Found(file.path, file.kind)
                copy = Path(scratch, f"{number}{Path(file.path).suffix}")
                try:
                    download(file, copy)
                except Exception as error:  # Every store's client has exceptions of its own.
                    return Found(file.path, file.kind, f"cannot be downloaded: {error}")
                return Found(str(copy), file.kind)

            found = map_in_order(fetch, enumerate(files), _DOWNLOADS)
            batches = Indexer(library, encoder).batches(found)
            if detector:
                batches = PeopleFinder(library, encoder, detector=detector).batches(batches)
            entries: list[Entry] = list(chain.from_iterable(batches))
            rows: list[Row] = []
            for file, entry in zip(files, entries, strict=True):
                stamp = file.stamp if is_remote(file.path) else None
                rows += rows_of(library, entry, file.path, stamp)
        return to_shard(rows, self.identity)


def _require_same(role: str, here: str, asked: str) -> None:
    if here != asked:
        raise GerundError(f"its copy of the {role} is {here}, and this one is {asked}")


def to_job(files: Sequence[Listed]) -> dict[str, Any]:
    # As JSON, whose escapes also carry a name that is not Unicode.
    return {"files": json.dumps([astuple(file)[:3] for file in files])}


def _files(job: dict[str, Any]) -> list[Listed]:
    return [Listed(path, kind, Stamp(*stamp)) for path, kind, stamp in json.loads(job["files"])]
