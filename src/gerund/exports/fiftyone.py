"""A dataset in FiftyOne's own format, which points at the files where they are."""

import json
import math
import random
import secrets
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from gerund.errors import UnreadableFile
from gerund.exports.crowd import Crowd
from gerund.exports.destinations import Destination, sources
from gerund.exports.names import NONE_OF_THESE, legible
from gerund.exports.tiers import own_tiers, tiers, vocabulary
from gerund.exports.videos import film_of
from gerund.model.people import PersonId
from gerund.model.result import Result

Document = dict[str, Any]

_FORMAT = "1.0.0"  # later releases of FiftyOne migrate it when they load it


def write_fiftyone(results: Sequence[Result], destination: Destination) -> list[Path]:
    """One dataset; or, as a dataset holds one kind of media, one each in `photos` and `videos`."""
    photos = [result for result in results if result.segments is None]
    videos = [result for result in results if result.segments is not None]
    files = {}
    for name, media, members in (("photos", "image", photos), ("videos", "video", videos)):
        if not members:
            continue
        folder = destination.path / name if photos and videos else destination.path
        samples, frames = list[str](), list[str]()  # as text, which is smaller than its objects
        for result, path in zip(members, sources(members), strict=True):
            try:
                rate = None if media == "image" else film_of(path).rate
            except UnreadableFile as error:
                destination.leave_out(result, error)
                continue
            samples.append(json.dumps(sample := _sample(result, path, rate)))
            frames += map(json.dumps, _frames(result, sample["_id"], rate) if rate else ())
        files[folder / "samples.json"] = f'{{"samples": [{", ".join(samples)}]}}'
        files[folder / "metadata.json"] = json.dumps(_dataset(members, media), indent=1)
        if media == "video":
            files[folder / "frames.json"] = f'{{"frames": [{", ".join(frames)}]}}'
    return destination.write(files)


def _sample(result: Result, path: Path, rate: float | None) -> Document:
    top = [_label("Classification", each.name, each.score) for each in result.actions or ()]
    sample: Document = {
        "_id": _new_id(),
        "filepath": legible(str(path)),
        "tags": ["corrected"] if any(tier.answer.corrected for tier in tiers(result)) else [],
        "_media_type": "image" if rate is None else "video",
        "_rand": 0.999 + random.random() / 1000,  # as FiftyOne draws it, to shuffle by
        "actions": {"_cls": "Classifications", "classifications": top},
    }
    if result.action is not None:
        sample["action"] = _label("Classification", result.action, result.answer_score)
    if result.groups:
        answers = [
            _label("Classification", tier.answer.action, tier.answer.answer_score, tier.group)
            for tier in own_tiers(result)
            if tier.answer.action is not None
        ]
        sample["groups"] = {"_cls": "Classifications", "classifications": answers}
    if rate is not None:
        sample["segments"] = {"_cls": "TemporalDetections", "detections": [*_spans(result, rate)]}
    elif result.people is not None:
        sample["people"] = _people(Crowd(result))
    return sample


def _spans(video: Result, rate: float) -> Iterator[Document]:
    for tier in tiers(video):
        for part in tier.spans:
            # FiftyOne counts frames from 1, at the mean rate, and includes the last.
            first = round(part.start * rate) + 1
            support = [first, max(round(part.end * rate), first)]
            label = _label("TemporalDetection", part.action, part.score, tier.group, tier.person)
            yield label | {"support": support, "start": part.start, "end": part.end}


def _frames(video: Result, sample: Document, rate: float) -> Iterable[Document]:
    crowd = Crowd(video)
    for frame in range(math.ceil(rate * max((each.end for each in crowd.moving), default=0))):
        if (people := _people(crowd, frame / rate))["detections"]:
            place = {"_id": _new_id(), "_sample_id": sample, "frame_number": frame + 1}
            yield place | {"people": people}


def _people(crowd: Crowd, time: float | None = None) -> Document:
    detections = []
    for each in crowd.at(time):
        left, top, right, bottom = each.box
        place: Document = {"bounding_box": [left, top, right - left, bottom - top]}
        place |= {"index": each.person} if isinstance(each.person, int) else {}
        for said in each.labels:
            label = _label("Detection", said.action, said.score, said.group, each.person)
            detections.append(label | place)
    return {"_cls": "Detections", "detections": detections}


def _label(
    kind: str,
    name: str | None,
    score: float | None,
    group: str = "",
    person: PersonId | None = None,
) -> Document:
    label: Document = {"label": legible(name or NONE_OF_THESE), "confidence": score}
    label |= {"group": legible(group)} if group else {}
    label |= {} if person is None else {"person": legible(str(person))}
    return {"_id": _new_id(), "_cls": kind, "tags": [], **label}


def _new_id() -> Document:
    return {"$oid": secrets.token_hex(12)}


def _dataset(results: Sequence[Result], media: str) -> Document:
    """The schema. FiftyOne shows and filters only the fields that are declared here."""
    identity = _field("id", "ObjectId") | {"db_field": "_id"}
    tags = _field("tags", "List") | {"subfield": "fiftyone.core.fields.StringField"}
    label = [identity, tags, _field("label", "String"), _field("confidence", "Float")]
    kept = [_field("created_at", "DateTime"), _field("last_modified_at", "DateTime")]
    kept += [identity, _field("_dataset_id", "ObjectId")]
    fields = [
        *kept,
        tags,
        _field("filepath", "String"),
        _field("_media_type", "String"),
        _field("_rand", "Float"),
        _embedded("metadata", f"metadata.{media.title()}Metadata", []),
        _embedded("action", "labels.Classification", label),
        _list_of("actions", "Classification", "classifications", label),
    ]
    grouped, peopled = any(x.groups for x in results), any(x.people is not None for x in results)
    whose = label + [_field("group", "String")] * grouped + [_field("person", "String")] * peopled
    box = _field("bounding_box", "List") | {"subfield": "fiftyone.core.fields.FloatField"}
    people = [_list_of("people", "Detection", "detections", [*whose, box, _field("index", "Int")])]
    fields += [_list_of("groups", "Classification", "classifications", whose)] * grouped
    fields += people * (peopled and media == "image")
    frame_fields = []
    if media == "video":
        span = [_field("support", "FrameSupport"), _field("start", "Float"), _field("end", "Float")]
        fields.append(_list_of("segments", "TemporalDetection", "detections", whose + span))
        frame_fields = [
            *kept,
            _field("frame_number", "FrameNumber"),
            _field("_sample_id", "ObjectId"),
            *(people * peopled),
        ]
    return {
        "name": "gerund",
        "version": _FORMAT,
        "media_type": media,
        "default_classes": list(map(legible, vocabulary((), results))),
        "sample_fields": fields,
        "frame_fields": frame_fields,
    }


def _field(name: str, kind: str) -> Document:
    return {"name": name, "ftype": f"fiftyone.core.fields.{kind}Field", "db_field": name}


def _embedded(name: str, document: str, fields: list[Document]) -> Document:
    inside = {"embedded_doc_type": f"fiftyone.core.{document}", "fields": fields}
    return _field(name, "EmbeddedDocument") | inside


def _list_of(name: str, label: str, key: str, fields: list[Document]) -> Document:
    items = _embedded(key, f"labels.{label}", fields) | _field(key, "List")
    items["subfield"] = "fiftyone.core.fields.EmbeddedDocumentField"
    return _embedded(name, f"labels.{label}s", [items])
