"""Filling the library from many machines."""

import logging
import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from gerund.errors import GerundError, require_extra
from gerund.library import people
from gerund.library.indexing import KNOWN_BATCH
from gerund.library.records import leave_out
from gerund.library.store import Stamp
from gerund.library.videos import stored_state
from gerund.library.workspace import Workspace
from gerund.model.result import Result
from gerund.people.detecting import Detector
from gerund.people.finding import finder_name
from gerund.readers.filenames import suffix_of
from gerund.retrieval.filters import Place
from gerund.retrieval.scope import is_remote
from gerund.system.threads import batches

if TYPE_CHECKING:
    from gerund.cluster.shards import Row
    from gerund.cluster.storage import Listed

log = logging.getLogger("gerund")

LOST = "its batch failed on every try; see Ray's logs, or index its folder without --cluster"


def index_on_cluster(
    workspace: Workspace,
    sources: Place | Iterable[Place],
    address: str,
    shards: Place | None = None,
    detector: Detector | None = None,
) -> None:
    """Encode what is new under paths or URLs on a Ray cluster, and fill `workspace.summary`.

    Workers also leave their Parquet shards in `shards`, if it is given. Shards that are already
    there stand in for the files that they hold.
    """
    require_extra("cluster", "Indexing on a cluster")
    from gerund.cluster.running import encode_on_cluster, require_cluster
    from gerund.cluster.storage import list_files
    from gerund.cluster.worker import Worker

    require_cluster(address)
    given = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    places = [os.fspath(source) for source in given]
    finder = finder_name(detector.identity) if detector else None
    run = _Run(workspace, list_files(places), finder)
    if not run.total:
        raise GerundError(f"No photos or videos in {', '.join(places)}. Check the path.")
    folder = os.fspath(shards) if shards else None
    if folder and not is_remote(folder):
        folder = os.path.abspath(os.path.expanduser(folder))
    for shard in _left_in(folder) if folder and run.waiting else ():
        run.take(shard, earlier=True)
    if run.waiting:
        encoder = workspace.encoder
        found_with = (detector.name, detector.identity) if detector else None
        worker = Worker(encoder.name, encoder.fast, encoder.identity, folder, found_with)
        for shard in encode_on_cluster(address, list(run.waiting.values()), worker):
            run.take(shard)
    workspace.summary.errors += [Result(path, error=LOST) for path in run.waiting]
    workspace.progress("Reading files", run.total, run.total)


class _Run:
    """The files that still wait for their vectors. Each leaves once, so each is merged once."""

    def __init__(self, workspace: Workspace, files: Iterable["Listed"], finder: str | None) -> None:
        """`finder` is what people are stored under, if they are wanted."""
        self._workspace, self._summary, self._finder = workspace, workspace.summary, finder
        self._encoder_id = workspace.library.encoder_id(workspace.encoder)
        self.waiting: dict[str, Listed] = {}
        self.total = 0
        for some in batches({file.path: file for file in files}.values(), KNOWN_BATCH):
            stamps = {file.path: file.stamp for file in some if file.stamp}
            known = workspace.library.recall(self._encoder_id, stamps)
            leave_out(workspace.library, [path for file in some for path in file.unwanted])
            for file in some:
                if file.path in file.unwanted:
                    self._summary.left_out += 1
                    continue
                if not (file.kind or file.error):
                    self._summary.skip(suffix_of(file.path))
                    continue
                self.total += 1
                if file.error or not file.stamp:
                    self._summary.errors.append(Result(file.path, error=file.error))
                elif file.path in known and self._is_whole(*known[file.path][:3]):
                    self._count(known[file.path][1])
                else:
                    self.waiting[file.path] = file

    def take(self, shard: bytes, earlier: bool = False) -> None:
        """Merge a shard. Of an earlier run's, only readable and unchanged files count."""
        from gerund.cluster.shards import from_shard, merge

        readable: list[list[Row]] = []
        for path, rows in from_shard(shard, self._workspace.encoder.identity).items():
            first = rows[0]
            stamp = Stamp(first["size"], first["modified"], first["changed"])
            if path not in self.waiting or (earlier and stamp != self.waiting[path].stamp):
                continue
            if self._finder and not first["error"] and first["finder"] != self._finder:
                continue
            del self.waiting[path]
            if first["error"]:
                self._summary.errors.append(Result(path, error=first["error"]))
            else:
                readable.append(rows)
                self._count(first["kind"])
                self._summary.encoded += not earlier
                if first["warning"]:
                    log.warning("%s: %s", path, first["warning"])
        merge(self._workspace.library, self._encoder_id, readable)
        self._workspace.progress("Reading files", self.total - len(self.waiting), self.total)

    def _is_whole(self, digest: bytes, kind: str, vector: bytes | None) -> bool:
        if self._finder:
            key = people.Key(self._encoder_id, digest, self._finder)
            if not people.stored_state(self._workspace.library, key).finished:
                return False
        if kind == "photo":
            return vector is not None
        return stored_state(self._workspace.library, (self._encoder_id, digest))[1]

    def _count(self, kind: str) -> None:
        self._summary.videos += kind == "video"
        self._summary.photos += kind == "photo"


def _left_in(folder: str) -> Iterator[bytes]:
    from gerund.cluster.storage import open_storage

    storage, name = open_storage(folder)
    storage.invalidate_cache()
    try:
        for path in storage.find(name):
            if path.endswith(".parquet"):
                yield storage.cat_file(path)
    except OSError as error:
        raise GerundError(
            f"Cannot read the shards in {folder}: {error}. Check --shards."
        ) from error
