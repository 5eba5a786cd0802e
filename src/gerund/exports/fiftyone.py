"""A dataset in FiftyOne's own format, which points at the files where they are."""

import json
import random
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gerund.errors import GerundError, UnreadableFile
from gerund.exports.destinations import Destination, answers, legible, sources
from gerund.model.result import Result

Document = dict[str, Any]

_FORMAT = "1.0.0"  # later releases of FiftyOne migrate it when they load it


def write_fiftyone(results: Sequence[Result], destination: Destination) -> list[Path]:
    """One dataset; or, as a dataset holds one kind of media, one each in `photos` and `videos`."""
    photos = [result for result in results if result.segments is None]
    videos = [result for result in results if result.segments is not None]
    files = {}
    for name, media, members in (("photos", "image", photos), ("videos", "video", videos)):
        if members:
            folder = destination.path / name if photos and videos else destination.path
            # One at a time, as a sample's text is much smaller than its objects.
            samples = map(json.dumps, map(_sample, members, sources(members)))
            files[folder / "samples.json"] = f'{{"samples": [{", ".join(samples)}]}}'
            files[folder / "metadata.json"] = json.dumps(_dataset(members, media), indent=1)
    return destination.write(files)


def _sample(result: Result, path: Path) -> Document:
    top = [_label("Classification", each.name, each.score) for each in result.actions or ()]
    sample: Document = {
        "_id": _new_id(),
        "filepath": legible(str(path)),
        "tags": ["corrected"] if result.corrected else [],
        "_media_type": "image" if result.segments is None else "video",
        "_rand": 0.999 + random.random() / 1000,  # as FiftyOne draws it, to shuffle by
        "actions": {"_cls": "Classifications", "classifications": top},
    }
    if result.action is not None:
        sample["action"] = _label("Classification", result.action, result.answer_score)
    if result.segments is not None:
        rate = _frame_rate(path)
        detections = []
        for part in result.segments:
            if part.action is not None:
                # FiftyOne counts frames from 1, at the mean rate, and includes the last.
                first = round(part.start * rate) + 1
                support = [first, max(round(part.end * rate), first)]
                extra = {"support": support, "start": part.start, "end": part.end}
                detections.append(_label("TemporalDetection", part.action, part.score) | extra)
        sample["segments"] = {"_cls": "TemporalDetections", "detections": detections}
    return sample


def _frame_rate(path: Path) -> float:
    from gerund.media.containers import open_container, picture_stream  # loads FFmpeg

    try:
        with open_container(path) as container:
            stream = picture_stream(container)
            return float(stream.average_rate or stream.guessed_rate or 25)
    except UnreadableFile as error:
        raise GerundError(f"{path}: {error}. FiftyOne needs its frame rate.") from error


def _label(kind: str, name: str, score: float | None) -> Document:
    label = {"label": legible(name), "confidence": score}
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
    frame_fields = []
    if media == "video":
        span = [_field("support", "FrameSupport"), _field("start", "Float"), _field("end", "Float")]
        fields.append(_list_of("segments", "TemporalDetection", "detections", label + span))
        frame_fields = [
            *kept,
            _field("frame_number", "FrameNumber"),
            _field("_sample_id", "ObjectId"),
        ]
    return {
        "name": "gerund",
        "version": _FORMAT,
        "media_type": media,
        "default_classes": sorted({legible(name) for each in results for name in answers(each)}),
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
