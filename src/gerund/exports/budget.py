"""The time budget: how long each action lasts in each video and in all, by person and group."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from gerund.exports.destinations import Destination
from gerund.exports.names import NONE_OF_THESE
from gerund.exports.tables import Row, csv_text
from gerund.exports.tiers import Tier, tiers
from gerund.model.actions import Action
from gerund.model.result import Result, Segment

Bout = tuple[str | None, float]
"""An action, and the seconds for which it went on unbroken."""

_COLUMNS = "path action seconds share bouts mean_bout_seconds photos warning".split()
_ALL_PEOPLE = "(all people)"


def write_budget(results: Sequence[Result], destination: Destination) -> list[Path]:
    videos = [result for result in results if result.segments is not None]
    photos = [tier for result in results if result.segments is None for tier in tiers(result)]
    rows = [*_video_rows(videos, destination.actions), *_photo_rows(photos, destination.actions)]
    whose = [name for name in ("person", "group") if any(x[name] not in (None, "") for x in rows)]
    counted = ["people"] * any("people" in row for row in rows)
    columns = [_COLUMNS[0], *whose, *_COLUMNS[1:-1], *counted, _COLUMNS[-1]]
    return destination.write({destination.path: csv_text(columns, rows)})


def _video_rows(videos: Sequence[Result], listed: Sequence[Action]) -> Iterator[Row]:
    """Every video and person gets the same rows, so that a mean counts an absence as 0."""
    each = [(video, x, _bouts(x.answer.segments or ())) for video in videos for x in tiers(video)]
    by_group: dict[str, list[Bout]] = defaultdict(list)
    totals: dict[tuple[str | None, str], list[Bout]] = defaultdict(list)
    for _, tier, bouts in each:
        by_group[tier.group] += bouts
        totals[_pooled(tier)] += bouts
    actions = {group: _in_order(listed, group, bouts) for group, bouts in by_group.items()}
    for video, tier, bouts in each:
        whose = {"path": video.path, "person": tier.person, "group": tier.group}
        for row in _times(actions[tier.group], bouts):
            yield row | whose | {"warning": video.warning}
    for (person, group), bouts in totals.items() if len(videos) > 1 else ():
        for row in _times(actions[group], bouts):
            yield row | {"path": "(all videos)", "person": person, "group": group}


def _photo_rows(photos: Iterable[Tier], listed: Sequence[Action]) -> Iterator[Row]:
    totals: dict[tuple[str | None, str], Counter[str | None]] = defaultdict(Counter)
    sizes = Counter[tuple[str | None, str]]()
    for tier in photos:
        totals[_pooled(tier)].update(tier.answer.present or [tier.answer.action])
        sizes[_pooled(tier)] += 1
    for (person, group), counts in totals.items():
        for action in _in_order(listed, group, counts.items()):
            yield {
                "path": "(all photos)",
                "person": person,
                "group": group,
                "action": action or NONE_OF_THESE,
                "share": counts[action] / sizes[person, group],
                "people" if person else "photos": counts[action],
            }


def _pooled(tier: Tier) -> tuple[str | None, str]:
    """People's numbers hold within one file, so totals over files take all people together."""
    return None if tier.person is None else _ALL_PEOPLE, tier.group


def _bouts(segments: Iterable[Segment]) -> list[Bout]:
    bouts: list[Bout] = []
    last = None
    for part in segments:
        goes_on = last and last.action == part.action and part.start - last.end < 1e-3
        bouts.append((part.action, (bouts.pop()[1] if goes_on else 0) + part.end - part.start))
        last = part
    return bouts


def _in_order(listed: Sequence[Action], group: str, amounts: Iterable[Bout]) -> list[str | None]:
    """The list, then any other action that occurs, the commonest first, then none of these."""
    totals: dict[str, float] = defaultdict(float)
    for action, amount in amounts:
        if action is not None:
            totals[action] += amount
    own = [action.name for action in listed if action.group == group]
    return [*dict.fromkeys([*own, *sorted(totals, key=lambda x: -totals[x])]), None]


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
