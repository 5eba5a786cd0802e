"""The part of a report that shows the photos with the surest wrong answers."""

from html import escape

from gerund.errors import UnreadableFile
from gerund.evaluation.labelled import NONE
from gerund.evaluation.photos import Assessment, Mistake
from gerund.media.photos import thumbnail_jpeg
from gerund.system.pages import jpeg_uri

MOST_SHOWN = 30
STYLE = """
.photos figure { width: 200px; } .photos b { color: var(--ink); }
.photos div { position: relative; width: fit-content; } .photos img { display: block; }
.photos i { position: absolute; border: 2px solid #ffd400; outline: 1px solid #000; }
"""


def html(assessment: Assessment) -> str:
    if not (figures := "".join(map(_figure, assessment.mistakes(MOST_SHOWN)))):
        return "<h2>Worst mistakes</h2><p>None.</p>"
    return (
        "<h2>Worst mistakes</h2>"
        "<p>The wrong answers with the highest scores. Check your label too.</p>"
        f'<div class="photos">{figures}</div>'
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
