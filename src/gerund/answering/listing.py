"""Many results: as a list for notebooks and pandas, or as a stream."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, SupportsIndex, overload

import numpy as np

from gerund.answering.deciding import STRICTNESS
from gerund.errors import GerundError, UnreadableFile, require_extra
from gerund.model.actions import Action, by_group
from gerund.model.arrays import Matrix
from gerund.model.result import Result, Summary
from gerund.model.trees import Node
from gerund.readers.filenames import kind_by_name
from gerund.system.pages import jpeg_uri

if TYPE_CHECKING:
    from pandas import DataFrame

SHOWN = 48
_THUMBNAIL = 180


@dataclass
class Stream:
    """An iterator of results. Its `summary` fills as it runs."""

    results: Iterator[Result]
    summary: Summary
    actions: tuple[Action, ...]
    tree: Node | None = None
    strictness: float = STRICTNESS

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Result:
        return next(self.results)


class Results(list[Result]):
    """A list of results, which shows as pictures in a notebook."""

    def __init__(
        self,
        results: Iterable[Result] = (),
        summary: Summary | None = None,
        actions: Iterable[Action] = (),
    ) -> None:
        super().__init__(results)
        self.summary = summary or Summary()
        self.actions = tuple(action for group in by_group(actions).values() for action in group)
        """The list that was asked about, group by group."""

    @overload
    def __getitem__(self, place: SupportsIndex) -> Result: ...
    @overload
    def __getitem__(self, place: slice) -> "Results": ...
    def __getitem__(self, place: SupportsIndex | slice) -> "Result | Results":
        if isinstance(place, slice):
            return Results(super().__getitem__(place), self.summary, self.actions)
        return super().__getitem__(place)

    @property
    def scores(self) -> Matrix:
        """(results, actions): every score, whatever `top` was. An unreadable file's are NaN."""
        if not self.actions:
            raise GerundError("Only the results of `tag` have a score for each action.")
        scores = np.full((len(self), len(self.actions)), np.nan, np.float32)
        for row, result in zip(scores, self, strict=True):
            groups = result.groups.values() if result.groups else [result]
            if own := [group.scores for group in groups if group.scores is not None]:
                row[:] = np.concatenate(own)
        return scores

    def to_pandas(self, rows: Literal["files", "answers", "scores"] = "files") -> "DataFrame":
        """A data frame, with a row for each of:

        files    a result, with the JSON fields as columns, and the answer's `score`
        answers  a photo's or a segment's answer, for each person and group, as in the CSV
        scores   a file and an action
        """
        require_extra("pandas", "A data frame")
        from pandas import DataFrame

        if rows == "files":
            return DataFrame([x.to_dict() | {"score": x.answer_score} for x in self])
        if rows == "answers":
            return DataFrame([row for result in self for row in result.rows()])
        if rows != "scores":
            raise GerundError(f"There are no rows of '{rows}'. Choose files, answers or scores.")
        scores, files = self.scores, len(self)
        columns = {
            "path": [result.path for result in self for _ in self.actions],
            "group": [action.group for action in self.actions] * files,
            "action": [action.name for action in self.actions] * files,
            "score": scores.ravel(),
        }
        return DataFrame(columns).drop(columns=[] if self.actions[0].group else "group")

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
