"""Files to their vectors, encoding only content that the library has not seen."""

import os
import stat
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import BinaryIO

import numpy as np

from gerund.encoders.base import Encoder
from gerund.errors import UnreadableFile
from gerund.library.entries import Entry, blaming
from gerund.library.store import FileRecord, Library, Stamp, pack, require_unchanged
from gerund.media.files import content_digest
from gerund.readers.filenames import Found
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches, map_in_order

KNOWN_BATCH = 256


def describe_file(path: str, kind: str, file: BinaryIO) -> FileRecord:
    """Hash an open local file, and find its real kind and its date."""
    from gerund.media.photos import is_photo, photo_taken

    status = os.stat(path)
    digest = content_digest(file)
    file.seek(0)
    if is_photo(file):
        kind, taken = "photo", photo_taken(file)
    else:
        from gerund.media.video import video_taken

        file.seek(0)
        kind = "video" if file.read(12)[4:8] == b"ftyp" and not _is_still(file) else kind
        file.seek(0)
        taken = video_taken(file) if kind == "video" else None
    absolute = os.path.abspath(path)
    return FileRecord(absolute, Stamp.of(status), digest, kind, taken or status.st_mtime)


def _is_still(file: BinaryIO) -> bool:
    """HEIC and AVIF photos share MP4's container, under brands of their own."""
    file.seek(8)
    return file.read(3) in (b"hei", b"hev", b"mif", b"msf", b"avi")


class Indexer:
    """Hashing and encoding run ahead in threads. The caller's thread orders them and stores."""

    def __init__(self, library: Library, encoder: Encoder, progress: Progress = silent) -> None:
        self.library, self.encoder, self.progress = library, encoder, progress
        self._encoder_id = library.encoder_id(encoder)
        self._under_way: set[bytes] = set()

    def batches(self, files: Iterable[Found]) -> Iterator[list[Entry]]:
        """An entry for each file, in order, in groups as they are ready. All are stored by then."""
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
        hashed = map_in_order(_identify, self._groups(files), workers)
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
        entries = [_stamped(found) for found in files]
        paths = [os.path.abspath(entry.path) for entry in entries]
        stamps = {path: x.stamp for path, x in zip(paths, entries, strict=True) if x.stamp}
        known = self.library.recall(self._encoder_id, stamps)
        for path, entry in zip(paths, entries, strict=True):
            if entry.stamp and path in known:
                entry.digest, entry.kind, entry.packed, _ = known[path]
        return entries

    def _claim(self, group: list[Entry]) -> tuple[list[Entry], list[Entry]]:
        """The group, and those of its photos that are neither stored nor already on their way."""
        new = []
        for entry in group:
            if entry.pending and entry.digest not in self._under_way:
                entry.packed = self.library.photo_vector(self._encoder_id, entry.digest)
                if entry.pending:
                    self._under_way.add(entry.digest)
                    new.append(entry)
        return group, new

    def _encode(self, claimed: tuple[list[Entry], list[Entry]]) -> list[Entry]:
        group, new = claimed
        decoded = []
        for entry in new:
            from gerund.media.photos import open_photo

            with blaming(entry):
                image = open_photo(entry.path, self.encoder.size)
                require_unchanged(entry.path, entry.stamp)
                decoded.append((entry, self.encoder.prepare(image)))
        if decoded:
            vectors = self.encoder.encode_pixels(np.stack([pixels for _, pixels in decoded]))
            for (entry, _), vector in zip(decoded, vectors, strict=True):
                entry.packed, entry.encoded = pack(vector), True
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
    entry = Entry(found.path, found.kind or "photo", error=found.error)
    if not entry.error:
        with blaming(entry):
            status = os.stat(found.path)
            if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
                raise UnreadableFile("not an ordinary file")
            if not status.st_size:
                raise UnreadableFile("the file is empty")
            entry.stamp = Stamp.of(status)
    return entry


def _identify(group: list[Entry]) -> list[Entry]:
    for entry in group:
        if entry.pending:
            with blaming(entry), open(entry.path, "rb") as file:
                entry.record = record = describe_file(entry.path, entry.kind, file)
                entry.digest, entry.kind, entry.stamp = record.digest, record.kind, record.stamp
                require_unchanged(entry.path, entry.stamp)
    return group
