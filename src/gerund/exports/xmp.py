"""Actions as keywords in XMP sidecars, merged with what those already hold."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from xml.dom.minidom import Document, Element, parseString
from xml.parsers.expat import ExpatError

from gerund.errors import GerundError
from gerund.exports.destinations import LONGEST_NAME, Destination, answers, legible, sources
from gerund.model.result import Result

MAX_BYTES = 16 * 2**20

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "gerund": "urn:gerund:xmp:1/",
}
_EMPTY = (
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n<rdf:RDF xmlns:rdf="{_RDF}">\n</rdf:RDF>\n</x:xmpmeta>'
).encode()
_BRANCH = "Gerund"


def write_sidecars(results: Sequence[Result], destination: Destination) -> list[Path]:
    """`photo.jpg.xmp`, as digiKam and darktable name them."""
    return _write(results, destination, _whole_name)


def write_lightroom_sidecars(results: Sequence[Result], destination: Destination) -> list[Path]:
    """`photo.xmp`, as Adobe's programs name them."""
    return _write(results, destination, _short_name)


def _whole_name(media: Path) -> Path:
    name = f"{media.name}.xmp"
    return media.with_name(name) if len(os.fsencode(name)) <= LONGEST_NAME else _short_name(media)


def _short_name(media: Path) -> Path:
    return media.with_suffix(".xmp")


def _write(
    results: Sequence[Result], destination: Destination, new_name: Callable[[Path], Path]
) -> list[Path]:
    keywords: dict[Path, list[str]] = defaultdict(list)
    bases: dict[Path, Path] = {}
    for result, file, place in zip(
        results, sources(results), destination.mirror(results), strict=True
    ):
        # The sidecars to merge into: those at the destination, else those beside the original.
        existing = _sidecars(place) or (_sidecars(file) if file != place else [])
        bases |= {place.with_name(sidecar.name): sidecar for sidecar in existing}
        targets = [place.with_name(sidecar.name) for sidecar in existing]
        if answers(result) and (not existing or new_name is _short_name):
            wanted = new_name(place)
            targets += [] if wanted.with_suffix(".XMP") in targets else [wanted]
        for target in targets:
            keywords[target] += map(legible, answers(result))
    if not keywords:
        raise GerundError(
            "No file shows a listed action, so there is no keyword to export. "
            "Check the action list with `gerund tag`."
        )
    merge = cache(_merged)  # new sidecars with the same keywords are the same
    merged = {target: merge(bases.get(target), tuple(words)) for target, words in keywords.items()}
    # A merge keeps all that the user put there, so it needs no permission to overwrite.
    return Destination(destination.path, overwrite=True).write(merged)


def _sidecars(media: Path) -> list[Path]:
    """The existing sidecars of a file, under either naming."""
    stems = dict.fromkeys([str(media), os.path.splitext(media)[0]])
    found = [next(filter(os.path.isfile, [f"{x}.xmp", f"{x}.XMP"]), None) for x in stems]
    return [Path(path) for path in found if path]


