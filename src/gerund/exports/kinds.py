"""The kinds of export, by the names that `--to` takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gerund.errors import GerundError
from gerund.exports import action_folders, annotations, budget, fiftyone, tables, xmp
from gerund.exports.destinations import Destination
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
    "folders": Kind("A folder of links for each action", action_folders.write_links),
    "copies": Kind("A folder of copies for each action", action_folders.write_copies),
    "xmp": Kind("Keywords for digiKam and darktable", xmp.write_sidecars),
    "lightroom": Kind("Keywords for Lightroom and Bridge", xmp.write_lightroom_sidecars),
    "vtt": Kind("Timelines as WebVTT subtitles", annotations.write_vtt, single_suffix=".vtt"),
    "elan": Kind("Timelines for ELAN", annotations.write_elan, single_suffix=".eaf"),
    "fiftyone": Kind("A FiftyOne dataset", fiftyone.write_fiftyone, lists_scores=True),
}
_OTHER_NAMES = {
    "time-budget": "budget",
    "links": "folders",
    "digikam": "xmp",
    "webvtt": "vtt",
    "eaf": "elan",
}


def find_kind(name: str) -> Kind:
    if kind := KINDS.get(_OTHER_NAMES.get(name.lower(), name.lower())):
        return kind
    raise GerundError(f"'{name}' is not a kind of export. Choose from: {', '.join(KINDS)}.")
