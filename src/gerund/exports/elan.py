"""Timelines as ELAN annotation files, with a tier for each person and group."""

import itertools
import json
import logging
import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from gerund.exports.crowd import Crowd
from gerund.exports.destinations import Destination, write_if_changed
from gerund.exports.names import FreshNames, xml_text
from gerund.exports.tiers import Tier, milliseconds, tiers
from gerund.exports.videos import write_each
from gerund.model.actions import Action, by_group
from gerund.model.people import overlaps
from gerund.model.result import Result, Sighting

_TYPES = {".mp4": "mp4", ".m4v": "mp4", ".mov": "quicktime", ".mpg": "mpeg", ".mpeg": "mpeg"}
"""The video types that ELAN has names for."""
_ANCHORS_TRIED = 16
_SEAL = re.compile(rb'(?<=NAME="gerund:seal">)\w+')

log = logging.getLogger("gerund")


def write_elan(results: Sequence[Result], destination: Destination) -> list[Path]:
    render = partial(_eaf, destination.actions)
    # A coder can start from blank tiers.
    return write_each(results, destination, ".eaf", render, _keep_edits, may_be_blank=True)


def _keep_edits(target: Path) -> None:
    """Hours of coding may be in a file that no longer matches its seal."""
    content = target.read_bytes()
    if _sealed(content) == content and _SEAL.search(content):
        return
    names = (target.with_name(f"{target.name}.edited-{number}") for number in itertools.count(1))
    write_if_changed(kept := next(x for x in names if not os.path.lexists(x)), content, target)
    log.warning("%s may hold edits, so it is kept as %s.", target, kept.name)


def _sealed(content: bytes) -> bytes:
    """With the hash of the rest of the file in its seal."""
    return _SEAL.sub(sha256(_SEAL.sub(b"", content)).hexdigest().encode(), content)


def _eaf(listed: Sequence[Action], video: Result, file: Path, target: Path) -> bytes:
    """EAF 2.8. Each tier of actions is aligned to time, and a tier of scores depends on it."""
    document = Element(
        "ANNOTATION_DOCUMENT",
        {
            "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
            "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv2.8.xsd",
        },
        AUTHOR="Gerund",
        DATE=datetime.now(UTC).isoformat(timespec="seconds"),
        FORMAT="2.8",
        VERSION="2.8",
    )
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    SubElement(header, "MEDIA_DESCRIPTOR", _media(file, target))
    slots, count = SubElement(document, "TIME_ORDER"), 0
    names, score_names = [_tier_name(tier) for tier in tiers(video)], FreshNames()
    for name in names:  # a group may be called "score"
        score_names.take(name)
    for tier, name in zip(tiers(video), names, strict=True):
        who = {} if tier.person is None else {"PARTICIPANT": str(tier.person)}
        actions = SubElement(document, "TIER", who, TIER_ID=name, LINGUISTIC_TYPE_REF="action")
        scores = SubElement(document, "TIER", who, LINGUISTIC_TYPE_REF="score", PARENT_REF=name)
        scores.set("TIER_ID", score_names.take("score" if name == "action" else f"{name} score"))
        for part in tier.spans:
            first, last = count + 1, (count := count + 2)
            for n, time in ((first, part.start), (last, part.end)):
                at = str(milliseconds(time))
                SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=f"ts{n}", TIME_VALUE=at)
            span = {"TIME_SLOT_REF1": f"ts{first}", "TIME_SLOT_REF2": f"ts{last}"}
            _annotate(actions, "ALIGNABLE_ANNOTATION", first, span, part.action)
            parent = {"ANNOTATION_REF": f"a{first}"}
            _annotate(scores, "REF_ANNOTATION", last, parent, f"{part.score:.3f}")
        # What the tier covers, so that a blank can be read back as none of these.
        if covered := tier.answer.segments:
            _note(header, f"gerund:tier:{name}", f"{covered[0].start:.3f} {covered[-1].end:.3f}")
    slots[:] = sorted(slots, key=lambda slot: int(slot.attrib["TIME_VALUE"]))
    crowd = Crowd(video)
    for person in video.people or ():
        if person.track:
            seen = _clearest(person, crowd)
            numbers = " ".join(f"{x:.4f}" for x in (seen.time, *seen.box))
            _note(header, f"gerund:person:{person.person}", numbers)
    for group, members in by_group(listed).items():  # the actions that a blank rules out
        _note(header, f"gerund:actions:{group or 'action'}", json.dumps([x.name for x in members]))
    _note(header, "gerund:seal", "0")
    _note(header, "lastUsedAnnotationId", str(count))

    association = "Symbolic_Association"
    SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="action", TIME_ALIGNABLE="true")
    SubElement(
        document,
        "LINGUISTIC_TYPE",
        LINGUISTIC_TYPE_ID="score",
        TIME_ALIGNABLE="false",
        CONSTRAINTS=association,
    )
    SubElement(document, "CONSTRAINT", STEREOTYPE=association, DESCRIPTION="One for each parent")
    return _sealed(xml_text(document).encode())


def _tier_name(tier: Tier) -> str:
    return (tier.group or "action") + ("" if tier.person is None else f"@{tier.person}")


def _media(video: Path, target: Path) -> dict[str, str]:
    """ELAN takes what follows "file:" as a path, and does not decode it."""
    path = video.as_posix()
    media = {
        "MEDIA_URL": f"file:{path}" if path.startswith("//") else f"file:///{path.lstrip('/')}",
        "MIME_TYPE": f"video/{_TYPES.get(video.suffix.lower(), '*')}",
    }
    if video.anchor == target.anchor:
        relative = Path(os.path.relpath(video, target.parent)).as_posix()
        media["RELATIVE_MEDIA_URL"] = relative if relative.startswith("../") else f"./{relative}"
    return media


def _clearest(person: Result, crowd: Crowd) -> Sighting:
    """Where a person overlaps the others least. It finds them again if their number changes."""

    def crowding(seen: Sighting) -> float:
        others = [x.box for x in crowd.at(seen.time) if x.person != person.person]
        return float(overlaps(np.array([seen.box]), np.reshape(others, (-1, 4))).sum())

    track = person.track or ()
    middle = track[len(track) // 2].time  # the ends of a track are its least certain part
    some = track[:: max(len(track) // _ANCHORS_TRIED, 1)]
    return min(some, key=lambda seen: (crowding(seen), abs(seen.time - middle)))


def _note(header: Element, name: str, text: str) -> None:
    SubElement(header, "PROPERTY", NAME=name).text = text


def _annotate(tier: Element, kind: str, n: int, links: dict[str, str], value: str | None) -> None:
    annotation = SubElement(SubElement(tier, "ANNOTATION"), kind, links, ANNOTATION_ID=f"a{n}")
    SubElement(annotation, "ANNOTATION_VALUE").text = value
