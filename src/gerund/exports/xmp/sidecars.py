"""Which sidecars belong to a file, and writing its answers to them."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from gerund.errors import GerundError, UnreadableFile
from gerund.exports.destinations import Destination, companions, sources, write_if_changed
from gerund.exports.names import LONGEST_NAME, NONE_OF_THESE
from gerund.exports.tiers import answers, own_tiers, tiers
from gerund.exports.xmp.embedded import read_embedded
from gerund.exports.xmp.merging import Additions, Keyword, merged
from gerund.exports.xmp.packet import MALFORMED, Packet
from gerund.exports.xmp.regions import regions_of
from gerund.model.result import Result
from gerund.readers.filenames import RAW_SUFFIXES, foreign_library, kind_by_name

MAX_BYTES = 16 * 2**20
_BESIDE_A_RAW = frozenset({".jpg", ".jpeg", ".heic", ".heif", ".hif"})

logger = logging.getLogger("gerund")

Namesakes = Callable[[Path], dict[str, list[str]]]


@dataclass(slots=True)
class _Sidecar:
    media: Path
    """The file whose own metadata it stands in for."""
    base: Path | None
    """The sidecar to merge into."""
    additions: Additions = field(default_factory=Additions)


def write_sidecars(results: Sequence[Result], destination: Destination) -> list[Path]:
    """`photo.jpg.xmp`, as digiKam and darktable name them."""
    return _write(results, destination, short=False)


def write_lightroom_sidecars(results: Sequence[Result], destination: Destination) -> list[Path]:
    """`photo.xmp`, as Adobe's programs name them."""
    return _write(results, destination, short=True)


def _write(results: Sequence[Result], destination: Destination, short: bool) -> list[Path]:
    sidecars: dict[Path, _Sidecar] = {}
    namesakes, library_of = cache(_namesakes), cache(foreign_library)
    here, libraries = destination.path.resolve(), Counter[Path]()
    files = sources(results)
    others = companions(set(files))
    for result, file, place in zip(results, files, destination.mirror(results), strict=True):
        if (library := library_of(file.parent)) and library.is_relative_to(here):
            libraries[library] += 1
            destination.left_out.append(Result(path=result.path))
            continue
        try:
            own = _additions(result, file, destination)
        except UnreadableFile as error:
            destination.leave_out(result, error)
            continue
        for each in (file, *others.get(file, ())):
            regions = [] if kind_by_name(each.name) == "video" else own.regions
            make = bool(own.keywords or regions)
            found = _sidecars(each, place.with_name(each.name), make, short, namesakes)
            for target, sidecar in found.items():
                additions = sidecars.setdefault(target, sidecar).additions
                additions.keywords += own.keywords
                if regions and not additions.regions:  # a raw file and its JPEG show the same
                    additions.size, additions.regions = own.size, regions
    notes = [
        f"{library} is another program's library, so {count:,} of the files get no sidecar."
        for library, count in libraries.items()
    ]
    if not sidecars:
        notes += [f"{x.path}: {x.error}." for x in destination.left_out[:1] if x.error]
        unsure = "No file probably shows a listed action. Check the list with `gerund tag`."
        raise GerundError(f"There is no keyword to export. {' '.join(notes) or unsure}")
    for note in notes:
        logger.warning("%s", note)
    # A merge keeps all that the user put there, so it needs no permission to overwrite.
    replace(destination, overwrite=True).claim(sidecars)
    contents: dict[Path, bytes] = {}
    for target, sidecar in sidecars.items():
        destination.progress("Merging sidecars", len(contents) + 1, len(sidecars))
        own_metadata = read_embedded(sidecar.media)
        with _reading(sidecar.base) as old:
            contents[target] = merged(old, own_metadata, sidecar.additions)
    return destination.make(contents, lambda x: write_if_changed(x, contents[x], sidecars[x].base))


def _additions(result: Result, file: Path, destination: Destination) -> Additions:
    keywords: list[Keyword] = []
    for tier in tiers(result):
        for name in answers([tier], destination.least_score):
            own = tier.answer.lineage if name == tier.answer.action else None
            above = own or destination.lineages.get(name, ())
            keywords.append((*filter(None, [tier.group]), *above, name))
    boxes = [
        (", ".join(answers(own_tiers(person), destination.least_score)) or NONE_OF_THESE, box)
        for person in result.people or ()
        if (box := person.box)
    ]
    return Additions(keywords, *regions_of(file, boxes)) if boxes else Additions(keywords)


def _sidecars(
    file: Path, place: Path, make: bool, short: bool, namesakes: Namesakes
) -> dict[Path, _Sidecar]:
    """A file's existing sidecars under either naming, and with `make` any that it lacks."""
    # Those to merge into are at the destination, or else beside the original.
    whole, shared = (
        _existing(place.with_name(stem)) or _existing(file.with_name(stem))
        for stem in (file.name, file.stem)
    )
    owner = _owner(file, shared, namesakes)
    shared = shared if owner else None
    fits = len(os.fsencode(f"{file.name}.xmp")) <= LONGEST_NAME
    found = {}
    if owner and (shared or (make and (short or not fits))):
        found[shared.name if shared else f"{file.stem}.xmp"] = _Sidecar(owner, shared)
    if whole or (make and fits and not found):
        found[whole.name if whole else f"{file.name}.xmp"] = _Sidecar(file, whole)
    # A sidecar that is a link stays one, and the file that it points at gets the keywords.
    targets = map(place.with_name, found)
    return {x.resolve() if x.is_symlink() else x: found[x.name] for x in targets}


def _existing(stem: Path) -> Path | None:
    return next((Path(x) for x in (f"{stem}.xmp", f"{stem}.XMP") if os.path.lexists(x)), None)


def _owner(file: Path, shared: Path | None, namesakes: Namesakes) -> Path | None:
    """The file that `photo.xmp` is for, if that is this one or the raw file of the same shot."""
    names = sorted({file.name, *namesakes(file.parent).get(file.stem, ())}, key=_rank)
    if shared:
        with _reading(shared) as data:
            stated = [f".{x.lower()}" for x in Packet(data).values("photoshop:SidecarForExtension")]
        if stated and not (names := [name for name in names if _suffix(name) in stated]):
            return None
    one_shot = {_rank(names[0])[0], _rank(file.name)[0]} == {0, 1}
    return file.with_name(names[0]) if names[0] == file.name or one_shot else None


def _rank(name: str) -> tuple[int, str]:
    suffix = _suffix(name)
    kinds = [suffix in RAW_SUFFIXES, suffix in _BESIDE_A_RAW, kind_by_name(name) != "video", True]
    return kinds.index(True), name


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def _namesakes(folder: Path) -> dict[str, list[str]]:
    """A folder's photos and videos, by their names without the ending."""
    by_stem = defaultdict(list)
    with suppress(OSError):
        for name in filter(kind_by_name, os.listdir(folder)):
            by_stem[os.path.splitext(name)[0]].append(name)
    return by_stem


@contextmanager
def _reading(sidecar: Path | None) -> Iterator[bytes]:
    try:
        if sidecar and not sidecar.is_file():
            raise ValueError("it is not a file, or a link to one")
        if sidecar and sidecar.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB")
        yield sidecar.read_bytes() if sidecar else b""
    except (OSError, *MALFORMED) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise GerundError(
            f"Cannot merge keywords into {sidecar}: {cause}. "
            "Repair it or move it away. Nothing was written."
        ) from error
