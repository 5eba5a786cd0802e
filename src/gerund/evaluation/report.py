"""`gerund eval`'s report: one HTML page, with its plots and pictures inside."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

import numpy as np

from gerund.errors import UnreadableFile
from gerund.evaluation.figures import Figures
from gerund.evaluation.labelled import NONE
from gerund.evaluation.photos import Assessment, Mistake
from gerund.evaluation.timeline_report import STYLE as TIMELINE_STYLE
from gerund.evaluation.timeline_report import timelines_html
from gerund.evaluation.timelines import Agreement
from gerund.media.photos import thumbnail_jpeg
from gerund.system.pages import jpeg_uri, page

MISTAKES = 30
MEANINGS = {
    "top1": "The best action is a true one",
    "top5": "One of the five best is true",
    "map": "Mean average precision, over the labelled actions",
    "recall_at_1": "The share of true actions that come first",
    "recall_at_5": "The share of true actions among the five best",
    "kappa": "Cohen's kappa: agreement beyond chance",
    "ece": "Expected calibration error: how far scores are from accuracy",
    "answered": "Photos of a listed action that get an answer",
    "precision": "Answers that are right",
    "answer_kappa": "Cohen's kappa, with none of these as an answer too",
    "refused": "Photos of none of the actions that get no answer",
    "auroc": "The chance that a listed photo outscores one of none of these",
    "agreement": "Photos on which the coders agree",
    "frame_accuracy": "Labelled time at which the two agree",
    "segment_f1_10": "F1 of segments, matched where they overlap by 10%",
    "segment_f1_25": "The same at 25%",
    "segment_f1_50": "The same at 50%",
    "point_recall": "Point events that are matched within half a second",
    "people_missed": "Labelled people who were not found, and count as wrong",
    "segment_iou": "The overlap of labelled and found segments",
}
_TIME_COLUMNS = {"seconds": "Labelled s", "unjudged_seconds": "Answered, unlabelled s", "f1": "F1"}
_STYLE = """
.plots { display: flex; flex-wrap: wrap; gap: 2rem; } .plots figure { width: 21rem; }
svg text { fill: var(--muted); font-size: 11px; } svg line { stroke: var(--line); }
svg polyline { fill: none; stroke: var(--accent); stroke-width: 2; }
svg circle, .bar rect { fill: var(--accent); } .bar line { stroke: var(--ink); }
.bar rect { opacity: .55; } .photos figure { width: 200px; } .photos b { color: var(--ink); }
td { overflow-wrap: break-word; } .wide { overflow-x: auto; }
.photos div { position: relative; width: fit-content; } .photos img { display: block; }
.photos i { position: absolute; border: 2px solid #ffd400; outline: 1px solid #000; }
.group { margin-top: 3rem; font-size: 1.7rem; } .cell { padding: 0 .4rem; text-align: right; }
"""


def report_page(
    source: str,
    figures: Figures,
    photos: Mapping[str, Assessment],
    videos: Mapping[str, Agreement],
    sides: tuple[str, str],
) -> str:
    """`photos` and `videos` are by group. `sides` names the labels and the answers."""
    parts = [f'<p class="muted">{escape(source)}</p>']
    mixed = figures.get("photo_figures")
    for kind, whole in [("Video", figures), ("Photos", mixed)] if mixed else [("", figures)]:
        for name, own in whole.get("groups", {"": whole}).items():
            if title := ": ".join(filter(None, [kind, name])):
                parts.append(f'<h1 class="group">{escape(title)}</h1>')
            parts.append(_measures(own))
            parts += _time_details(own, sides) if "videos" in own else _photo_details(own, sides)
            if "calibration" in own:
                parts += _score_details(own, photos[name])
    if videos:
        parts.append(timelines_html(videos, sides))
    return page("Gerund evaluation", "".join(parts), _STYLE + TIMELINE_STYLE)


def _measures(figures: Figures) -> str:
    rows = [
        [_text(name), _text(value), _interval(figures, name), MEANINGS.get(name, "")]
        for name, value in figures.items()
        if isinstance(value, int | float)
    ]
    return _table(["Measure", "Value", "95% interval", ""], rows)


def _time_details(figures: Figures, sides: tuple[str, str]) -> list[str]:
    names, seconds = figures["confusion_matrix"].values()
    matrix = [
        [_text(name), *(_shaded(length, sum(row)) for length in row)]
        for name, row in zip(names, seconds, strict=True)
    ]
    people = [
        [
            _text(x[name])
            for name in ("person", "path", "labelled_seconds", "frame_accuracy", "kappa")
        ]
        for x in figures.get("per_person", ())
    ]
    heading = ["Person", "Video", "Seconds", "Time that agrees", "Kappa"]
    return [
        "<h2>Each action, weakest first</h2>",
        _action_table(figures["per_action"], _TIME_COLUMNS),
        f"<h2>Confusion matrix</h2><p>Seconds. Rows: {sides[0]}. Columns: {sides[1]}.</p>",
        _table(["", *map(_text, names)], matrix),
        f"<h2>Each person</h2>{_table(heading, people)}" if people else "",
    ]


def _shaded(seconds: float, of: float) -> str:
    shade = f"color-mix(in srgb, var(--accent) {0.5 * seconds / (of or 1):.0%}, transparent)"
    return f'<div class="cell" style="background:{shade}">{seconds:.1f}</div>' if seconds else ""


def _photo_details(figures: Figures, sides: tuple[str, str]) -> list[str]:
    pairs = [[*map(_text, pair.values())] for pair in figures["confusions"]]
    columns = {"photos": "Photos"} | ({"ap": "AP"} if "map" in figures else {})
    return [
        "<h2>Most confused pairs</h2>",
        _table([*sides, "Photos"], pairs) if pairs else "<p>None.</p>",
        "<h2>Each action, weakest first</h2>",
        _action_table(figures["per_action"], columns),
    ]


def _score_details(figures: Figures, assessment: Assessment) -> list[str]:
    mistakes = "".join(map(_figure, assessment.mistakes(MISTAKES)))
    return [
        "<h2>How far to trust a score</h2>",
        f'<div class="plots">{_calibration(figures)}{_trade_off(assessment)}</div>',
        "<h2>Worst mistakes</h2>",
        "<p>The wrong answers with the highest scores. Check your label too.</p>"
        f'<div class="photos">{mistakes}</div>'
        if mistakes
        else "<p>None.</p>",
    ]


def _calibration(figures: dict[str, Any]) -> str:
    bins = figures["calibration"]
    points = [(x["confidence"], x["accuracy"]) for x in bins]
    most = max(x["count"] for x in bins)
    radii = [2 + 6 * (x["count"] / most) ** 0.5 for x in bins]
    caption = "On the diagonal, a score is the chance of being right. Bigger dots hold more photos."
    return _plot(points, radii, "Score", "Share right", caption, diagonal=True)


def _trade_off(assessment: Assessment) -> str:
    right = assessment.right[np.argsort(-assessment.confidence, kind="stable")]
    kept = np.unique(np.linspace(1, len(right), 60).round().astype(int))
    points = [(count / len(right), right[:count].mean()) for count in kept]
    caption = "Keeping only the highest scores, as a higher --strictness does."
    return _plot(points, [1] * len(points), "Share of photos kept", "Share right", caption)


def _plot(
    points: Sequence[tuple[float, float]],
    radii: Sequence[float],
    across: str,
    up: str,
    caption: str,
    diagonal: bool = False,
) -> str:
    """Both axes run from 0 to 1, over 260 pixels."""
    marks = ['<line x1="0" y1="260" x2="260" y2="0"/>'] * diagonal
    for tick in (0, 0.25, 0.5, 0.75, 1):
        x, y = 260 * tick, 260 * (1 - tick)
        marks += [
            f'<line x1="{x}" x2="{x}" y2="260"/><line x2="260" y1="{y}" y2="{y}"/>',
            f'<text x="{x}" y="276" text-anchor="middle">{tick}</text>',
            f'<text x="-8" y="{y + 4}" text-anchor="end">{tick}</text>',
        ]
    placed = [(round(260 * x, 1), round(260 * (1 - y), 1)) for x, y in points]
    marks += [
        f'<polyline points="{" ".join(f"{x},{y}" for x, y in placed)}"/>',
        *(
            f'<circle cx="{x}" cy="{y}" r="{r:.1f}"/>'
            for (x, y), r in zip(placed, radii, strict=True)
        ),
        f'<text x="130" y="294" text-anchor="middle">{across}</text>',
        f'<text transform="translate(-42 130) rotate(-90)" text-anchor="middle">{up}</text>',
    ]
    svg = f'<svg viewBox="-54 -12 330 312" role="img" aria-label="{up} by {across.lower()}">'
    return f"<figure>{svg}{''.join(marks)}</svg><figcaption>{caption}</figcaption></figure>"


def _action_table(rows: list[Figures], own: dict[str, str]) -> str:
    columns = {"action": "Action", **own, "precision": "Precision", "recall": "Recall"}
    cells = [
        [*(_text(row[name]) for name in columns), _bar(row)]
        for row in sorted(rows, key=lambda row: 2 if row["recall"] is None else row["recall"])
    ]
    return _table([*columns.values(), "and its 95% interval"], cells)


def _bar(row: dict[str, Any]) -> str:
    if row["recall"] is None:
        return ""
    recall, low, high = (
        round(200 * (row[name] or 0)) for name in ("recall", "recall_low", "recall_high")
    )
    return (
        f'<svg class="bar" width="200" height="12"><rect width="{recall}" height="12"/>'
        f'<line x1="{low}" x2="{high}" y1="6" y2="6"/></svg>'
    )


def _figure(mistake: Mistake) -> str:
    try:
        picture = f'<img alt="" src="{jpeg_uri(thumbnail_jpeg(mistake.path, 200))}">'
    except UnreadableFile:
        picture = ""
    if picture and mistake.box:
        left, top, right, bottom = mistake.box
        picture += f'<i style="inset:{top:.1%} {1 - right:.1%} {1 - bottom:.1%} {left:.1%}"></i>'
    return (
        f"<figure><div>{picture}</div>"
        f"<figcaption><b>{escape(mistake.answer)}</b> {mistake.score:.2f}<br>"
        f"labelled {escape(', '.join(mistake.labels) or NONE)}<br>"
        f"<small>{escape(mistake.path)}</small></figcaption></figure>"
    )


def _table(heading: list[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are HTML."""
    head = "".join(f"<th>{name}</th>" for name in heading)
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return f'<div class="wide"><table><tr>{head}</tr>{body}</table></div>'


def _interval(figures: Figures, name: str) -> str:
    bounds = figures.get(f"{name}_interval")
    return " to ".join(map(_text, bounds)) if bounds and None not in bounds else ""


def _text(value: Any) -> str:
    return (
        f"{value:.3f}" if isinstance(value, float) else escape("" if value is None else str(value))
    )
