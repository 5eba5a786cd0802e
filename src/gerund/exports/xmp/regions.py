"""People's boxes as the Metadata Working Group's regions, after any faces that are there."""

from collections.abc import Collection, Sequence
from pathlib import Path
from xml.dom.minidom import Element

from PIL import ExifTags

from gerund.exports.xmp.packet import NAMESPACES, RDF, Packet, Value, detach, fingerprint
from gerund.media.photos import opened_photo, photo_size
from gerund.media.pixels import exif_of
from gerund.model.people import Box

REGIONS = "mwg-rs:Regions"
_ORIENTATION = ExifTags.Base.Orientation

Region = dict[str, Value]


def regions_of(photo: Path, boxes: Sequence[tuple[str, Box]]) -> tuple[Region, list[Region]]:
    """The photo's size and a region for each box. Regions lie on the pixels as they are stored."""
    with opened_photo(photo) as image:
        # Opening a HEIF file resets its tag.
        turn = image.info.get("original_orientation") or exif_of(image).get(_ORIENTATION)
    width, height = photo_size(photo)[:: -1 if turn in (5, 6, 7, 8) else 1]
    size: Region = {"stDim:w": str(width), "stDim:h": str(height), "stDim:unit": "pixel"}
    # No name and no type: digiKam takes every named region for a person's face.
    return size, [
        {"mwg-rs:Area": _area(box, turn), "mwg-rs:Description": text} for text, box in boxes
    ]


def _area(box: Box, orientation: int | None) -> Region:
    left, top, right, bottom = box
    x, y, w, h = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
    x = 1 - x if orientation in (2, 3, 6, 7) else x
    y = 1 - y if orientation in (3, 4, 7, 8) else y
    sides = (y, x, h, w) if orientation in (5, 6, 7, 8) else (x, y, w, h)
    area: Region = {f"stArea:{k}": f"{round(v, 5):g}" for k, v in zip("xywh", sides, strict=True)}
    return area | {"stArea:unit": "normalized"}


def remove_regions(packet: Packet, recorded: Collection[str]) -> None:
    """One that the user has since named or moved is theirs, and stays."""
    if recorded and (array := _array(packet)):
        for item in _items(array):
            if fingerprint(item) in recorded:
                detach(item)
        if not _items(array):
            packet.remove(REGIONS)


def add_regions(packet: Packet, size: Region, regions: Sequence[Region]) -> list[str]:
    """Return their fingerprints."""
    if not regions:
        return []
    if not _array(packet):
        packet.set(REGIONS, {"mwg-rs:AppliedToDimensions": size, "mwg-rs:RegionList": []})
    array, items = _array(packet), [packet.build("rdf:li", region) for region in regions]
    assert array is not None
    for item in items:
        item.setAttribute("xmlns:rdf", RDF)
        array.appendChild(item)
    return list(map(fingerprint, items))


def _array(packet: Packet) -> Element | None:
    regions = packet.get(REGIONS)
    if not isinstance(regions, Element):
        return None
    lists = regions.getElementsByTagNameNS(NAMESPACES["mwg-rs"], "RegionList")
    return next((array for each in lists for array in _items(each)), None)


def _items(parent: Element) -> list[Element]:
    return [child for child in parent.childNodes if isinstance(child, Element)]
