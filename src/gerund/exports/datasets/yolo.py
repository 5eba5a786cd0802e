"""YOLO's text file for each picture, with an action as each box's class."""

import json
from collections.abc import Sequence
from pathlib import Path

from gerund.exports.datasets.images import Dataset, Picture
from gerund.exports.destinations import Destination
from gerund.exports.names import NONE_OF_THESE, legible
from gerund.model.result import Result


def write_yolo(results: Sequence[Result], destination: Destination) -> list[Path]:
    dataset = Dataset(results, destination)
    numbers = {name: number for number, name in enumerate(dataset.classes)}
    # A JSON string is a YAML string too.
    names = [f"  {n}: {json.dumps(legible(x), ensure_ascii=False)}\n" for x, n in numbers.items()]
    about = {dataset.root / "data.yaml": "".join(["train: images\nval: images\nnames:\n", *names])}
    with dataset.making([*about, *map(_place, dataset.pictures)]):
        dataset.write(about | {_place(x): _lines(x, numbers) for x in dataset.pictures})
    return dataset.written


def _place(picture: Picture) -> Path:
    return picture.path.parent.with_name("labels") / f"{picture.path.stem}.txt"


def _lines(picture: Picture, numbers: dict[str, int]) -> str:
    lines = []
    for each in picture.people:
        left, top, right, bottom = each.box
        sides = ((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
        box = " ".join(f"{side:.6f}" for side in sides)
        lines += [f"{numbers[label.action or NONE_OF_THESE]} {box}\n" for label in each.labels]
    return "".join(lines)
