"""`gerund eval`'s report: one HTML page, with its plots and pictures inside."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import numpy as np

from gerund.errors import UnreadableFile
from gerund.evaluation.labelled import NONE
from gerund.evaluation.photos import Assessment, Mistake
from gerund.media.photos import thumbnail_jpeg
from gerund.system.pages import jpeg_uri, page

MISTAKES = 30
MEANINGS = {
    "top1": "The best action is a true one",
    "top5": "One of the five best is true",
    "map": "Mean average precision, ranking the photos for each action",
    "recall_at_1": "The share of true actions that come first",
    "recall_at_5": "The share of true actions among the five best",
    "kappa": "Cohen's kappa between the best action and your label",
    "ece": "Expected calibration error: how far scores are from accuracy",
    "answered": "Photos of a listed action that get an answer",
    "precision": "Answers that are right",
    "answer_kappa": "Cohen's kappa, with none of these as an answer too",
    "refused": "Photos of none of the actions that get no answer",
    "auroc": "The chance that a listed photo outscores one of none of these",
    "frame_accuracy": "Labelled time with a true answer",
    "segment_iou": "The overlap of labelled and found segments",
}
_STYLE = """
.plots { display: flex; flex-wrap: wrap; gap: 2rem; } .plots figure { width: 21rem; }
svg text { fill: var(--muted); font-size: 11px; } svg line { stroke: var(--line); }
svg polyline { fill: none; stroke: var(--accent); stroke-width: 2; }
svg circle, .bar rect { fill: var(--accent); } .bar line { stroke: var(--ink); }
.bar rect { opacity: .55; } .photos figure { width: 200px; } .photos b { color: var(--ink); }
td { overflow-wrap: break-word; } .wide { overflow-x: auto; }
"""


def report_page(source: str, figures: dict[str, Any], assessment: Assessment | None) -> str:
    """Video has `figures` alone."""
    measures = [
        [
            _text(name),
            _text(value),
            _interval(figures.get(f"{name}_interval")),
            MEANINGS.get(name, ""),
        ]
        for name, value in figures.items()
        if isinstance(value, int | float)
    ]
    parts = [
        f'<p class="muted">{escape(source)}</p>',
        _table(["Measure", "Value", "95% interval", ""], measures),
    ]
    if assessment:
        pairs = [[*map(_text, pair.values())] for pair in figures["confusions"]]
        mistakes = "".join(map(_figure, assessment.mistakes(MISTAKES)))
        parts += [
            "<h2>How far to trust a score</h2>",
            f'<div class="plots">{_calibration(figures)}{_trade_off(assessment)}</div>',
            "<h2>Most confused pairs</h2>",
            _table(["Your label", "Taken for", "Photos"], pairs) if pairs else "<p>None.</p>",
            "<h2>Worst mistakes</h2>",
            "<p>The wrong answers with the highest scores. Check your label too.</p>"
            f'<div class="photos">{mistakes}</div>'
            if mistakes
            else "<p>None.</p>",
            "<h2>Each action, weakest first</h2>",
            _action_table(figures["per_action"]),
        ]
    return page("Gerund evaluation", "".join(parts), _STYLE)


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


def _action_table(rows: list[dict[str, Any]]) -> str:
    cells = [
        [
            *(_text(row[name]) for name in ("action", "photos", "precision", "ap", "recall")),
            _bar(row),
        ]
        for row in sorted(rows, key=lambda row: 2 if row["recall"] is None else row["recall"])
    ]
    return _table(["Action", "Photos", "Precision", "AP", "Recall", "and its 95% interval"], cells)


def _bar(row: dict[str, Any]) -> str:
    if row["recall"] is None:
        return ""
    recall, low, high = (round(200 * row[name]) for name in ("recall", "recall_low", "recall_high"))
    return (
        f'<svg class="bar" width="200" height="12"><rect width="{recall}" height="12"/>'
        f'<line x1="{low}" x2="{high}" y1="6" y2="6"/></svg>'
    )


def _figure(mistake: Mistake) -> str:
    try:
        picture = f'<img alt="" src="{jpeg_uri(thumbnail_jpeg(mistake.path, 200))}">'
    except UnreadableFile:
        picture = ""
    return (
        f"<figure>{picture}<figcaption><b>{escape(mistake.answer)}</b> {mistake.score:.2f}<br>"
        f"labelled {escape(', '.join(mistake.labels) or NONE)}<br>"
        f"<small>{escape(mistake.path)}</small></figcaption></figure>"
    )


def _table(heading: list[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are HTML."""
    head = "".join(f"<th>{name}</th>" for name in heading)
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return f'<div class="wide"><table><tr>{head}</tr>{body}</table></div>'


def _interval(bounds: Sequence[float | None] | None) -> str:
    return " to ".join(map(_text, bounds)) if bounds and None not in bounds else ""


def _text(value: Any) -> str:
    return (
        f"{value:.3f}" if isinstance(value, float) else escape("" if value is None else str(value))
    )
