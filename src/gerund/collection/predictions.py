"""What the pipeline says of a catalogue's rows, before any correction."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, compress

import numpy as np

from gerund.answering.pipeline import Groups, Pipeline, tracks
from gerund.answering.recognising import Recognition
from gerund.collection.catalogue import Catalogue, Item, content_keys, packed_vectors
from gerund.errors import UnreadableFile
from gerund.library.store import as_vectors
from gerund.library.workspace import Workspace
from gerund.model.answers import Answers
from gerund.model.arrays import Rows
from gerund.model.observations import Observations
from gerund.model.people import People
from gerund.model.track_fixes import TrackFix
from gerund.system.threads import batches, map_in_order, sparing_cores, usable_cores

_BLOCK = 1024


@dataclass(frozen=True, slots=True, eq=False)
class Video:
    subjects: list[Groups]
    """The whole picture's answers, and then each person's."""
    warning: str | None


@dataclass(frozen=True, eq=False)
class Predictions:
    """A snapshot, for the catalogue's first rows. Any that the library forgot are absent."""

    recognition: Recognition
    fixes: Mapping[bytes, list[TrackFix]]
    """No row was answered under older track fixes than these."""
    rows: int = 0
    stills: Groups = field(default_factory=dict)
    """Each photo and then its people, without their scores, so that a million fit."""
    still_rows: Rows = field(default_factory=lambda: np.empty(0, np.intp))
    videos: dict[int, Video] = field(default_factory=dict)
    people: dict[bytes, People] = field(default_factory=dict)
    """Without their vectors."""
    unpeopled: frozenset[int] = frozenset()
    """Rows whose people are still to be found."""

    def under(self, fixes: Mapping[bytes, list[TrackFix]], catalogue: Catalogue) -> "Predictions":
        """With new answers wherever these fixes differ."""
        if fixes is self.fixes or not self.recognition.workspace.finder or fixes == self.fixes:
            return self
        changed = [x for x in {*fixes, *self.fixes} if fixes.get(x) != self.fixes.get(x)]
        rows = np.flatnonzero(np.isin(catalogue.keys[: self.rows], content_keys(changed)))
        return replace(self.answering(catalogue, rows.tolist()) if len(rows) else self, fixes=fixes)

    def answering(self, catalogue: Catalogue, rows: Sequence[int]) -> "Predictions":
        """With these rows answered, in order, whether they are the next ones or earlier ones."""
        items = {row: catalogue.item(row) for row in rows}
        finder = self.recognition.workspace.finder
        found = {x.digest: finder.stored(x.digest) for x in items.values()} if finder else {}
        people = {digest: own for digest, own in found.items() if own}
        unpeopled = (row for row in rows if finder and items[row].digest not in people)
        stills, still_rows = self._with_stills(items, people)
        return replace(
            self,
            rows=max(self.rows, rows[-1] + 1),
            stills=stills,
            still_rows=still_rows,
            videos=self.videos | self._videos(items, people),
            people=self.people | {x: _without_vectors(own) for x, own in people.items()},
            # A row that was asked again has had its chance.
            unpeopled=self.unpeopled.difference(rows).union(x for x in unpeopled if x >= self.rows),
        )

    def _with_stills(
        self, items: dict[int, Item], people: dict[bytes, People]
    ) -> tuple[Groups, Rows]:
        answer = partial(_stills, self.recognition.predicting, self.recognition.workspace, people)
        if len(blocks := list(batches(items.items(), _BLOCK))) == 1:
            new = answer(blocks[0])
        else:  # One block's vectors are read while another's are scored.
            with sparing_cores():
                new = list(chain.from_iterable(map_in_order(answer, blocks, usable_cores())))
        if not new:
            return self.stills, self.still_rows
        parts = [self.stills] * bool(self.stills) + [groups for groups, _ in new]
        stills = {name: Answers.joined([part[name] for part in parts]) for name in parts[0]}
        rows = np.concatenate([rows for _, rows in new])
        every = np.r_[self.still_rows, rows]
        if rows[0] >= self.rows and not people:
            return stills, every
        kept = np.flatnonzero(np.r_[~np.isin(self.still_rows, rows), np.ones(len(rows), bool)])
        order = kept[np.argsort(every[kept], kind="stable")]
        return {name: answers[order] for name, answers in stills.items()}, every[order]

    def _videos(self, items: dict[int, Item], people: dict[bytes, People]) -> dict[int, Video]:
        videos = {}
        for row, item in items.items():
            if item.kind == "video":
                with suppress(UnreadableFile):
                    footage = self.recognition.workspace.footage(item.digest, item.path)
                    each = tracks(footage, people.get(item.digest))
                    predicted = map(self.recognition.predicting.predict_track, each)
                    videos[row] = Video(list(predicted), footage.remark)
        return videos


def _stills(
    pipeline: Pipeline,
    workspace: Workspace,
    people: dict[bytes, People],
    items: list[tuple[int, Item]],
) -> list[tuple[Groups, list[int]]]:
    """The photos' answers, and then their people's, each with their rows."""
    packed = packed_vectors(workspace, [item for _, item in items])
    if not (photos := list(compress(items, packed))):
        return []
    seen = Observations.of(
        as_vectors(list(filter(None, packed))),
        contents=[photo.digest for _, photo in photos],
        sources=[photo.path for _, photo in photos],
    )
    each = [(seen, [row for row, _ in photos])]
    if crowds := [
        (row, x) for row, photo in photos if (x := people.get(photo.digest)) and x.tracks
    ]:
        crops = Observations.joined([found.seen for _, found in crowds])
        each.append((crops, [row for row, found in crowds for _ in found.tracks]))
    return [(_without_scores(pipeline.predict(some)), rows) for some, rows in each]


def _without_scores(groups: Groups) -> Groups:
    return {name: replace(x, scores=x.scores[:, :0].copy()) for name, x in groups.items()}


def _without_vectors(people: People) -> People:
    nothing = np.empty((len(people.seen), 0), np.float32)
    return replace(people, seen=replace(people.seen, vectors=nothing, movement=nothing))