def _merged(base: Path | None, keywords: Sequence[str]) -> str:
    try:
        if base and base.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB")
        return with_keywords((base and base.read_bytes()) or _EMPTY, keywords)
    except (OSError, ValueError, LookupError, ExpatError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise GerundError(
            f"Cannot merge keywords into {base}: {cause}. "
            "Repair it or move it away. Nothing was written."
        ) from error


def with_keywords(sidecar: bytes, keywords: Sequence[str]) -> str:
    """A sidecar in which `keywords` take the place of those that Gerund added before."""
    if b"<!DOCTYPE" in sidecar.replace(b"\0", b""):
        raise ValueError("it has a DOCTYPE, which XMP does not allow")
    document = parseString(sidecar)
    if not document.getElementsByTagNameNS(_RDF, "RDF"):
        raise ValueError("it is not an XMP file")

    subjects = _List(document, "dc", "subject", "Bag")
    # Remembering what was added tells it apart from a keyword that the user also gave.
    added = _List(document, "gerund", "Added", "Bag")
    earlier = set(added.values())
    subjects.remove(earlier.__contains__)
    added.remove(earlier.__contains__)
    added.extend(subjects.extend(keywords))

    for tree, separator, lookalike in (
        (_List(document, "lr", "hierarchicalSubject", "Bag"), "|", "¦"),
        (_List(document, "digiKam", "TagsList", "Seq"), "/", "∕"),
    ):
        branch = _BRANCH + separator
        tree.remove(lambda value, branch=branch: value.startswith(branch))  # type: ignore[misc]
        # Programs that find a tree ignore the flat list, so a new tree starts with its keywords.
        flat = [] if tree.values() else [v for v in subjects.values() if v not in added.values()]
        leaves = [branch + word.replace(separator, lookalike) for word in keywords]
        tree.extend([word.replace(separator, lookalike) for word in flat] + leaves)
    return "\n".join(node.toxml() for node in document.childNodes) + "\n"


class _List:
    """An XMP property that holds an array of text. It is made if the document has none."""

    def __init__(self, document: Document, prefix: str, name: str, container: str) -> None:
        self._document = document
        namespace = _NAMESPACES[prefix]
        self._rdf = document.getElementsByTagNameNS(_RDF, "RDF")[0]
        descriptions = _children(self._rdf, _RDF, "Description") or [self._new_description()]
        found = [one for each in descriptions for one in _children(each, namespace, name)]
        if found:
            holder = found[0]
        else:
            holder = document.createElementNS(namespace, f"{prefix}:{name}")
            holder.setAttribute(f"xmlns:{prefix}", namespace)
            descriptions[0].appendChild(holder)
            descriptions[0].appendChild(document.createTextNode("\n"))
        arrays = _children(holder, _RDF, "Bag") + _children(holder, _RDF, "Seq")
        self._array = arrays[0] if arrays else self._rdf_element(container)
        if not arrays:
            # Some programs write a lone keyword as text or as an attribute.
            lone = [_text(holder), *(each.getAttributeNS(namespace, name) for each in descriptions)]
            for each in descriptions:
                if each.hasAttributeNS(namespace, name):
                    each.removeAttributeNS(namespace, name)
            for child in list(holder.childNodes):
                holder.removeChild(child)
            holder.appendChild(self._array)
            self.extend([value.strip() for value in lone if value.strip()])

    def values(self) -> list[str]:
        return [_text(item) for item in _children(self._array, _RDF, "li")]

    def remove(self, unwanted: Callable[[str], bool]) -> None:
        for item in _children(self._array, _RDF, "li"):
            if unwanted(_text(item)):
                self._array.removeChild(item)

    def extend(self, values: Sequence[str]) -> list[str]:
        """Add the values that are not there, and return those."""
        there = set(self.values())
        new = [value for value in dict.fromkeys(values) if value not in there]
        for value in new:
            item = self._array.appendChild(self._rdf_element("li"))
            item.appendChild(self._document.createTextNode(value))
        return new

    def _new_description(self) -> Element:
        description = self._rdf.appendChild(self._rdf_element("Description"))
        description.setAttribute(f"{self._rdf.prefix or 'rdf'}:about", "")
        return description

    def _rdf_element(self, name: str) -> Element:
        prefix = self._rdf.prefix
        return self._document.createElementNS(_RDF, f"{prefix}:{name}" if prefix else name)


def _children(parent: Element, namespace: str, name: str) -> list[Element]:
    return [
        child
        for child in parent.childNodes
        if isinstance(child, Element) and (child.namespaceURI, child.localName) == (namespace, name)
    ]


def _text(element: Element) -> str:
    texts = (element.TEXT_NODE, element.CDATA_SECTION_NODE)
    return "".join(child.nodeValue or "" for child in element.childNodes if child.nodeType in texts)
