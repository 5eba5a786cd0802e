"""Timelines as WebVTT subtitles and ELAN annotation files, one for each video."""

import html
import mimetypes
import os
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from gerund.errors import GerundError
from gerund.exports.destinations import Destination, legible, sources
from gerund.model.result import Result

Cue = tuple[int, int, str, float]
"""Start and end in milliseconds, the action and its score."""


def write_vtt(results: Sequence[Result], destination: Destination) -> list[Path]:
    return _write_each(results, destination, ".vtt", _vtt)


def write_elan(results: Sequence[Result], destination: Destination) -> list[Path]:
    return _write_each(results, destination, ".eaf", _eaf)


def _write_each(
    results: Sequence[Result],
    destination: Destination,
    suffix: str,
    render: Callable[[list[Cue], Path, Path], str],
) -> list[Path]:
    videos = [result for result in results if result.segments is not None]
    if not videos:
        raise GerundError(
            f"There is no video to export, and a {suffix} file holds a video's timeline. "
            "For photos, use --to csv or --to xmp."
        )
    if not any(map(_cues, videos)):
        raise GerundError(
            "No listed action was found in any video, so there is nothing to export. "
            "Check the action list with `gerund tag`."
        )
    if destination.path.suffix.lower() == suffix and not destination.path.is_dir():
        if len(videos) > 1:
            raise GerundError(
                f"{destination.path} can hold one video's timeline, and there are {len(videos)}. "
                "Give a folder as --out."
            )
        targets = [destination.path.parent.resolve() / destination.path.name]
    else:
        everything = zip(destination.mirror(results), results, strict=True)
        places = [place for place, result in everything if result.segments is not None]
        # Players look for clip.vtt beside clip.mp4; beside a clip.mov too, the names stay whole.
        stems = Counter(str(place.with_suffix("")).casefold() for place in places)
        targets = [
            place.with_suffix(suffix)
            if stems[str(place.with_suffix("")).casefold()] == 1
            else place.with_name(place.name + suffix)
            for place in places
        ]
    return destination.write(
        {
            target: render(_cues(video), file, target)
            for video, file, target in zip(videos, sources(videos), targets, strict=True)
        }
    )


def _cues(video: Result) -> list[Cue]:
    cues = [
        (round(1000 * part.start), round(1000 * part.end), legible(part.action), part.score)
        for part in video.segments or ()
        if part.action is not None
    ]
    return [cue for cue in cues if cue[1] > cue[0]]


def _vtt(cues: list[Cue], video: Path, target: Path) -> str:
    # A blank line would end a cue, and escaping ">" also disarms "-->".
    blocks = [
        f"{_clock(start)} --> {_clock(end)}\n{html.escape(' '.join(action.split()), quote=False)}\n"
        for start, end, action, _ in cues
    ]
    return "\n".join(["WEBVTT\n", *blocks])


def _clock(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest // 1000:02}.{rest % 1000:03}"


def _eaf(cues: list[Cue], video: Path, target: Path) -> str:
    """EAF 2.8: an `action` tier aligned to time, and a `score` tier that depends on it."""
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
    media = SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=video.as_uri())
    media.set("MIME_TYPE", mimetypes.guess_type(video.name)[0] or "video/*")
    if video.anchor == target.anchor:
        relative = Path(os.path.relpath(video, target.parent)).as_posix()
        media.set("RELATIVE_MEDIA_URL", quote(os.fsencode(f"./{relative}")))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(2 * len(cues))

    slots = SubElement(document, "TIME_ORDER")
    actions = SubElement(document, "TIER", TIER_ID="action", LINGUISTIC_TYPE_REF="action")
    scores = SubElement(
        document, "TIER", TIER_ID="score", LINGUISTIC_TYPE_REF="score", PARENT_REF="action"
    )
    for n, (start, end, action, score) in enumerate(cues, 1):
        first, last = f"ts{2 * n - 1}", f"ts{2 * n}"
        SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=first, TIME_VALUE=str(start))
        SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=last, TIME_VALUE=str(end))
        span = {"ANNOTATION_ID": f"a{n}", "TIME_SLOT_REF1": first, "TIME_SLOT_REF2": last}
        _annotate(actions, "ALIGNABLE_ANNOTATION", span, action)
        parent = {"ANNOTATION_ID": f"a{len(cues) + n}", "ANNOTATION_REF": f"a{n}"}
        _annotate(scores, "REF_ANNOTATION", parent, f"{score:.3f}")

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
    indent(document)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(document, "unicode")}\n'


def _annotate(tier: Element, kind: str, attributes: dict[str, str], value: str) -> None:
    annotation = SubElement(SubElement(tier, "ANNOTATION"), kind, attributes)
    SubElement(annotation, "ANNOTATION_VALUE").text = value
