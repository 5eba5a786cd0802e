"""Many results: as a list for notebooks and pandas, or as a stream."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any, Self

from gerund.errors import UnreadableFile, require_extra
from gerund.model.actions import Action
from gerund.model.result import Result, Summary
from gerund.readers.filenames import kind_by_name
from gerund.system.pages import jpeg_uri

SHOWN = 48
_THUMBNAIL = 180


@dataclass
class Stream:
    """An iterator of results. Its `summary` fills as it runs."""

    results: Iterator[Result]
    summary: Summary
    actions: tuple[Action, ...]

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Result:
        return next(self.results)


class Results(list[Result]):
    def __init__(self, results: Iterable[Result] = (), summary: Summary | None = None) -> None:
        super().__init__(results)
        self.summary = summary or Summary()

    def to_pandas(self) -> Any:
        """A row a result, with the JSON fields as columns, and the answer's `score`."""
        require_extra("pandas", "A data frame")
        import pandas

        return pandas.DataFrame([x.to_dict() | {"score": x.answer_score} for x in self])

    def _repr_html_(self) -> str:
        figures = "".join(_figure(result) for result in self[:SHOWN])
        rest = f"<p>and {len(self) - SHOWN:,} more</p>" if len(self) > SHOWN else ""
        return f'<div style="display:flex;flex-wrap:wrap;gap:12px">{figures}</div>{rest}'


def _figure(result: Result) -> str:
    score = result.answer_score
    answer = result.action or ("none of these" if result.actions else "")
    said = result.error or result.phrase or answer
    caption = escape(said) + ("" if score is None else f" {score:.2f}")
    for group, read in (result.attributes or {}).items():
        if isinstance(read["value"], str):
            caption += f"<br>{group}: {escape(read['value'])}"
    name = escape(result.path or "").encode(errors="replace").decode()
    return (
        f'<figure title="{name}" style="margin:0;width:{_THUMBNAIL}px">'
        f"{_picture(result)}<figcaption>{caption}</figcaption></figure>"
    )


def _picture(result: Result) -> str:
    from gerund.media.photos import jpeg_bytes, open_photo
    from gerund.media.video import frame_at

    if result.path is None or result.error:
        return ""
    try:
        if kind_by_name(result.path) == "video":
            image = frame_at(Path(result.path), result.start or 0, _THUMBNAIL)
        else:
            image = open_photo(result.path, _THUMBNAIL)
    except UnreadableFile:
        return ""
    return f'<img alt="" src="{jpeg_uri(jpeg_bytes(image, _THUMBNAIL))}">'
