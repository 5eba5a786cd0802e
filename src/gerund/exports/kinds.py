"""The kinds of export, by the names that `--to` takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gerund.errors import GerundError
from gerund.exports import action_folders, boris, budget, elan, fiftyone, tables, vtt
from gerund.exports.datasets import coco, cvat, yolo
from gerund.exports.destinations import Destination
from gerund.exports.drawing import copies, timeline
from gerund.exports.xmp import sidecars
from gerund.model.result import Result


@dataclass(frozen=True, slots=True)
class Kind:
    about: str
    write: Callable[[Sequence[Result], Destination], list[Path]]
    suffix: str = ""
    """That of the one file that it writes, or none if it fills a folder."""
    single_suffix: str | None = None
    """For a kind that writes timelines, that of the file for one video."""
    lists_errors: bool = False
    """Whether a file that could not be read gets a row too."""
    lists_scores: bool = False
    """Whether it holds each photo's best few actions, and not only the answer."""
    needs_people: bool = False
    """Whether it holds nothing but people's boxes."""
    opens_files: bool = False
    """Whether it reads the files or links to them, so that they must still be there."""
    sorts: bool = False
    """Whether it makes folders or keywords, which hold no score."""

    @property
    def needs_video(self) -> bool:
        return self.single_suffix is not None

    @property
    def needs_files(self) -> bool:
        """Whether what it writes refers to the files, or is named after them."""
        return not self.suffix


KINDS = {
    "csv": Kind("A table for spreadsheets", tables.write_csv, ".csv", lists_errors=True),
    "parquet": Kind(
        "A table for programs",
        tables.write_parquet,
        ".parquet",
        lists_errors=True,
        lists_scores=True,
    ),
    "budget": Kind("The time spent on each action", budget.write_budget, ".csv"),
    "folders": Kind(
        "A folder of links for each action",
        action_folders.write_links,
        opens_files=True,
        sorts=True,
    ),
    "copies": Kind(
        "A folder of copies for each action",
        action_folders.write_copies,
        opens_files=True,
        sorts=True,
    ),
    "xmp": Kind(
        "Keywords for digiKam and darktable", sidecars.write_sidecars, opens_files=True, sorts=True
    ),
    "lightroom": Kind(
        "Keywords for Lightroom and Bridge",
        sidecars.write_lightroom_sidecars,
        opens_files=True,
        sorts=True,
    ),
    "vtt": Kind("Timelines as WebVTT subtitles", vtt.write_vtt, single_suffix=".vtt"),
    "elan": Kind("Timelines for ELAN", elan.write_elan, single_suffix=".eaf"),
    "boris": Kind("Events for BORIS", boris.write_boris, single_suffix=".xlsx"),
    "timeline": Kind(
        "A picture of each timeline",
        timeline.write_timelines,
        single_suffix=".png",
        opens_files=True,
    ),
    "drawn": Kind("Copies with the answers drawn on them", copies.write_drawn, opens_files=True),
    "fiftyone": Kind(
        "A FiftyOne dataset", fiftyone.write_fiftyone, lists_scores=True, opens_files=True
    ),
    "coco": Kind("People's boxes in COCO", coco.write_coco, needs_people=True, opens_files=True),
    "yolo": Kind("People's boxes for YOLO", yolo.write_yolo, needs_people=True, opens_files=True),
    "cvat": Kind("People's boxes for CVAT", cvat.write_cvat, needs_people=True, opens_files=True),
}
_OTHER_NAMES = {
    "time-budget": "budget",
    "links": "folders",
    "digikam": "xmp",
    "webvtt": "vtt",
    "eaf": "elan",
    "annotated": "drawn",
}


def find_kind(name: str) -> Kind:
    if kind := KINDS.get(_OTHER_NAMES.get(name.lower(), name.lower())):
        return kind
    raise GerundError(f"'{name}' is not a kind of export. Choose from: {', '.join(KINDS)}.")
