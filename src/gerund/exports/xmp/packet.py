"""An XMP document, whose properties can be changed while all else in it stays."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from xml.dom import XML_NAMESPACE, XMLNS_NAMESPACE
from xml.dom.minidom import Attr, Element, parseString
from xml.parsers.expat import ExpatError

from gerund.exports.names import legible

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "gerund": "urn:gerund:xmp:1/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "rdf": RDF,
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "xmp": "http://ns.adobe.com/xap/1.0/",
}
MALFORMED = (ValueError, LookupError, ExpatError, RecursionError)
"""What reading a damaged packet raises."""

_EMPTY = (
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n<rdf:RDF xmlns:rdf="{RDF}">\n</rdf:RDF>\n</x:xmpmeta>'
).encode()
_SYNTAX = (RDF, XMLNS_NAMESPACE, XML_NAMESPACE, None)
_ARRAYS = {"digiKam:TagsList": "rdf:Seq", "dc:creator": "rdf:Seq"}
_TRANSLATED = ("dc:title", "dc:description", "dc:rights", "exif:UserComment")

Property = Element | Attr
Value = str | Sequence["Value"] | Mapping[str, "Value"]
"""Text, an array or a structure."""


def key(name: str) -> str:
    """`dc:subject` with its prefix spelled out, as documents choose their own prefixes."""
    prefix, _, local = name.partition(":")
    return NAMESPACES[prefix] + local if prefix in NAMESPACES and ":" not in local else name


class Packet:
    def __init__(self, data: bytes = b"") -> None:
        if b"<!DOCTYPE" in data.replace(b"\0", b""):
            raise ValueError("it has a DOCTYPE, which XMP does not allow")
        self._document = parseString(data or _EMPTY)
        if not (roots := self._document.getElementsByTagNameNS(RDF, "RDF")):
            raise ValueError("it is not an XMP file")
        self._descriptions = [x for x in _children(roots[0]) if _key(x) == RDF + "Description"]
        if not self._descriptions:
            self._descriptions = [roots[0].appendChild(self._element("rdf:Description"))]
            self._descriptions[0].setAttributeNS(RDF, "rdf:about", "")
        if self._descriptions[0].prefix != "rdf" or roots[0].prefix != "rdf":
            _declare(self._descriptions[0], "rdf", RDF)
        self.properties: dict[str, Property] = {
            _key(one): one for each in self._descriptions for one in _members(each)
        }
        """By `key`."""

    def get(self, name: str) -> Property | None:
        return self.properties.get(key(name))

    def values(self, name: str) -> list[str]:
        """An array's texts. Some programs write a lone one as plain text or as an attribute."""
        found = self.get(name)
        return [] if found is None else [text for _, text in leaves(found)]

    def remove(self, name: str) -> None:
        found = self.properties.pop(key(name), None)
        if isinstance(found, Attr):
            assert found.ownerElement is not None
            found.ownerElement.removeAttributeNode(found)
        elif found is not None:
            detach(found)

    def set(self, name: str, value: Value) -> None:
        """An empty value removes the property."""
        self.remove(name)
        if value:
            self._append(self.build(name, value))

    def adopt(self, foreign: Property) -> None:
        """Set a property to what it is in another packet."""
        self.remove(_key(foreign))
        if isinstance(foreign, Attr):
            element = self._document.createElementNS(foreign.namespaceURI, foreign.name)
            element.appendChild(self._document.createTextNode(foreign.value))
        else:
            element = self._document.importNode(foreign, True)
        self._append(self_contained(element))

    def build(self, name: str, value: Value) -> Element:
        return self_contained(self._built(name, value))

    def to_bytes(self) -> bytes:
        return ("\n".join(node.toxml() for node in self._document.childNodes) + "\n").encode()

    def _built(self, name: str, value: Value) -> Element:
        element = self._element(name)
        if name in _TRANSLATED:
            item = self._built("rdf:li", value)
            item.setAttributeNS(XML_NAMESPACE, "xml:lang", "x-default")
            element.appendChild(self._element("rdf:Alt")).appendChild(item)
        elif isinstance(value, str):
            element.appendChild(self._document.createTextNode(legible(value)))
        elif isinstance(value, Mapping):
            element.setAttributeNS(RDF, "rdf:parseType", "Resource")
            for field, inner in value.items():
                element.appendChild(self._built(field, inner))
        else:
            array = element.appendChild(self._element(_ARRAYS.get(name, "rdf:Bag")))
            for inner in value:
                array.appendChild(self._built("rdf:li", inner))
        return element

    def _element(self, name: str) -> Element:
        return self._document.createElementNS(NAMESPACES[name.partition(":")[0]], name)

    def _append(self, element: Element) -> None:
        self._descriptions[0].appendChild(element)
        self._descriptions[0].appendChild(self._document.createTextNode("\n"))
        self.properties[_key(element)] = element


def leaves(node: Property) -> Iterator[tuple[str, str]]:
    """Each text within a property, under its field's name, however the XML spells it."""
    if isinstance(node, Attr):
        text = node.value
    else:
        for member in _members(node):
            yield from leaves(member)
        texts = (x for x in node.childNodes if x.nodeType in (x.TEXT_NODE, x.CDATA_SECTION_NODE))
        text = "".join(x.nodeValue or "" for x in texts)
    if text.strip():
        yield node.localName or "", text.strip()


def fingerprint(node: Property | None) -> str:
    """The same after another program has rewritten the file. Empty where there is no value."""
    texts = [] if node is None else sorted(text for _, text in leaves(node))
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16] if texts else ""


def detach(element: Element) -> None:
    parent, after = element.parentNode, element.nextSibling
    assert parent is not None
    if after and after.nodeValue == "\n":
        parent.removeChild(after)  # type: ignore[type-var]
    parent.removeChild(element)


def self_contained(element: Element) -> Element:
    """Declare the prefixes that an element uses, so that it may stand anywhere."""
    for inner in (element, *element.getElementsByTagName("*")):
        for node in (inner, *inner.attributes.values()):
            usual = node.prefix == "rdf" or node.namespaceURI in (XMLNS_NAMESPACE, XML_NAMESPACE)
            if node.namespaceURI and not usual:
                _declare(element, node.prefix, node.namespaceURI)
    return element


def _declare(element: Element, prefix: str | None, namespace: str) -> None:
    if not element.hasAttribute(name := f"xmlns:{prefix}" if prefix else "xmlns"):
        element.setAttributeNS(XMLNS_NAMESPACE, name, namespace)


def _key(node: Property) -> str:
    return f"{node.namespaceURI}{node.localName}"


def _children(parent: Element) -> list[Element]:
    return [child for child in parent.childNodes if isinstance(child, Element)]


def _members(element: Element) -> Iterable[Property]:
    attributes = (x for x in element.attributes.values() if x.namespaceURI not in _SYNTAX)
    return [*attributes, *_children(element)]
