"""A dataset's own folder of pictures: upright photos, and a frame for each second of video."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image

from gerund.errors import UnreadableFile
from gerund.exports.action_folders import copy
from gerund.exports.crowd import Boxed, Crowd
from gerund.exports.destinations import Destination, sources, write_if_changed
from gerund.exports.ledger import Ledger
from gerund.exports.names import NONE_OF_THESE, FreshNames, folder_name
from gerund.exports.tables import csv_text
from gerund.exports.tiers import vocabulary
from gerund.exports.videos import length
from gerund.media.photos import open_photo, opened_photo, photo_size
from gerund.media.pixels import exif_of
from gerund.model.result import Result
from gerund.system.atomic import sweep, writing

_AS_THEY_ARE = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}
_FOLDERS = ("images", "labels", "videos")


@dataclass(slots=True)
class Picture:
    path: Path
    source: Path
    time: float | None
    people: list[Boxed]
    size: tuple[int, int] | None = None
    """Known once it is written."""


class Dataset:
    """Holds copies, not links: trainers rewrite a JPEG that they take for damaged."""

    def __init__(self, results: Sequence[Result], destination: Destination, frames: bool = True):
        self.root, self._destination = destination.path.resolve(), destination
        self._ledger = Ledger(self.root)
        self._earlier = {x for x in self._ledger.stamps if x.parent.name in _FOLDERS}
        # An earlier export may lie inside the folder that is exported, and is no part of this one.
        files = dict(zip(sources(results), results, strict=True))
        self.files = {x: files[x] for x in sorted(files) if x not in self._earlier}
        self.classes = vocabulary(destination.actions, self.files.values()) | {NONE_OF_THESE: ""}
        """Each class's group. A person without an answer keeps the box, in the last class."""
        self._pictures: dict[Path, list[Picture]] = {}
        self._names = FreshNames()  # labels are found by a picture's name without its ending
        for file, result in self.files.items():
            if frames or result.segments is None:
                self._pictures[file] = list(self._plan(file, result))
        self.pictures = [each for some in self._pictures.values() for each in some]
        self.written: list[Path] = []

    def _plan(self, file: Path, result: Result) -> Iterator[Picture]:
        crowd, stem, folder = Crowd(result), folder_name(file.stem), self.root / "images"
        if result.segments is None:
            ending = file.suffix.lower() if file.suffix.lower() in _AS_THEY_ARE else ".jpg"
            yield Picture(folder / (self._names.take(stem) + ending), file, None, crowd.at())
        for second in range(math.ceil(length(result))):
            path = folder / f"{self._names.take(f'{stem}-{second:05}')}.jpg"
            yield Picture(path, file, second, crowd.at(second))

    @contextmanager
    def making(self, labels: Iterable[Path]) -> Iterator[None]:
        """Write the pictures, and then run the block that writes these files of labels."""
        table = self.root / "sources.csv"
        targets = dict.fromkeys([*labels, table, *(picture.path for picture in self.pictures)])
        self._destination.claim(targets)
        with self._ledger.making(targets, self._earlier if self._destination.overwrite else ()):
            sweep(self.root / "images")
            for done, (file, pictures) in enumerate(self._pictures.items(), 1):
                try:
                    (_write_photo if self.files[file].segments is None else _write_frames)(pictures)
                except UnreadableFile as error:
                    self._destination.leave_out(self.files[file], error)
                self._destination.progress("Writing pictures", done, len(self._pictures))
            self.pictures = [picture for picture in self.pictures if picture.size]
            yield
            rows = [
                {"image": x.path.name, "path": str(x.source), "time": x.time} for x in self.pictures
            ]
            self.write({table: csv_text(["image", "path", "time"], rows)})
            self.written += [picture.path for picture in self.pictures]

    def write(self, files: Mapping[Path, str]) -> None:
        self.written += self._destination.make(files, lambda x: write_if_changed(x, files[x]))


def _write_photo(pictures: Sequence[Picture]) -> None:
    (picture,) = pictures
    # Readers disagree on whether to turn a photo, so one that needs it is written upright.
    with opened_photo(picture.source) as image:
        usual = image.format == _AS_THEY_ARE.get(picture.source.suffix.lower())
        as_it_is = usual and exif_of(image).get(ExifTags.Base.Orientation, 1) == 1
    if as_it_is:
        copy(picture.source, picture.path)
        picture.size = photo_size(picture.source)
    else:
        _save(picture, open_photo(picture.source))


def _write_frames(pictures: Sequence[Picture]) -> None:
    from gerund.media.video import open_video  # loads FFmpeg

    if not pictures:
        return
    with open_video(pictures[0].source) as video:
        looks = video.looks()
        shown, following = next(looks), next(looks, None)
        for second, picture in enumerate(pictures):
            while following and following.time <= second + 1e-6:
                shown, following = following, next(looks, None)
            width, height = video.shown_size(shown.frame)
            _save(picture, video.picture(shown.frame, (round(width), round(height))))


def _save(picture: Picture, image: Image.Image) -> None:
    image.info.clear()
    with writing(picture.path) as file:
        image.save(file, _AS_THEY_ARE[picture.path.suffix], quality=95)
    picture.size = image.size


def in_pixels(box: Sequence[float], size: tuple[int, int] | None) -> list[float]:
    assert size is not None
    return [round(side * extent, 2) for side, extent in zip(box, size * 2, strict=True)]
