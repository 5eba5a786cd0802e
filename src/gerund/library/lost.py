"""Corrected content of which no file is left to identify, as when 0.2.0 saw it before an edit.

Only its vectors remain. The next frame of a burst has close ones, but never the very same bits.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import dropwhile, takewhile
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from gerund.encoders.base import Encoder
from gerund.errors import UnreadableFile
from gerund.library.entries import Entry
from gerund.library.store import Library, as_vectors, pack

_CLOSE = 0.9
"""The cosine from which a file is worth decoding again, in the way that 0.2.0 did."""
_PROOFS = 6
_EARLY = 0.6
"""Seconds into a stretch within which 0.2.0 chose its frame."""


class Lost:
    def __init__(self, library: Library, encoder: Encoder, digests: Iterable[bytes]) -> None:
        self._library, self._encoder = library, encoder
        self._id = library.encoder_id(encoder)
        self._photos: dict[bytes, set[bytes]] = {}
        self._videos: dict[float, list[bytes]] = {}
        """By their length."""
        for digest in digests:
            if vector := library.photo_vector(self._id, digest):
                self._photos.setdefault(vector, set()).add(digest)
            elif length := self._length(digest):
                self._videos.setdefault(length, []).append(digest)
        self._vectors = as_vectors([*self._photos])

    def shown_by(self, entry: Entry) -> set[bytes]:
        """The lost contents that are the same picture as this file."""
        with suppress(OSError, UnreadableFile):
            if entry.packed and self._photos:
                return self._photos.get(entry.packed) or self._same_photo(entry)
            if entry.kind == "video" and self._videos:
                alike = self._videos.get(self._length(entry.digest), ())
                return {digest for digest in alike if self._is_same_video(entry, digest)}
        return set()

    def _same_photo(self, entry: Entry) -> set[bytes]:
        if not entry.encoded or (self._vectors @ entry.vector).max() < _CLOSE:
            return set()
        picture = _decoded_as_before(entry.path, 2 * self._encoder.size)
        return self._photos.get(self._encode(picture), set())

    def _is_same_video(self, entry: Entry, digest: bytes) -> bool:
        old, new = self._stretches(digest), self._stretches(entry.digest)
        if not (old and new) or old == new or not entry.encoded:
            return bool(old) and old == new
        proofs = [old[x] for x in np.unique(np.linspace(0, len(old) - 1, _PROOFS).astype(int))]
        # Dark frames are now brightened, so the new vectors need not even be close to the old.
        return all(vector in self._frames(entry.path, start) for start, vector in proofs)

    def _frames(self, path: str, start: float) -> Iterator[bytes]:
        from gerund.media.video import open_video

        with open_video(Path(path)) as video:
            looks = video.looks(0 if video.clock_may_restart else start - 1)
            looks = dropwhile(lambda look: look.time < start, looks)
            for look in takewhile(lambda look: look.time < start + _EARLY, looks):
                yield self._encode(video.picture(look.frame, (self._encoder.size,) * 2))

    def _encode(self, image: Image.Image) -> bytes:
        return pack(self._encoder.encode_images([image])[0])

    def _length(self, digest: bytes) -> float:
        find = "SELECT read_until FROM videos WHERE encoder = ? AND digest = ? AND finished"
        return float(next((x for (x,) in self._library.query(find, (self._id, digest))), 0))

    def _stretches(self, digest: bytes) -> list[tuple[float, bytes]]:
        find = "SELECT start, vector FROM vectors WHERE encoder = ? AND digest = ? ORDER BY start"
        return self._library.query(find, (self._id, digest))


def _decoded_as_before(path: str, least: int) -> Image.Image:
    """0.2.0 used no colour profile and no thumbnail, and shrank by a whole factor."""
    from gerund.media.photos import FORMATS  # which also lets Pillow read HEIC

    try:
        with Image.open(path, formats=FORMATS) as image:
            image.draft(None, (least, least))
            small = image.convert("RGB").reduce(max(min(image.size) // least, 1))
            return ImageOps.exif_transpose(small)
    except Exception as error:  # Each decoder has its own errors.
        raise UnreadableFile(str(error)) from error
