"""One encoder and the library, as every API call uses them."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, groupby
from typing import Any, Self

import numpy as np
from PIL import Image

from gerund.encoders.base import Encoder
from gerund.encoders.loading import EncoderChoice, load_encoder
from gerund.errors import GerundError, UnreadableFile
from gerund.library.entries import Entry
from gerund.library.indexing import Indexer
from gerund.library.store import Library, pack
from gerund.media.files import find_media, require_paths
from gerund.model.arrays import Embeddings
from gerund.model.result import Result, Summary
from gerund.readers.filenames import Found, kind_by_name
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches

Source = str | os.PathLike[str] | Image.Image | np.ndarray
Sources = Source | Iterable[Source]


def as_list(sources: Sources) -> list[Any]:
    """Paths as strings that exist, and pictures as they are."""
    single = isinstance(sources, str | os.PathLike | Image.Image) or (
        isinstance(sources, np.ndarray) and sources.ndim < 4 and sources.dtype.kind not in "OU"
    )
    listed: list[Any] = [sources] if single else list(sources)  # type: ignore[arg-type]
    for place, source in enumerate(listed):
        if isinstance(source, str | os.PathLike):
            listed[place] = os.path.expanduser(source)
        elif not isinstance(source, Image.Image | np.ndarray):
            raise GerundError(
                f"A {type(source).__name__} is not a path, a Pillow image or an array."
            )
    require_paths(source for source in listed if isinstance(source, str))
    return listed


def as_image(source: Source, size: int | None = None) -> Image.Image:
    """One photo, however it was given, as upright RGB."""
    from gerund.media.photos import from_array, open_photo, upright_rgb

    if isinstance(source, np.ndarray):
        return from_array(source)
    return (
        upright_rgb(source, size) if isinstance(source, Image.Image) else open_photo(source, size)
    )


class Workspace:
    def __init__(
        self, encoder: EncoderChoice = None, fast: bool = False, progress: Progress = silent
    ) -> None:
        self._choice, self._fast = encoder, fast
        self.progress = progress
        self.summary = Summary()

    @cached_property
    def encoder(self) -> Encoder:
        return load_encoder(self._choice, self._fast)

    @cached_property
    def library(self) -> Library:
        return Library()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        if "library" in vars(self):
            self.library.close()

    def count(self, sources: Sources) -> int:
        """How many photos and videos the sources hold. None at all is an error."""
        listed = as_list(sources)
        paths = [source for source in listed if isinstance(source, str)]
        wanted = [bool(found.kind or found.error) for found in find_media(paths)]
        if total := sum(wanted) + len(listed) - len(paths):
            return total
        others = f", only {len(wanted):,} files of other types" if wanted else ""
        raise GerundError(
            f"No photos or videos in {', '.join(paths) or 'an empty list'}{others}. Check the path."
        )

    def batches(self, sources: Sources, total: int | None = None) -> Iterator[list[Entry]]:
        """Index the sources as they are read. A picture in memory gets an entry with no path."""
        listed = as_list(sources)
        runs = (
            self._index(find_media(run)) if on_disk else self._encode_pictures(run)
            for on_disk, run in groupby(listed, lambda source: isinstance(source, str))
        )
        return self._counted(chain.from_iterable(runs), total or self.count(listed))

    def entries(self, sources: Sources) -> Iterator[Entry]:
        return chain.from_iterable(self.batches(sources))

    def embed(self, paths: Iterable[str | os.PathLike[str]]) -> tuple[list[int], Embeddings]:
        """The places in `paths` of the readable photos, and their vectors.

        Missing and broken files go to `summary.errors`, once each.
        """
        listed = [os.fspath(path) for path in paths]
        files = [
            Found(
                path,
                "photo",
                "a video, where a photo is needed" if kind_by_name(path) == "video" else None,
            )
            for path in dict.fromkeys(listed)
        ]
        entries = chain.from_iterable(self._counted(self._index(files), len(files)))
        vectors = {
            entry.path: entry.vector for entry in entries if entry.packed and not entry.error
        }
        places = [place for place, path in enumerate(listed) if path in vectors]
        if not places:
            first = "".join(f" {x.path}: {x.error}." for x in self.summary.errors[:1])
            raise GerundError(f"None of the {len(files):,} photos can be read.{first}")
        return places, np.stack([vectors[listed[place]] for place in places])

    def _index(self, files: Iterable[Found]) -> Iterator[list[Entry]]:
        def media() -> Iterator[Found]:
            for found in files:
                if found.kind or found.error:
                    yield found
                else:
                    self.summary.other_files += 1

        return Indexer(self.library, self.encoder, self.progress).batches(media())

    def _encode_pictures(self, pictures: Iterable[Source]) -> Iterator[list[Entry]]:
        for batch in batches(pictures, 64):
            entries, images = [Entry("") for _ in batch], []
            for entry, picture in zip(entries, batch, strict=True):
                try:
                    entry.picture = as_image(picture, self.encoder.size)
                    images.append(entry.picture)
                except (UnreadableFile, OSError) as error:
                    entry.error = str(error)
            vectors = self.encoder.encode_images(images) if images else np.empty((0, 0))
            for entry, vector in zip((x for x in entries if not x.error), vectors, strict=True):
                entry.packed, entry.encoded = pack(vector), True
            yield entries

    def _counted(self, groups: Iterable[list[Entry]], total: int) -> Iterator[list[Entry]]:
        done = 0
        self.progress("Reading files", done, total)
        for group in groups:
            for entry in group:
                self.summary.encoded += entry.encoded
                if entry.error:
                    self.summary.errors.append(Result(entry.path or None, error=entry.error))
                elif entry.kind == "video":
                    self.summary.videos += 1
                else:
                    self.summary.photos += 1
            done += len(group)
            self.progress("Reading files", done, max(done, total))
            yield group
