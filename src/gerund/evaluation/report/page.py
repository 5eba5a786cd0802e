"""The report's layout, and its tables of figures."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from gerund.evaluation.figures import Figures
from gerund.evaluation.photos import Assessment
from gerund.evaluation.report import mistakes, plots, timelines
from gerund.evaluation.timelines import Agreement
from gerund.system.pages import page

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
td { overflow-wrap: break-word; } .wide { overflow-x: auto; }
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
                parts += [plots.of_scores(own, photos[name]), mistakes.html(photos[name])]
    if videos:
        parts.append(timelines.html(videos, sides))
    style = _STYLE + plots.STYLE + mistakes.STYLE + timelines.STYLE
    return page("Gerund evaluation", "".join(parts), style)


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


def _action_table(rows: list[Figures], own: dict[str, str]) -> str:
    columns = {"action": "Action", **own, "precision": "Precision", "recall": "Recall"}
    cells = [
        [*(_text(row[name]) for name in columns), plots.recall_bar(row)]
        for row in sorted(rows, key=lambda row: 2 if row["recall"] is None else row["recall"])
    ]
    return _table([*columns.values(), "and its 95% interval"], cells)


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
