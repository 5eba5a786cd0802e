"""The collection's photos and frames as JPEGs that any browser shows."""

import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from gerund.collection.browsing import file_on_disk
from gerund.collection.catalogue import Item
from gerund.collection.live import SCREENFUL, Collection
from gerund.errors import GerundError
from gerund.media.photos import jpeg_bytes, thumbnail_jpeg

THUMBNAIL = 320
_UNTIL_THE_NEXT = 0.2  # seconds, as pictures are asked for by the screenful


def picture(collection: Collection, id: int, size: int, at: float | None) -> bytes:
    collection.background.give_way(_UNTIL_THE_NEXT)
    return (_thumbnail if size <= THUMBNAIL else _jpeg)(file_on_disk(collection, id), size, at)


def draw_first_screen(collection: Collection) -> None:
    """Start on the first thumbnails, with a core that is idle while the server loads."""

    def draw() -> None:
        for id in collection.files.catalogue.ids[:SCREENFUL].tolist():
            with suppress(GerundError):  # it is said when the picture is asked for
                _thumbnail(file_on_disk(collection, id), THUMBNAIL, None)

    threading.Thread(target=draw).start()


def _jpeg(item: Item, size: int, at: float | None) -> bytes:
    if item.kind == "photo":
        return thumbnail_jpeg(item.path, size)
    from gerund.media.video import frame_at

    # A second in, past any fade from black.
    return jpeg_bytes(frame_at(Path(item.path), 1.0 if at is None else at, size), size)


_thumbnail = lru_cache(maxsize=2048)(_jpeg)
