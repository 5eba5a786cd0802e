"""ELAN's own files. A tier is a group, and its participant is a person."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, parse

from gerund.errors import GerundError
from gerund.model.actions import words_of
from gerund.model.annotations import Annotation
from gerund.readers.filenames import kind_by_name
from gerund.readers.locating import resolve_media
from gerund.readers.subjects import check_box, person_named
from gerund.readers.text import reading

MOST_BYTES = 200 * 2**20
_REMARKS = frozenset({"score", "note", "notes", "comment", "comments"})
_NO_GROUP = frozenset({"action", "default"})


def tier_label(tier: str, participant: str, video: Path) -> Annotation | None:
    """Whom and which group a tier such as "posture@2" is about. None for scores and notes."""
    tier, participant = tier.strip(), participant.strip()
    if tier.casefold().rpartition(" ")[2] == "score":
        return None
    if not participant and "@" in tier:
        participant = tier.rpartition("@")[2]
    group = tier.removesuffix(f"@{participant}")
    if group.casefold() in _REMARKS:
        return None
    group = "" if group.casefold() in _NO_GROUP else group
    return Annotation(video, group=group, person=person_named(participant))


@dataclass(frozen=True)
class Eaf:
    path: Path

    def labels(self) -> list[Annotation]:
        try:
            return [x for tier in self._root.iterfind("TIER") for x in self._tier_labels(tier)]
        except (KeyError, ValueError, TypeError, RecursionError) as error:
            raise self._damaged(f"a time or a reference is wrong ({error})") from error

    @cached_property
    def video(self) -> Path:
        links = [self._media.get(name, "") for name in ("RELATIVE_MEDIA_URL", "MEDIA_URL")]
        return resolve_media(links, self.path)

    @cached_property
    def _root(self) -> Element:
        try:
            with reading(self.path, MOST_BYTES):
                root = parse(self.path).getroot()
        except (ParseError, LookupError, ValueError) as error:
            raise self._damaged(str(error)) from error
        if root.tag != "ANNOTATION_DOCUMENT":
            raise self._damaged("it has no ANNOTATION_DOCUMENT")
        return root

    def _damaged(self, cause: str) -> GerundError:
        return GerundError(f"{self.path} is not a whole ELAN file: {cause}. Save it again in ELAN.")

    @cached_property
    def _media(self) -> dict[str, str]:
        """The first video. ELAN may list its sound track before it."""
        linked = [x.attrib for x in self._root.iterfind("HEADER/MEDIA_DESCRIPTOR")]
        return next(
            (
                media
                for media in linked
                if kind_by_name(media.get("MEDIA_URL", "")) == "video"
                or media.get("MIME_TYPE", "").startswith("video")
            ),
            {},
        )

    @cached_property
    def _notes(self) -> dict[str, str]:
        return {x.get("NAME", ""): x.text or "" for x in self._root.iterfind("HEADER/PROPERTY")}

    @cached_property
    def _spans(self) -> dict[str, tuple[float, float, str]]:
        """The start, end and text of each annotation that is aligned to time, by its id."""
        origin = int(self._media.get("TIME_ORIGIN", 0))  # where in the video ELAN's clock starts
        times = {
            slot.attrib["TIME_SLOT_ID"]: (float(value) + origin) / 1000 if value else None
            for slot in self._root.iterfind("TIME_ORDER/TIME_SLOT")
            for value in [slot.get("TIME_VALUE")]
        }
        spans = {}
        for aligned in self._root.iter("ALIGNABLE_ANNOTATION"):
            start, end = (times[aligned.attrib[f"TIME_SLOT_REF{n}"]] for n in (1, 2))
            if start is not None and end is not None:
                if not 0 <= start <= end < inf:
                    raise ValueError(f"{start:g} to {end:g} s")
                spans[aligned.attrib["ANNOTATION_ID"]] = (start, end, _text(aligned))
        return spans

    def _tier_labels(self, tier: Element) -> list[Annotation]:
        name = tier.get("TIER_ID", "")
        base = tier_label(name, tier.get("PARTICIPANT", ""), self.video)
        if base is None or tier.get("LINGUISTIC_TYPE_REF") == "score":
            return []
        base = self._as_exported(base)
        spans = sorted(span for span in self._tier_spans(tier) if span[2])
        spelled = {words_of(name): name for name in self._listed(base.group)}
        labels = [
            replace(base, action=spelled.get(words_of(text), text), start=start, end=end)
            for start, end, text in spans
        ]
        # Gerund 0.2.0 wrote one tier for the whole video, and no note of it.
        whole = "0 inf" if (self._root.get("AUTHOR"), name) == ("Gerund", "action") else ""
        if covered := self._notes.get(f"gerund:tier:{name}", whole):
            first, last = map(float, covered.split())
            labels += [
                replace(base, start=a, end=b if b < inf else None)
                for a, b in _gaps(spans, first, last)
            ]
        return sorted(labels, key=lambda label: label.start or 0)

    def _tier_spans(self, tier: Element) -> Iterator[tuple[float, float, str]]:
        for annotation in tier.iterfind("ANNOTATION/*"):
            if span := self._spans.get(annotation.attrib["ANNOTATION_ID"]):
                yield span
            # Under a blank annotation that only marks the time, the dependent one is the label.
            elif (span := self._spans.get(annotation.get("ANNOTATION_REF", ""))) and not span[2]:
                yield *span[:2], _text(annotation)

    def _listed(self, group: str) -> list[str]:
        return list(json.loads(self._notes.get(f"gerund:actions:{group or 'action'}") or "[]"))

    def _as_exported(self, base: Annotation) -> Annotation:
        """With what Gerund noted in the header: the tier's list, and where its person is."""
        base = replace(base, among=frozenset(map(words_of, self._listed(base.group))))
        if sighting := self._notes.get(f"gerund:person:{base.person}"):
            time, *box = map(float, sighting.split())
            base = replace(base, time=time, box=check_box(box, str(self.path)))
        return base


def _text(annotation: Element) -> str:
    return " ".join(annotation.findtext("ANNOTATION_VALUE", "").split())


def _gaps(
    spans: list[tuple[float, float, str]], first: float, last: float
) -> Iterator[tuple[float, float]]:
    """In a tier that Gerund wrote, blank time is none of these."""
    for start, end, _ in [*spans, (last, last, "")]:
        if round(min(start, last) - first, 3) > 0:
            yield first, min(start, last)
        first = max(first, end)
