"""Videos in the library: a vector for each stretch, stored as the video is read."""

import os
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gerund.encoders.base import Encoder
from gerund.library.frames import Frames, Stretch, encode_video
from gerund.library.store import Library, Stamp, current_stamp, pack, require_unchanged
from gerund.progress import Progress, silent
from gerund.results import unit

SAVE_EVERY = 1.0
"""Seconds of work that a killed run can lose."""


def index_video(
    library: Library, encoder: Encoder, path: Path, digest: bytes, progress: Progress = silent
) -> bool:
    """Store what the library lacks of a video. False if it had all of it, and nothing was read."""
    key = (library.encoder_id(encoder), digest)
    read_until, finished, damage = _state(library, key)
    if finished:
        return False
    from gerund.media.video import open_video  # loads FFmpeg

    stage, stamp = f"Watching {path.name}", _stamp_when_hashed(library, path)

    def save(stretches: list[Stretch], until: float, finished: bool, warning: str | None) -> None:
        require_unchanged(path, stamp)  # a recording that is still growing has another digest
        _keep(library, key, stretches, until, finished, warning)
        stretches.clear()

    with open_video(path) as video:
        length = None if video.duration is None else round(video.duration)
        unsaved: list[Stretch] = []
        saved_at = time.monotonic()
        for stretch in encode_video(video, encoder, read_until):
            unsaved.append(stretch)
            if time.monotonic() - saved_at >= SAVE_EVERY:
                save(unsaved, stretch[1], False, damage or video.damage)
                saved_at, done = time.monotonic(), int(stretch[1])
                progress(stage, done, length if length and done < length else None)
        save(unsaved, round(video.end, 6), True, video.warning or damage)
        progress(stage, length or 1, length or 1)
    return True


def stored_frames(library: Library, encoder: Encoder, digest: bytes) -> Frames:
    """What has been stored of a video, without opening it."""
    key = (library.encoder_id(encoder), digest)
    end, _, warning = _state(library, key)
    rows = library.query(
        "SELECT start, stop, vector FROM vectors"
        " WHERE encoder = ? AND digest = ? AND stop IS NOT NULL ORDER BY start",
        key,
    )
    starts, stops = (np.array([row[column] for row in rows], float) for column in (0, 1))
    packed = np.frombuffer(b"".join(row[2] for row in rows), "<f2")
    return Frames(starts, stops, unit(packed.reshape(len(rows), -1 if rows else 0)), end, warning)


def _state(library: Library, key: tuple[int, bytes]) -> tuple[float, bool, str | None]:
    find = "SELECT read_until, finished, warning FROM videos WHERE encoder = ? AND digest = ?"
    found = library.query(find, key)
    return found[0] if found else (0.0, False, None)


def _keep(
    library: Library,
    key: tuple[int, bytes],
    stretches: Sequence[Stretch],
    until: float,
    finished: bool,
    warning: str | None,
) -> None:
    """Two runs on one video choose the same stretches, so whichever is ahead wins."""
    with library.transaction() as database:
        database.executemany(
            "INSERT OR IGNORE INTO vectors (encoder, digest, start, stop, vector)"
            " VALUES (?, ?, ?, ?, ?)",
            [(*key, start, stop, pack(vector)) for start, stop, vector in stretches],
        )
        database.execute(
            "INSERT INTO videos (encoder, digest, read_until, finished, warning)"
            " VALUES (?, ?, ?, ?, ?) ON CONFLICT (encoder, digest) DO UPDATE"
            " SET read_until = max(read_until, excluded.read_until),"
            " finished = excluded.finished, warning = excluded.warning WHERE NOT finished",
            (*key, until, finished, warning),
        )


def _stamp_when_hashed(library: Library, path: Path) -> Stamp:
    absolute = os.fsencode(os.path.abspath(path))
    found = library.query("SELECT size, modified, changed FROM files WHERE path = ?", [absolute])
    return Stamp(*found[0]) if found else current_stamp(path)
