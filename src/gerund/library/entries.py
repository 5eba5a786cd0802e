"""What became of one file on its way into the library."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from PIL import Image

from gerund.errors import UnreadableFile
from gerund.library.store import FileRecord, Stamp, unpack
from gerund.model.arrays import Matrix
from gerund.model.people import People


@dataclass(slots=True)
class Entry:
    """One file's outcome: a photo's vector, a video whose frames are stored, or an error."""

    path: str
    kind: str = "photo"
    digest: bytes = b""
    error: str | None = None
    warning: str | None = None
    """What could not be read of a video."""
    encoded: bool = False
    """Whether this run put it through the encoder."""
    packed: bytes | None = field(default=None, repr=False)
    picture: Image.Image | None = field(default=None, repr=False)
    """The picture itself, where it came from memory and has no path."""
    stamp: Stamp | None = field(default=None, repr=False)
    record: FileRecord | None = field(default=None, repr=False)
    """Set if this run hashed the file."""
    companions: tuple[str, ...] = field(default=(), repr=False)
    """The other files of the same shot."""
    sidecars: tuple[str, ...] = field(default=(), repr=False)
    content: bytes | None = field(default=None, repr=False)
    """A photo's file, kept from its hashing until its decoding."""
    people: People | None = field(default=None, repr=False)
    """Set if people were asked for."""

    @property
    def vector(self) -> Matrix:
        """The stored vector, so that a first and a second run give the same scores."""
        assert self.packed is not None, "only a readable photo has a vector"
        return unpack(self.packed)

    @property
    def pending(self) -> bool:
        """Whether the file must still be opened, to hash it or to encode it as a photo."""
        return not (self.error or self.packed or (self.kind == "video" and self.digest))


@contextmanager
def blaming(entry: Entry) -> Iterator[None]:
    """A fault of this one file becomes its entry's error."""
    try:
        yield
    except (OSError, UnreadableFile) as error:
        entry.error = getattr(error, "strerror", None) or str(error)
