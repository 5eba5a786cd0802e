"""Files to their vectors, encoding only content that the library has not seen."""

import os
import stat
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import chain, groupby
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image

from gerund.encoders.base import Encoder, Pixels
from gerund.errors import UnreadableFile
from gerund.library.store import FileRecord, Library, Stamp, pack, unpack
from gerund.media.files import content_digest
from gerund.progress import Progress, silent
from gerund.readers.filenames import Found
from gerund.results import Matrix
from gerund.threads import map_in_order

KNOWN_BATCH = 256
CHANGED = "the file changed while it was being read; run again"


@dataclass(slots=True)
class Entry:
    """One file's outcome: a photo's vector, a video whose frames are stored, or an error."""

    path: str
    kind: str = "photo"
    digest: bytes = b""
    error: str | None = None
    encoded: bool = False
    """Whether this run put it through the encoder."""
    packed: bytes | None = field(default=None, repr=False)
    picture: Image.Image | None = field(default=None, repr=False)
    """The picture itself, where it came from memory and has no path."""

    @property
    def vector(self) -> Matrix:
        """The stored vector, so that a first and a second run give the same scores."""
        assert self.packed is not None, "only a readable photo has a vector"
        return unpack(self.packed)

    @property
    def pending(self) -> bool:
        """Whether the file must still be opened, to hash it or to encode it as a photo."""
        return not (self.error or self.packed or (self.kind == "video" and self.digest))


def describe_file(path: str, kind: str, file: IO[bytes]) -> FileRecord:
    """Hash an open local file, and find its real kind and its date."""
    from gerund.media.photos import is_photo, photo_taken

    status = os.fstat(file.fileno())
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


def _is_still(file: IO[bytes]) -> bool:
    """HEIC and AVIF photos share MP4's container, under brands of their own."""
    file.seek(8)
    return file.read(3) in (b"hei", b"hev", b"mif", b"msf", b"avi")


class Indexer:
    def __init__(self, library: Library, encoder: Encoder, progress: Progress = silent) -> None:
        self.library, self.encoder, self.progress = library, encoder, progress
        self._encoder_id = library.encoder_id(encoder)
        self._lock = threading.Lock()
        self._under_way: dict[bytes, Future[Entry]] = {}

    def batches(self, files: Iterable[Found]) -> Iterator[list[Entry]]:
        """An entry for each file, in order, in groups as they are ready. All are stored by then."""
        for group in map_in_order(self._encode, self._groups(files), self.encoder.workers):
            for is_video, run in groupby(group, lambda entry: entry.kind == "video"):
                if is_video:
                    yield from ([self._read_video(entry)] for entry in run)
                else:
                    yield list(run)

    def entries(self, files: Iterable[Found]) -> Iterator[Entry]:
        return chain.from_iterable(self.batches(files))

    def _groups(self, files: Iterable[Found]) -> Iterator[list[Entry]]:
        """Groups with at most an encoder's batch of unknown photos."""
        group, pending = [], 0
        for found in files:
            group.append(entry := self._recall(found))
            pending += entry.pending
            if pending == self.encoder.batch_size or len(group) == KNOWN_BATCH:
                yield group
                group, pending = [], 0
        if group:
            yield group

    def _recall(self, found: Found) -> Entry:
        entry = Entry(found.path, found.kind or "photo", error=found.error)
        if entry.error:
            return entry
        try:
            status = os.stat(found.path)
        except OSError as error:
            entry.error = error.strerror
            return entry
        if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
            entry.error = "not an ordinary file"
        elif not status.st_size:
            entry.error = "the file is empty"
        elif known := self.library.recall(
            self._encoder_id, os.path.abspath(found.path), Stamp.of(status)
        ):
            entry.digest, entry.kind, entry.packed = known
        return entry

    def _encode(self, group: list[Entry]) -> list[Entry]:
        """Runs in a worker thread: hash, decode, encode and store the group's unknown files."""
        records: list[tuple[Entry, FileRecord]] = []
        mine: list[Entry] = []
        pixels: list[Pixels] = []
        twins: list[tuple[Entry, Future[Entry]]] = []
        try:
            for entry in group:
                if entry.pending:
                    self._read(entry, records, mine, pixels, twins)
            if pixels:
                fresh = [entry for entry in mine if not entry.error]
                for entry, vector in zip(
                    fresh, self.encoder.encode_pixels(np.stack(pixels)), strict=True
                ):
                    entry.packed, entry.encoded = pack(vector), True
            if records:
                self.library.keep(
                    self._encoder_id,
                    [record for entry, record in records if not entry.error],
                    [(entry.digest, entry.packed) for entry in mine if entry.packed],
                )
        finally:
            with self._lock:
                for entry in mine:
                    self._under_way.pop(entry.digest).set_result(entry)
        for entry, twin in twins:
            if (packed := twin.result().packed) is None:
                self._encode([entry])  # The twin failed, perhaps for a reason of its own.
            else:
                entry.packed = packed
        return group

    def _read(
        self,
        entry: Entry,
        records: list[tuple[Entry, FileRecord]],
        mine: list[Entry],
        pixels: list[Pixels],
        twins: list[tuple[Entry, Future[Entry]]],
    ) -> None:
        from gerund.media.photos import open_photo

        try:
            with open(entry.path, "rb") as file:
                record = describe_file(entry.path, entry.kind, file)
                entry.digest, entry.kind = record.digest, record.kind
                image = None
                if entry.kind == "photo":
                    with self._lock:
                        if twin := self._under_way.get(entry.digest):
                            twins.append((entry, twin))
                        else:
                            entry.packed = self.library.photo_vector(self._encoder_id, entry.digest)
                            if entry.packed is None:
                                self._under_way[entry.digest] = Future()
                                mine.append(entry)
                    if mine and mine[-1] is entry:
                        image = open_photo(file, self.encoder.size)
                if Stamp.of(os.fstat(file.fileno())) != record.stamp:
                    raise UnreadableFile(CHANGED)
            records.append((entry, record))
            if image:
                pixels.append(self.encoder.prepare(image))
        except (OSError, UnreadableFile) as error:
            entry.error = getattr(error, "strerror", None) or str(error)

    def _read_video(self, entry: Entry) -> Entry:
        from gerund.library.videos import index_video

        if entry.error:
            return entry
        try:
            entry.encoded = index_video(
                self.library, self.encoder, Path(entry.path), entry.digest, self.progress
            )
        except UnreadableFile as error:
            entry.error = str(error)
        return entry
