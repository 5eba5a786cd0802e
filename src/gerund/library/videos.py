"""Videos in the library: a vector for each stretch, stored as the video is read."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakSet

import numpy as np

from gerund.encoders.base import Encoder
from gerund.errors import UnreadableFile
from gerund.library.entries import Entry, blaming
from gerund.library.store import Library, as_vectors, pack, require_unchanged
from gerund.media.movement import WIDTH
from gerund.model.arrays import Matrix
from gerund.model.observations import Footage, Observations
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches, map_in_order

if TYPE_CHECKING:
    from collections.abc import Generator

    from gerund.media.sampling import Sample

SAVE_EVERY = 1.0
"""Seconds of work that a killed run can lose."""
_FORGOTTEN = "it was taken out of the library while being read; run again"
_UNMEASURED = (
    "Videos that an earlier Gerund read, such as %s, are answered without their movement. To have "
    "them read again, run `gerund library forget` on them or their folder. Your corrections stay."
)
_told: WeakSet[Library] = WeakSet()

_Stretch = tuple[float, float, bytes, bytes]
"""A start and a stop in seconds, the packed vector of one frame, and the packed movement."""


def index_videos(
    library: Library, encoder: Encoder, entries: Iterable[Entry], progress: Progress = silent
) -> Iterator[Entry]:
    """Store what the library lacks of each hashed video, and give its entry back, in order.

    All videos' frames form one queue, so that the encoder is as busy on short clips as on a film.
    """
    under_way: set[bytes] = set()

    def steps() -> "Generator[tuple[_Reading, list[Sample]]]":
        """Each video's batches of frames, then an empty one for its end."""
        for entry in entries:
            reading = _Reading(library, encoder, entry, progress)
            reading.is_copy = entry.digest in under_way
            if library not in _told and reading.lacks_movement():
                _told.add(library)
                logging.getLogger("gerund").warning(_UNMEASURED, entry.path)
            if not (entry.error or reading.is_copy or reading.was_finished):
                under_way.add(entry.digest)
                yield from ((reading, some) for some in batches(reading.samples(), size))
            yield reading, []

    def encode(step: "tuple[_Reading, list[Sample]]") -> tuple[_Reading, list[_Stretch]]:
        reading, samples = step
        pixels = [encoder.prepare(sample.image) for sample in samples]
        vectors = encoder.encode_pixels(np.stack(pixels)) if pixels else ()
        return reading, [
            (sample.start, sample.stop, pack(vector), pack(sample.movement))
            for sample, vector in zip(samples, vectors, strict=True)
        ]

    size = encoder.batch_size
    with closing(steps()) as queue:
        for reading, stretches in map_in_order(encode, queue, encoder.workers):
            if stretches:
                reading.add(stretches)
            elif reading.is_copy:  # stored by now, unless the first copy failed
                yield from index_videos(library, encoder, [reading.entry], progress)
            else:
                under_way.discard(reading.entry.digest)
                yield reading.finish()


def stored_footage(
    library: Library, encoder: Encoder, digest: bytes, path: str | None = None
) -> Footage:
    """A video that has been read to its end, without opening it."""
    key = (library.encoder_id(encoder), digest)
    rows = library.query(
        "SELECT start, stop, vector, movement FROM vectors"
        " WHERE encoder = ? AND digest = ? AND stop IS NOT NULL ORDER BY start",
        key,
    )
    end, finished, warning = stored_state(library, key)  # Second, in case it is being forgotten.
    if not finished:
        raise UnreadableFile(_FORGOTTEN)
    starts, stops, vectors, movement = ([row[column] for row in rows] for column in range(4))
    seen = Observations.of(
        as_vectors(vectors),
        contents=digest,
        sources=path,
        starts=starts,
        stops=stops,
        movement=as_movement(movement),
    )
    return Footage(seen, end, warning, digest)


