"""Files to their vectors, encoding only content that the library has not seen."""

import io
import os
import stat
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from gerund.encoders.base import Encoder
from gerund.errors import UnreadableFile
from gerund.library.entries import Entry, blaming
from gerund.library.records import dating, describe_file, leave_out, redate
from gerund.library.store import Library, Stamp, require_unchanged
from gerund.library.views import encode_photos, views
from gerund.readers.filenames import Found
from gerund.readers.sidecars import Sidecars
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches, map_in_order

KNOWN_BATCH = 256
_MOST_HELD = 512 * 2**20
"""Bytes of the files that wait for the encoder. A photo too large for its share is read twice."""


class Indexer:
    """Hashing and encoding run ahead in threads. The caller's thread orders them and stores."""

    def __init__(self, library: Library, encoder: Encoder, progress: Progress = silent) -> None:
        self.library, self.encoder, self.progress = library, encoder, progress
        self._encoder_id = library.encoder_id(encoder)
        self._under_way: set[bytes] = set()
        self._sidecars = Sidecars()
        self._held_each = _MOST_HELD // ((4 * encoder.workers + 2) * encoder.batch_size)

    def batches(self, files: Iterable[Found]) -> Iterator[list[Entry]]:
        """An entry for each file, in order, in groups as they are ready. All are stored by then.

        Those that are `left_out` get none, and the library drops what it had noted of them.
        """
        for is_video, run in groupby(self._stored(files), lambda group: group[0].kind == "video"):
            if is_video:
                from gerund.library.videos import index_videos

                videos = chain.from_iterable(run)
                read = index_videos(self.library, self.encoder, videos, self.progress)
                yield from ([entry] for entry in read)
            else:
                yield from run

    def entries(self, files: Iterable[Found]) -> Iterator[Entry]:
        return chain.from_iterable(self.batches(files))

    def _stored(self, files: Iterable[Found]) -> Iterator[list[Entry]]:
        """Groups of photos that are encoded, and groups of videos that are only hashed."""
        workers = self.encoder.workers
        hashed = map_in_order(self._identify, self._groups(files), workers)
        for group in map_in_order(self._encode, map(self._claim, hashed), workers):
            self._store(group)
            yield from (list(run) for _, run in groupby(group, lambda entry: entry.kind))

    def _groups(self, files: Iterable[Found]) -> Iterator[list[Entry]]:
        """Groups with at most an encoder's batch of unknown files."""
        group, pending = [], 0
        for entry in chain.from_iterable(map(self._recall, batches(files, KNOWN_BATCH))):
            group.append(entry)
            pending += entry.pending
            if pending == self.encoder.batch_size or len(group) == KNOWN_BATCH:
                yield group
                group, pending = [], 0
        if group:
            yield group

    def _recall(self, files: list[Found]) -> list[Entry]:
        """Entries for the files, with what the library knows of those that have not changed."""
        unwanted = [x.path for x in files if x.left_out] + [c for x in files for c in x.companions]
        leave_out(self.library, unwanted)
        entries = [_stamped(found) for found in files if not found.left_out]
        paths = [os.path.abspath(entry.path) for entry in entries]
        stamps = {path: x.stamp for path, x in zip(paths, entries, strict=True) if x.stamp}
        known, undated = self.library.recall(self._encoder_id, stamps), []
        for path, entry in zip(paths, entries, strict=True):
            entry.sidecars = self._sidecars.of(path)
            if entry.stamp and path in known:
                entry.digest, entry.kind, entry.packed, dated = known[path]
                if dated != dating(entry.sidecars) and not entry.pending:
                    undated.append(entry)
        if undated:
            redate(self.library, undated)
        return entries

    def _identify(self, group: list[Entry]) -> list[Entry]:
        for entry in group:
            if entry.pending:
                with blaming(entry), open(entry.path, "rb") as file:
                    status = os.stat(entry.path)
                    if entry.kind == "photo" and status.st_size <= self._held_each:
                        entry.content = file.read()
                    source = io.BytesIO(entry.content) if entry.content else file
                    record = describe_file(entry.path, entry.kind, source, status, entry.sidecars)
                    entry.record, entry.stamp = record, record.stamp
                    entry.digest, entry.kind = record.digest, record.kind
                    require_unchanged(entry.path, entry.stamp)
        return group

    def _claim(self, group: list[Entry]) -> tuple[list[Entry], list[Entry]]:
        """The group, and those of its photos that are neither stored nor already on their way."""
        new = []
        for entry in group:
            if entry.pending and entry.digest not in self._under_way:
                entry.packed = self.library.photo_vector(self._encoder_id, entry.digest)
                if entry.pending:
                    self._under_way.add(entry.digest)
                    new.append(entry)
                    continue
            entry.content = None
        return group, new

    def _encode(self, claimed: tuple[list[Entry], list[Entry]]) -> list[Entry]:
        group, new = claimed
        decoded = []
        for entry in new:
            from gerund.media.photos import open_frames

            with blaming(entry):
                content, entry.content = entry.content, None
                source = io.BytesIO(content) if content else entry.path
                frames = open_frames(source, self.encoder.size)
                require_unchanged(entry.path, entry.stamp)
                decoded.append((entry, views(self.encoder, frames)))
        encode_photos(self.encoder, decoded)
        return group

    def _store(self, group: list[Entry]) -> None:
        fresh = {entry.digest: entry.packed for entry in group if entry.encoded and entry.packed}
        for twin in (entry for entry in group if entry.pending):
            twin.packed = fresh.get(twin.digest) or self.library.photo_vector(
                self._encoder_id, twin.digest
            )
            if twin.pending:  # The first copy failed, perhaps for a reason of its own.
                self._encode(([twin], [twin]))
                fresh |= {twin.digest: twin.packed} if twin.packed else {}
        if records := [entry.record for entry in group if entry.record and not entry.error]:
            self.library.keep(self._encoder_id, records, fresh.items())
        self._under_way.difference_update(entry.digest for entry in group)


def _stamped(found: Found) -> Entry:
    entry = Entry(found.path, found.kind or "photo", error=found.error, companions=found.companions)
    if not entry.error:
        with blaming(entry):
            status = os.stat(found.path)
            if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
                raise UnreadableFile("not an ordinary file")
            if not status.st_size:
                raise UnreadableFile("the file is empty")
            entry.stamp = Stamp.of(status)
    return entry
