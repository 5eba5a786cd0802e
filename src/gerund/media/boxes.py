"""The nested boxes of ISO/IEC 14496-12, in which HEIC, AVIF, CR3, JPEG XL and MOV keep things."""

from collections.abc import Iterator

Bytes = bytes | memoryview


def boxes(data: Bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each box's name and content, without copying. One that is cut off gives what there is."""
    rest = memoryview(data)
    while len(rest) >= 8:
        size, start = int.from_bytes(rest[:4]) or len(rest), 8
        if size == 1:
            size, start = int.from_bytes(rest[8:16]), 16
        if size < start:
            return
        yield bytes(rest[4:8]), rest[start:size]
        rest = rest[size:]


def box(data: Bytes, name: bytes) -> memoryview:
    """The content of the first box of that name, or nothing."""
    return next((content for each, content in boxes(data) if each == name), memoryview(b""))


class Fields:
    """Big-endian numbers, one after the other."""

    def __init__(self, data: Bytes) -> None:
        self.rest = memoryview(data)

    def take(self, length: int, signed: bool = False) -> int:
        if length > len(self.rest):
            raise ValueError("its header is cut off")
        taken, self.rest = self.rest[:length], self.rest[length:]
        return int.from_bytes(taken, signed=signed)