def as_movement(packed: Sequence[bytes | None]) -> Matrix | None:
    """(stretches, columns), or None unless it was stored for every stretch."""
    if not packed or any(row is None or len(row) != 2 * WIDTH for row in packed):
        return None
    movement = np.frombuffer(b"".join(filter(None, packed)), "<f2").reshape(-1, WIDTH)
    return movement.astype(np.float32) if np.isfinite(movement).all() else None


def stored_state(library: Library, key: tuple[int, bytes]) -> tuple[float, bool, str | None]:
    """For an encoder's id and a digest: the seconds read, whether that is all, and any warning."""
    find = "SELECT read_until, finished, warning FROM videos WHERE encoder = ? AND digest = ?"
    found = library.query(find, key)
    return found[0] if found else (0.0, False, None)


class _Reading:
    """One video on its way into the library. A fault of its file becomes its entry's error."""

    def __init__(
        self, library: Library, encoder: Encoder, entry: Entry, progress: Progress
    ) -> None:
        self.entry, self.is_copy = entry, False
        self._library, self._side, self._progress = library, encoder.size, progress
        self._key = (library.encoder_id(encoder), entry.digest)
        self._saved_until, self.was_finished, self._warning = stored_state(library, self._key)
        self._stage = f"Watching {Path(entry.path).name}"
        self._length, self._end = 0, 0.0
        self._unsaved: list[_Stretch] = []
        self._saved_at = time.monotonic()

    def lacks_movement(self) -> bool:
        first = (
            "SELECT movement FROM vectors"
            " WHERE encoder = ? AND digest = ? AND stop IS NOT NULL ORDER BY start LIMIT 1"
        )
        return self._saved_until > 0 and self._library.query(first, self._key) == [(None,)]

    def samples(self) -> Iterator["Sample"]:
        """The frames to encode, from where an earlier run stopped."""
        from gerund.media.sampling import sample_frames  # loads FFmpeg
        from gerund.media.video import open_video

        with blaming(self.entry), open_video(Path(self.entry.path), rough=True) as video:
            self._length = round(video.duration or 0)
            for sample in sample_frames(video, self._side, self._saved_until):
                if self.entry.error:
                    return
                self._warning = self._warning or video.damage
                yield sample
            self._end, self._warning = round(video.end, 6), video.warning or self._warning

    def add(self, stretches: list[_Stretch]) -> None:
        self._unsaved += stretches
        if not self.entry.error and time.monotonic() - self._saved_at >= SAVE_EVERY:
            self._save(stretches[-1][1], finished=False)
            done = int(self._saved_until)
            self._progress(self._stage, done, self._length if done < self._length else None)

    def finish(self) -> Entry:
        if not (self.entry.error or self.was_finished):
            self._save(self._end, finished=True)
            self._progress(self._stage, self._length or 1, self._length or 1)
            self.entry.encoded = not self.entry.error
        self.entry.warning = self._warning
        return self.entry

    def _save(self, until: float, finished: bool) -> None:
        with blaming(self.entry), self._library.transaction() as database:
            # A recording that is still growing has another digest.
            require_unchanged(self.entry.path, self.entry.stamp)
            stored_until, stored_whole, _ = stored_state(self._library, self._key)
            if not stored_whole and stored_until < self._saved_until:
                raise UnreadableFile(_FORGOTTEN)
            # Two runs on one video choose the same stretches, so whichever is ahead wins.
            if not stored_whole:
                database.executemany(
                    "INSERT OR IGNORE INTO vectors (encoder, digest, start, stop, vector, movement)"
                    " VALUES (?, ?, ?, ?, ?, ?)",
                    [(*self._key, *new) for new in self._unsaved if new[0] >= stored_until],
                )
                database.execute(
                    "INSERT OR REPLACE INTO videos (encoder, digest, read_until, finished, warning)"
                    " VALUES (?, ?, ?, ?, ?)",
                    (*self._key, max(until, stored_until), finished, self._warning),
                )
        self._unsaved, self._saved_until, self._saved_at = [], until, time.monotonic()
