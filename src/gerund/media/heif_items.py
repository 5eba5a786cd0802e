"""The pictures inside a HEIC or AVIF file (ISO/IEC 23008-12), as its `meta` box lists them."""

from collections import defaultdict
from dataclasses import dataclass, field

from gerund.media.boxes import Fields, box, boxes


@dataclass(slots=True)
class Item:
    kind: bytes = b""
    """`hvc1` for one HEVC picture, and `grid` for one that is made of tiles."""
    parts: list[memoryview] = field(default_factory=list)
    properties: list[tuple[bytes, memoryview]] = field(default_factory=list)
    """In the order in which they apply."""
    tiles: list["Item"] = field(default_factory=list)
    thumbnails: list["Item"] = field(default_factory=list)
    transparent: bool = False
    cut_off: bool = False

    @property
    def data(self) -> bytes:
        return b"".join(self.parts)

    def get(self, name: bytes) -> memoryview:
        return next((x for each, x in self.properties if each == name), memoryview(b""))

    @property
    def size(self) -> tuple[int, int]:
        """Before any crop or turn."""
        fields = Fields(self.get(b"ispe")[4:])
        return fields.take(4), fields.take(4)

    @property
    def colour_codes(self) -> tuple[int, int, int, bool] | None:
        """ITU-T H.273's primaries, transfer and matrix, and whether the range is full."""
        for name, content in self.properties + [x for t in self.tiles[:1] for x in t.properties]:
            if name == b"colr" and content[:4] == b"nclx":
                fields = Fields(content[4:])
                return fields.take(2), fields.take(2), fields.take(2), fields.take(1) >= 128
        return None


def primary_item(data: bytes) -> Item:
    meta = box(data, b"meta")[4:]
    items: dict[int, Item] = defaultdict(Item)
    listing = box(meta, b"iinf")
    for _, entry in boxes(listing[8 if _version(listing) else 6 :]):
        fields = Fields(entry[4:])
        item = items[fields.take(4 if _version(entry) > 2 else 2)]
        item.kind = bytes(fields.rest[2:6])
    _locate(items, box(meta, b"iloc"), (memoryview(data), box(meta, b"idat")))
    _describe(items, box(meta, b"iprp"))
    _link(items, box(meta, b"iref"))
    return items[int.from_bytes(box(meta, b"pitm")[4:])]


def _version(content: memoryview) -> int:
    return int.from_bytes(content[:1])


def _locate(items: dict[int, Item], places: memoryview, stores: tuple[memoryview, ...]) -> None:
    version, fields = _version(places), Fields(places[4:])
    offset, length = divmod(fields.take(1), 16)
    base, index = divmod(fields.take(1), 16)
    number = 4 if version > 1 else 2
    for _ in range(fields.take(number)):
        item = items[fields.take(number)]
        store = stores[fields.take(2) & 1 if version else 0]
        fields.take(2)
        start, pieces, held = fields.take(base), fields.take(2), 0
        for _ in range(pieces if length else min(pieces, 1)):
            fields.take(index if version else 0)
            place, size = start + fields.take(offset), fields.take(length)
            held += size
            item.cut_off |= max(place + size, held) > len(store)
            item.parts += [] if item.cut_off else [store[place : place + size if size else None]]


def _describe(items: dict[int, Item], content: memoryview) -> None:
    properties, owners = list(boxes(box(content, b"ipco"))), box(content, b"ipma")
    fields = Fields(owners)
    version, wide = fields.take(1), fields.take(3) & 1
    for _ in range(fields.take(4)):
        item = items[fields.take(4 if version else 2)]
        for _ in range(fields.take(1)):
            place = fields.take(2) & 0x7FFF if wide else fields.take(1) & 0x7F
            item.properties += properties[place - 1 : place] if place else []


def _link(items: dict[int, Item], references: memoryview) -> None:
    number = 4 if _version(references) else 2
    for name, content in boxes(references[4:]):
        fields = Fields(content)
        source = items[fields.take(number)]
        for target in [items[fields.take(number)] for _ in range(fields.take(2))]:
            if name == b"dimg":
                source.tiles.append(target)
            elif name == b"thmb":
                target.thumbnails.append(source)
            elif name == b"auxl":
                role = bytes(source.get(b"auxC"))
                target.transparent |= b"auxid:1\0" in role or b":alpha" in role
