"""One encoder and the library, as every API call uses them."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, groupby, islice
from typing import Any, Protocol, Self, TypedDict

import numpy as np

from gerund.encoders.base import Encoder
from gerund.encoders.loading import EncoderChoice, load_encoder
from gerund.errors import GerundError
from gerund.library import memory
from gerund.library.corrections import Corrections
from gerund.library.entries import Entry
from gerund.library.following import following
from gerund.library.indexing import Indexer
from gerund.library.sources import Sources, as_list, each_source
from gerund.library.store import Library, as_vectors
from gerund.library.videos import stored_footage
from gerund.media.files import find_media
from gerund.model.arrays import Embeddings
from gerund.model.observations import Footage, Observations
from gerund.model.people import People
from gerund.model.result import Result, Summary
from gerund.readers.filenames import Found, kind_by_name, suffix_of
from gerund.system.counts import some
from gerund.system.progress import Progress, silent

_FOR_EACH_WORKER = 24

Batches = Iterable[list[Entry]]


class Looking(TypedDict, total=False):
    """The options of every call that looks at files. `gerund.tag` describes them."""

    encoder: EncoderChoice
    fast: bool
    best: bool
    people: bool
    boxes: Any
    detector: str | os.PathLike[str] | None
    progress: Progress


class Finder(Protocol):
    def batches(self, batches: Batches) -> Batches:
        """The same entries, with their people."""

    def stored(self, digest: bytes) -> People | None:
        """The people that have been found in some content."""


def stills(photos: Sequence[Entry]) -> Observations:
    """A row for each readable photo."""
    return Observations.of(
        as_vectors([entry.packed for entry in photos if entry.packed]),
        contents=[entry.digest for entry in photos],
        sources=[entry.picture or entry.path or None for entry in photos],
    )


class Workspace:
    """`library` opens one that outlasts the call. Without it, the workspace has its own."""

    def __init__(
        self,
        encoder: EncoderChoice = None,
        fast: bool = False,
        progress: Progress = silent,
        *,
        best: bool = False,
        library: Callable[[], Library] | None = None,
        finder: "Callable[[Workspace], Finder] | None" = None,
    ) -> None:
        self._choice, self._fast, self.best = encoder, fast, best
        self._shared_library, self._make_finder = library, finder
        self.progress = progress
        self.summary = Summary()
        self.counted_video = False

    @cached_property
    def encoder(self) -> Encoder:
        return load_encoder(self._choice, self._fast)

    @cached_property
    def library(self) -> Library:
        return (self._shared_library or Library)()

    @cached_property
    def corrections(self) -> Corrections:
        return Corrections()

    @cached_property
    def finder(self) -> Finder | None:
        """What finds each person, if people were asked for."""
        return self._make_finder(self) if self._make_finder else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        if "library" in vars(self) and not self._shared_library:
            self.library.close()

    def count(self, sources: Sources, most: int | None = None) -> int:
        """How many photos and videos the sources hold, or at least `most`. None is an error."""
        listed = as_list(sources)
        paths = [source for source in listed if isinstance(source, str)]
        rest = Summary()
        media = (found.kind for found in _media(find_media(paths), rest) if not found.left_out)
        kinds = Counter(islice(media, most))
        self.counted_video |= "video" in kinds
        if total := kinds.total() + len(listed) - len(paths):
            return total
        count = rest.other_files
        others = f", only {some(count, 'file')} of other types ({rest.endings})"
        raise GerundError(
            f"No photos or videos in {', '.join(paths) or 'an empty list'}{others * bool(count)}. "
            "Check the path."
        )

    def batches(self, sources: Sources, total: int | None = None) -> Iterator[list[Entry]]:
        """Index the sources as they are read. What is in memory gets an entry with no path."""
        count = None
        if isinstance(sources, Iterator):
            parts: Iterable[list[Any]] = memory.growing(each_source(sources))
        else:
            parts = [listed := as_list(sources)]
            count = partial(self.count, listed)
            count(most=1)
        runs = (
            self._index(find_media(run)) if on_disk else self._from_memory(run)
            for part in parts
            for on_disk, run in groupby(part, lambda source: isinstance(source, str))
        )
        return self._counted(chain.from_iterable(runs), total, count)

    def files(self, paths: Collection[str]) -> Iterator[Entry]:
        """An entry for each of these files. One that is missing gets an error, as any other."""
        found = (Found(path, kind_by_name(path) or "photo") for path in paths)
        return chain.from_iterable(self._counted(self._index(found), len(paths)))

    def footage(self, digest: bytes, path: str | None = None) -> Footage:
        return stored_footage(self.library, self.encoder, digest, path)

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
        indexer = Indexer(self.library, self.encoder, self.progress)
        stored = indexer.batches(_media(files, self.summary))
        groups = following(self.library, self.encoder, self.corrections, stored)
        if self.best or self.encoder.fast:
            return _gathered(groups, _FOR_EACH_WORKER * self.encoder.workers)
        return groups

    def _from_memory(self, sources: Iterable[Any]) -> Iterator[list[Entry]]:
        return memory.entries(sources, self.encoder, people=bool(self.finder), best=self.best)

    def _counted(
        self, groups: Batches, total: int | None, count: Callable[[], int] | None = None
    ) -> Iterator[list[Entry]]:
        """`count` gives the total. It walks the folders again, so waits for a new file."""
        done = 0
        self.progress("Reading files", done, total)
        for group in self.finder.batches(groups) if self.finder else groups:
            for entry in group:
                self.summary.encoded += entry.encoded
                if entry.error:
                    self.summary.errors.append(Result(entry.path or None, error=entry.error))
                elif entry.kind == "video":
                    self.summary.videos += 1
                else:
                    self.summary.photos += 1
            done += len(group)
            if count and not total and self.summary.encoded:
                total = count()
            self.progress("Reading files", done, total and max(done, total))
            yield group
        if not total:
            self.progress("Reading files", done, done)


def _media(files: Iterable[Found], summary: Summary) -> Iterator[Found]:
    """Without the files of other types, which the summary counts."""
    for found in files:
        summary.left_out += found.left_out
        if found.kind or found.error or found.left_out:
            yield found
        else:
            summary.skip(suffix_of(found.path))


def _gathered(groups: Batches, photos: int) -> Iterator[list[Entry]]:
    """Groups in which enough photos are doubtful for a second look to use every core."""
    gathered: list[Entry] = []
    for group in groups:
        gathered += group
        if len(gathered) >= photos or group[-1].kind == "video":
            yield gathered
            gathered = []
    if gathered:
        yield gathered
