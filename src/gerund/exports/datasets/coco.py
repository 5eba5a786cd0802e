"""COCO's JSON for detection, with an action as each box's category."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gerund.exports.datasets.images import Dataset, in_pixels
from gerund.exports.destinations import Destination
from gerund.exports.names import NONE_OF_THESE, legible
from gerund.model.result import Result


def write_coco(results: Sequence[Result], destination: Destination) -> list[Path]:
    dataset = Dataset(results, destination)
    with dataset.making([target := dataset.root / "annotations.json"]):
        dataset.write({target: json.dumps(_document(dataset))})
    return dataset.written


def _document(dataset: Dataset) -> dict[str, Any]:
    numbers = {name: number for number, name in enumerate(dataset.classes, 1)}
    images, boxes = [], list[dict[str, Any]]()
    for image, picture in enumerate(dataset.pictures, 1):
        width, height = picture.size or (0, 0)
        name = picture.path.name
        images.append({"id": image, "file_name": name, "width": width, "height": height})
        for each in picture.people:
            left, top, right, bottom = in_pixels(each.box, picture.size)
            for label in each.labels:
                box = {
                    "id": len(boxes) + 1,
                    "image_id": image,
                    "category_id": numbers[label.action or NONE_OF_THESE],
                    "bbox": [left, top, round(right - left, 2), round(bottom - top, 2)],
                    "area": round((right - left) * (bottom - top), 2),
                    "iscrowd": 0,
                    "segmentation": [],
                    "attributes": {"person": str(each.person)},
                }
                boxes.append(box if label.score is None else box | {"score": label.score})
    categories = [
        {"id": numbers[name], "name": legible(name), "supercategory": legible(group or "action")}
        for name, group in dataset.classes.items()
    ]
    about = {"info": {"description": "People and their actions, from Gerund"}, "licenses": []}
    return about | {"images": images, "annotations": boxes, "categories": categories}
