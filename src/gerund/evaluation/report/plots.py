"""The report's plots, as inline SVG."""

from collections.abc import Sequence

import numpy as np

from gerund.evaluation.figures import Figures
from gerund.evaluation.photos import Assessment

STYLE = """
.plots { display: flex; flex-wrap: wrap; gap: 2rem; } .plots figure { width: 21rem; }
svg text { fill: var(--muted); font-size: 11px; } svg line { stroke: var(--line); }
svg polyline { fill: none; stroke: var(--accent); stroke-width: 2; }
svg circle, .bar rect { fill: var(--accent); } .bar line { stroke: var(--ink); }
.bar rect { opacity: .55; }
"""


def of_scores(figures: Figures, assessment: Assessment) -> str:
    plots = _calibration(figures) + _trade_off(assessment)
    return f'<h2>How far to trust a score</h2><div class="plots">{plots}</div>'


def recall_bar(row: Figures) -> str:
    if row["recall"] is None:
        return ""
    recall, low, high = (
        round(200 * (row[name] or 0)) for name in ("recall", "recall_low", "recall_high")
    )
    return (
        f'<svg class="bar" width="200" height="12"><rect width="{recall}" height="12"/>'
        f'<line x1="{low}" x2="{high}" y1="6" y2="6"/></svg>'
    )


def _calibration(figures: Figures) -> str:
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
