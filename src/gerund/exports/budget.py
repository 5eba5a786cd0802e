"""The time budget: how long each action lasts in each video and in all."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from gerund.exports.destinations import NONE_OF_THESE, Destination
from gerund.exports.tables import Row, csv_text
from gerund.model.result import Result, Segment

Bout = tuple[str | None, float]
"""An action, and the seconds for which it went on unbroken."""

_COLUMNS = "path action seconds share bouts mean_bout_seconds photos warning".split()


def write_budget(results: Sequence[Result], destination: Destination) -> list[Path]:
    """Every video gets the same rows, so that a mean over videos counts an absence as 0."""
    videos = [(video, _bouts(video.segments)) for video in results if video.segments is not None]
    all_bouts = [bout for _, bouts in videos for bout in bouts]
    actions = _in_order(destination.actions, all_bouts)
    rows = [
        row | {"path": video.path, "warning": video.warning}
        for video, bouts in videos
        for row in _times(actions, bouts)
    ]
    if len(videos) > 1:
        rows += [row | {"path": "(all videos)"} for row in _times(actions, all_bouts)]
    photos = Counter(photo.action for photo in results if photo.segments is None)
    for action in _in_order(destination.actions, photos.items()) if photos else ():
        counts = {"share": photos[action] / photos.total(), "photos": photos[action]}
        rows.append({"path": "(all photos)", "action": action or NONE_OF_THESE, **counts})
    return destination.write({destination.path: csv_text(_COLUMNS, rows)})


def _bouts(segments: Iterable[Segment]) -> list[Bout]:
    runs = groupby(segments, lambda segment: segment.action)
    return [(action, sum(part.end - part.start for part in run)) for action, run in runs]


def _in_order(listed: Sequence[str], amounts: Iterable[Bout]) -> list[str | None]:
    """The list, then any other action that occurs, the commonest first, then none of these."""
    totals: dict[str, float] = defaultdict(float)
    for action, amount in amounts:
        if action is not None:
            totals[action] += amount
    return [*dict.fromkeys([*listed, *sorted(totals, key=lambda x: -totals[x])]), None]


def _times(actions: Sequence[str | None], bouts: Sequence[Bout]) -> list[Row]:
    lengths: dict[str | None, list[float]] = {action: [] for action in actions}
    for action, seconds in bouts:
        lengths[action].append(seconds)
    whole = sum(seconds for _, seconds in bouts)
    return [
        {
            "action": action or NONE_OF_THESE,
            "seconds": round(sum(each), 6),
            "share": sum(each) / whole if whole else None,
            "bouts": len(each),
            "mean_bout_seconds": round(sum(each) / len(each), 6) if each else None,
        }
        for action, each in lengths.items()
    ]
