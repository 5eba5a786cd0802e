"""A BORIS project file, as the two tables that BORIS would export from it."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from gerund.errors import GerundError
from gerund.readers.text import read_text

MOST_BYTES = 200 * 2**20
_ETHOGRAM = {
    "code": "Behavior code",
    "type": "Behavior type",
    "description": "Description",
    "category": "Behavioral category",
    "excluded": "Excluded behaviors",
}
_EVENTS = [
    *("Observation id", "Time offset (s)", "Source", "Media duration (s)", "Media file name"),
    *("Subject", "Behavior", "Behavioral category", "Behavior type", "Time"),
]


def project_tables(path: Path) -> dict[str, list[list[Any]]]:
    """The ethogram, and the events of each observation of video."""
    try:
        project = json.loads(read_text(path, MOST_BYTES))
        behaviours = {x["code"]: x for x in project["behaviors_conf"].values()}
        ethogram = [[x.get(key) for key in _ETHOGRAM] for x in behaviours.values()]
        events = [
            [name, *row]
            for name, observation in project.get("observations", {}).items()
            if observation["type"] == "MEDIA"
            for row in _events(observation, behaviours)
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise GerundError(
            f"{path} cannot be read as a BORIS project ({error!r}). "
            "Export its events or its ethogram from BORIS, and give that table."
        ) from error
    return {"ethogram": [[*_ETHOGRAM.values()], *ethogram], "events": [_EVENTS, *events]}


def _events(observation: dict[str, Any], behaviours: dict[str, Any]) -> Iterator[list[Any]]:
    videos, shift = observation["file"]["1"], float(observation.get("time offset", 0))
    lengths = [observation["media_info"]["length"][x] for x in videos] if videos[1:] else []
    playlist = [f"player #1:{';'.join(videos)}", ";".join(map(str, lengths))]
    ends = list(accumulate(lengths[:-1]))
    running: set[tuple[str, str, str]] = set()
    for time, subject, code, modifier, *_ in observation["events"]:
        behaviour, status = behaviours[code], "POINT"
        if "state" in behaviour["type"].casefold():  # Its events start and stop it in turn.
            running ^= {state := (subject, code, modifier)}
            status = "START" if state in running else "STOP"
        video = videos[bisect_right(ends, time - shift)]
        yield [shift, *playlist, video, subject, code, behaviour.get("category"), status, time]
