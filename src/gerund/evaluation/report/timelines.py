"""The part of a report that draws each video's two timelines over its thumbnails."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import count
from pathlib import Path

from gerund.errors import UnreadableFile
from gerund.evaluation.comparing import Comparison
from gerund.evaluation.timelines import Agreement
from gerund.media.photos import jpeg_bytes
from gerund.media.video import frame_at
from gerund.model.answers import NONE
from gerund.model.spans import Span, joined
from gerund.system.pages import jpeg_uri

MOST_VIDEOS = 30
MOST_PAIRS = 24
"""Of timelines, under one video."""
THUMBNAILS = 8
_SIDE = 200
STYLE = """
.video { margin: 1.6rem 0; } .video h3 { font-size: 1rem; overflow-wrap: anywhere; margin: 0; }
.lanes { display: grid; grid-template-columns: minmax(4.5rem, 9rem) minmax(0, 1fr);
  gap: 2px .6rem; font-size: .8rem; align-items: center; }
.lanes > b { grid-column: 2; margin-top: .5rem; font-weight: 600; }
.lanes > span { color: var(--muted); text-align: right; }
.lane { position: relative; height: 1.5rem; background: var(--card); }
.lane i { position: absolute; box-sizing: border-box; min-width: 3px; overflow: hidden;
  white-space: nowrap; text-overflow: ellipsis; text-indent: .3rem; font-style: normal;
  color: #16171a; border-radius: 3px; height: 1.5rem; line-height: 1.5rem; }
.lane i.none { background: var(--line); color: var(--muted); }
.frames, .ticks { grid-column: 2; display: flex; } .frames { margin-top: .4rem; gap: 2px; }
.frames img { flex: 1; min-width: 0; max-height: 9rem; object-fit: contain; border-radius: 3px; }
.ticks { justify-content: space-between; color: var(--muted); }
"""


def html(groups: Mapping[str, Agreement], sides: tuple[str, str]) -> str:
    """The videos with most disagreement first. `sides` names the two timelines."""
    videos: dict[Path, list[tuple[str, Comparison]]] = {}
    for name, agreement in groups.items():
        for comparison in (*agreement.comparisons, *agreement.unlabelled):
            videos.setdefault(comparison.path, []).append((name, comparison))
    worst = sorted(videos, key=lambda path: -sum(x.wrong_seconds for _, x in videos[path]))
    which = f"The {MOST_VIDEOS} of {len(worst):,} videos" if worst[MOST_VIDEOS:] else "The videos"
    return f"<h2>Timelines</h2><p>{which} with most disagreement come first.</p>" + "".join(
        _video(path, videos[path], groups, sides) for path in worst[:MOST_VIDEOS]
    )


def _video(
    path: Path,
    pairs: list[tuple[str, Comparison]],
    groups: Mapping[str, Agreement],
    sides: tuple[str, str],
) -> str:
    length = max(span.end for _, x in pairs for span in (*x.labels, *x.answers)) or 1.0
    # Steps of the golden angle keep neighbours in the list apart.
    hues = (f"{(250 + 137.5 * step) % 360:.0f}" for step in count())
    names = {name: [(x.name, next(hues)) for x in own.actions] for name, own in groups.items()}
    rows = []
    for group, pair in sorted(pairs, key=lambda x: str(x[1].person or ""))[:MOST_PAIRS]:
        person = f"person {pair.person}" if isinstance(pair.person, int) else pair.person
        total = pair.seconds
        agreed = f"{1 - pair.wrong_seconds / total:.0%} agree" if total else ""
        rows.append(f"<b>{escape(' · '.join(filter(None, [person, group, agreed])))}</b>")
        for side, spans in zip(sides, (pair.labels, pair.answers), strict=True):
            rows.append(f"<span>{escape(side)}</span>{_lane(spans, names[group], length)}")
    if pairs[MOST_PAIRS:]:
        rows.append(f"<b>and {len(pairs) - MOST_PAIRS} more</b>")
    ticks = "".join(f"<span>{_clock(length * quarter / 4)}</span>" for quarter in range(5))
    return (
        f'<section class="video"><h3>{escape(str(path))}</h3><div class="lanes">{"".join(rows)}'
        f'<div class="frames">{_thumbnails(path, length)}</div><div class="ticks">{ticks}</div>'
        "</div></section>"
    )


def _lane(spans: Sequence[Span], actions: Sequence[tuple[str, str]], length: float) -> str:
    """Labels that overlap go on rows of their own. `actions` are names and hues."""
    ends: list[float] = []
    bars = []
    for span in sorted(joined(spans), key=lambda span: (span.action != NONE, span.start)):
        row, look, name = 0, 'class="none" style="', "none"
        if span.action != NONE:
            row = next((row for row, end in enumerate(ends) if end <= span.start), len(ends))
            ends[row : row + 1] = [span.end]
            name, hue = map(escape, actions[span.action])
            look = f'style="background:oklch(.83 .11 {hue});'
        left, width = span.start / length, (span.end - span.start) / length
        bars.append(
            f'<i {look}left:{left:.3%};width:{width:.3%};top:{1.5 * row}rem" '
            f'title="{name}, {_clock(span.start)} to {_clock(span.end)}">{name}</i>'
        )
    return f'<div class="lane" style="height:{1.5 * max(len(ends), 1)}rem">{"".join(bars)}</div>'


def _thumbnails(path: Path, length: float) -> str:
    times: Iterable[float] = ((n + 0.5) * length / THUMBNAILS for n in range(THUMBNAILS))
    try:
        frames = [jpeg_bytes(frame_at(path, time, _SIDE), _SIDE) for time in times]
    except UnreadableFile:  # Two coders' labels can be compared without the video.
        return ""
    return "".join(f'<img alt="" src="{jpeg_uri(frame)}">' for frame in frames)


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
