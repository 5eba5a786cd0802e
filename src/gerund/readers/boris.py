"""What is particular to BORIS's exports: events that start and stop, and one clock for many videos.

An observation is one session of coding. Its clock runs on through its videos, from its offset.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path

from gerund.errors import GerundError
from gerund.model.annotations import Annotation
from gerund.readers.table import Header, Row, plain_title
from gerund.readers.times import seconds_in

COLUMNS = {
    "observation": ["observation id"],
    "status": ["status", "behavior type", "behaviour type", "event type"],
    "shift": ["time offset"],
    "playlist": ["source"],
    "lengths": ["media duration"],
    "total": ["total length"],
}
_SLACK = 0.25  # seconds by which two programs may differ on a video's length

LengthOf = Callable[[Path], float]


@dataclass(frozen=True, slots=True)
class Event:
    label: Annotation
    row: Row


def is_export(header: Header) -> bool:
    return bool({"observation", "shift"} & {*header.places, *preamble(header)})


def preamble(header: Header) -> dict[str, str]:
    """The columns that older versions write once, above the header."""
    cells: dict[str, str] = {}
    videos: list[str] = []
    for row in header.above:
        title, value, *_ = [*(cell.strip() for cell in row if cell.strip()), "", ""]
        if plain_title(title) == "player1":
            videos.append(value)
        elif column := {"observationid": "observation", "timeoffset": "shift"}.get(
            plain_title(title)
        ):
            cells[column] = value
    return cells | ({"playlist": f"player #1:{';'.join(videos)}"} if videos else {})


def paired(events: Iterable[Event]) -> Iterator[Event]:
    """Join each START to its STOP. With no status, an action's rows start and stop it in turn."""
    running: dict[object, Event] = {}
    for event in sorted(events, key=_in_order):
        label, row = event.label, event.row
        status = row["status"].upper()
        key = (row["observation"] or label.path, label.person, label.action)
        if status.startswith("POINT"):
            yield event
        elif status not in ("START", "STOP", ""):
            raise GerundError(f'{row.where}: "{row["status"]}" is not START, STOP or POINT.')
        elif key in running and status != "START":
            first = running.pop(key)
            yield Event(replace(first.label, end=label.start), first.row)
        elif key not in running and status != "STOP":
            running[key] = event
        else:
            raise _unpaired(running.get(key, event))
    for event in running.values():
        raise _unpaired(event)


def _in_order(event: Event) -> tuple[float, bool]:
    return event.label.start or 0.0, event.row["status"].upper() == "START"


def _unpaired(event: Event) -> GerundError:
    fault = "stops, but never started" if event.row["status"].upper() == "STOP" else "never stops"
    return GerundError(
        f'{event.row.where}: "{event.label.action}" {fault}. '
        'Add the missing row, or use "Fix unpaired events" in BORIS.'
    )


def in_video_time(
    events: Iterable[Event], locate: Callable[[str], Path], length_of: LengthOf
) -> Iterator[Annotation]:
    """Each event in seconds of its own video. One that runs on into the next video is split."""
    observations: dict[str, list[Event]] = {}
    for event in events:
        observations.setdefault(event.row["observation"], []).append(event)
    for name, members in observations.items():
        labels = [_unshifted(event) for event in members]
        playlist = _playlist(members[0].row, labels, locate, length_of) if name else []
        for label in labels:
            yield from _split(label, playlist) if playlist else [label]


def _unshifted(event: Event) -> Annotation:
    label, row = event.label, event.row
    if label.start is None or label.end is None:
        return label
    shift = seconds_in(row, "shift", signed=True) if row["shift"] else 0.0
    if label.start - shift < -_SLACK:
        raise GerundError(
            f"{row.where}: with the time offset of {shift:g} s, this starts before the video does. "
            "Correct the offset."
        )
    start, end = (round(max(time - shift, 0.0), 6) for time in (label.start, label.end))
    return replace(label, start=start, end=end)


def _playlist(
    row: Row, labels: list[Annotation], locate: Callable[[str], Path], length_of: LengthOf
) -> list[tuple[Path, float]]:
    """Each video, and when it starts on the clock. Empty where each has a clock of its own."""
    starts: dict[Path, list[float]] = {}
    for label in labels:
        if label.start is not None:
            starts.setdefault(label.path, []).append(label.start)
    videos = sorted(starts, key=lambda path: min(starts[path]))
    if any(min(starts[later]) <= max(starts[earlier]) for earlier, later in pairwise(videos)):
        return []
    player, _, listed = row["playlist"].split("|")[0].partition(":")
    whole = [locate(name) for name in listed.split(";")] if player == "player #1" else []
    videos = whole if {*videos} <= {*whole} else videos
    if len(videos) < 2:
        return []
    stated = row["lengths"].split("|")[0].split(";")
    if len(stated) == len(videos):
        lengths = [seconds_in(replace(row, cells={"length": x}), "length") for x in stated]
    else:
        lengths = [length_of(video) for video in videos[:-1]]
        if row["total"] and videos is not whole:
            _check_total(row, sum(lengths) + length_of(videos[-1]))
    playlist = list(zip(videos, accumulate(lengths, initial=0.0), strict=False))
    runs_on = all(min(starts.get(path, [begin])) >= begin - _SLACK for path, begin in playlist)
    # A video starts no later than its first event, whatever the lengths add up to.
    return [(x, min([begin, *starts.get(x, [])])) for x, begin in playlist] if runs_on else []


def _check_total(row: Row, seconds: float) -> None:
    if seconds_in(row, "total") > seconds + 8 * _SLACK:
        raise GerundError(
            f"{row.where}: the observation lasts {row['total']} s, but the videos that have events "
            f"last {seconds:.1f} s, so it is not clear where each starts. "
            "Export it again from BORIS 8 or later, which lists every video."
        )


def _split(label: Annotation, playlist: list[tuple[Path, float]]) -> Iterator[Annotation]:
    if label.start is None or label.end is None:
        yield label
        return
    first = [path for path, _ in playlist].index(label.path)
    stops = [begin for _, begin in playlist[first + 1 :]] + [float("inf")]
    for (path, begin), stop in zip(playlist[first:], stops, strict=True):
        last = label.end <= stop + _SLACK
        start, end = max(label.start - begin, 0.0), max((label.end if last else stop) - begin, 0.0)
        yield replace(label, path=path, start=round(start, 6), end=round(end, 6))
        if last:
            return
