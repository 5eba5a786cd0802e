"""CVAT's XML, version 1.1: boxes for photos, and tracks for each video."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from gerund.errors import UnreadableFile
from gerund.exports.crowd import Crowd, Moving, labels
from gerund.exports.datasets.images import Dataset, in_pixels
from gerund.exports.destinations import Destination
from gerund.exports.names import NONE_OF_THESE, FreshNames, folder_name, xml_text
from gerund.exports.tiers import Tier
from gerund.exports.videos import Film, film_of, length
from gerund.model.people import Box, PersonId
from gerund.model.result import Result


def write_cvat(results: Sequence[Result], destination: Destination) -> list[Path]:
    dataset, names = Dataset(results, destination, frames=False), FreshNames()
    videos = {
        dataset.root / "videos" / names.take(folder_name(file.stem), ".xml"): file
        for file, result in dataset.files.items()
        if result.segments is not None
    }
    photos = [dataset.root / "annotations.xml"] if dataset.pictures else []
    with dataset.making([*photos, *videos]):
        dataset.write({target: _photos(dataset) for target in photos})
        for target, file in videos.items():
            try:
                dataset.write({target: _video(dataset, file)})
            except UnreadableFile as error:
                destination.leave_out(dataset.files[file], error)
    return dataset.written


def _photos(dataset: Dataset) -> str:
    document, _ = _document(dataset, "annotation", len(dataset.pictures))
    for number, picture in enumerate(dataset.pictures):
        width, height = map(str, picture.size or ())
        image = SubElement(document, "image", id=str(number), name=picture.path.name)
        image.attrib |= {"width": width, "height": height}
        for each in picture.people:
            for label in each.labels:
                box = _box(image, each.box, picture.size, each.person)
                box.attrib |= {"label": label.action or NONE_OF_THESE, "source": "auto"}
    return xml_text(document)


def _video(dataset: Dataset, file: Path) -> str:
    """A track has one label, so each stretch of a person's action is a track."""
    film, result = film_of(file), dataset.files[file]
    frames = round(length(result) * film.rate)
    document, task = _document(dataset, "interpolation", frames)
    _texts(task, name=file.name, source=file.name)
    _texts(SubElement(task, "original_size"), width=film.size[0], height=film.size[1])
    number = 0
    for person in Crowd(result).moving:
        keys = {round(time * film.rate) for time in person.track.times.tolist()}
        for tier in person.tiers:
            for action, boxes in _stretches(person, tier, film, frames):
                track = SubElement(document, "track", id=str(number), label=action, source="auto")
                number += 1
                first, last = min(boxes), max(boxes)
                # CVAT moves a box evenly between key frames, until one says that it has left.
                gone = [last + 1] if last + 1 < frames else []
                for frame in sorted({first, last, *gone, *(keys & boxes.keys())}):
                    box = _box(track, boxes[min(frame, last)], film.size, tier.person)
                    outside = str(int(frame > last))
                    box.attrib |= {"frame": str(frame), "outside": outside, "keyframe": "1"}
    return xml_text(document)


def _stretches(
    person: Moving, tier: Tier, film: Film, frames: int
) -> Iterator[tuple[str, dict[int, Box]]]:
    """Each unbroken run of one answer, with its box in each frame."""

    def moments() -> Iterator[tuple[str | None, int, Box | None]]:
        first, last = int(person.start * film.rate), int(person.end * film.rate)
        for frame in range(first, min(last + 1, frames)):
            box, said = person.box_at(frame / film.rate), labels([tier], frame / film.rate)
            yield (said[0].action or NONE_OF_THESE) if box and said else None, frame, box

    for action, run in groupby(moments(), lambda moment: moment[0]):
        if action:
            yield action, {frame: box for _, frame, box in run if box}


def _document(dataset: Dataset, mode: str, size: int) -> tuple[Element, Element]:
    document = _texts(Element("annotations"), version="1.1")
    task = _texts(SubElement(SubElement(document, "meta"), "task"), size=size, mode=mode)
    listed = SubElement(task, "labels")
    for name in dataset.classes:
        attributes = SubElement(_texts(SubElement(listed, "label"), name=name), "attributes")
        text = {"mutable": False, "input_type": "text", "default_value": "", "values": ""}
        _texts(SubElement(attributes, "attribute"), name="person", **text)
    return document, task


def _box(
    parent: Element, box: Box, size: tuple[int, int] | None, person: PersonId | None
) -> Element:
    sides = dict(zip(("xtl", "ytl", "xbr", "ybr"), map(str, in_pixels(box, size)), strict=True))
    element = SubElement(parent, "box", sides, occluded="0", z_order="0")
    SubElement(element, "attribute", name="person").text = str(person)
    return element


def _texts(parent: Element, **children: object) -> Element:
    for tag, value in children.items():
        SubElement(parent, tag).text = str(value)
    return parent
