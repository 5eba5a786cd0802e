"""Files to their people, detecting and encoding only what the library has not seen."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from pathlib import Path

from PIL import Image

from gerund.encoders.base import Encoder
from gerund.errors import GerundError, UnreadableFile
from gerund.library.corrections import Corrections
from gerund.library.entries import Entry, blaming
from gerund.library.people import (
    FORGOTTEN,
    Findings,
    Key,
    keep_findings,
    stored_findings,
    stored_state,
)
from gerund.library.store import Library, require_unchanged
from gerund.model.people import People, Track
from gerund.model.track_fixes import fixed
from gerund.people.crops import VERSION, Picture
from gerund.people.given import Boxes, GivenBoxes, as_far_as, digest_of
from gerund.people.loading import DetectorChoice, load_detector
from gerund.people.photos import find_in_photo
from gerund.system.progress import Progress, silent
from gerund.system.threads import map_in_order

_GROUP = 256


@dataclass(slots=True)
class _Job:
    entry: Entry
    key: Key
    given: list[Track] | None = None
    findings: Findings | None = None
    is_new: bool = False

    @property
    def pending(self) -> bool:
        return not (self.entry.error or self.findings)


def finder_name(source: str) -> str:
    """What people are stored under, given a detector's identity or a digest of boxes."""
    return f"{source} {VERSION}"


class PeopleFinder:
    """Finds people with a detector, or takes them from the user's `boxes`."""

    def __init__(
        self,
        library: Library,
        encoder: Encoder,
        progress: Progress = silent,
        boxes: Boxes | None = None,
        detector: DetectorChoice = None,
    ) -> None:
        if boxes is not None and detector is not None:
            raise GerundError("Give --boxes or --detector, not both: your boxes need no detector.")
        self.library, self.encoder, self.progress = library, encoder, progress
        self._given = None if boxes is None else GivenBoxes(boxes)
        self._detector = load_detector(detector) if boxes is None else None
        self._corrections = Corrections()
        self._encoder_id = library.encoder_id(encoder)
        self._from_boxes: dict[bytes, set[str]] = defaultdict(set)

    @property
    def paths(self) -> list[str]:
        """The files that the user's boxes name."""
        return self._given.paths if self._given else []

    def found(self, digest: bytes, finder: str) -> bool:
        """Whether people that are stored under `finder` are the ones that this finder gives."""
        if self._detector:
            return finder == finder_name(self._detector.identity)
        return finder in self._from_boxes.get(digest, ())

    def batches(self, batches: Iterable[list[Entry]]) -> Iterator[list[Entry]]:
        """The same entries in order, each with `people`, stored by then, or an `error`."""
        groups = chain.from_iterable(map(self._groups, batches))
        for is_video, run in groupby(groups, lambda group: group[0].entry.kind == "video"):
            if is_video:
                done: Iterable[list[_Job]] = (self._watch(group) for group in run)
            else:
                done = map_in_order(self._look, run, self.encoder.workers)
            for group in done:
                yield [self._finished(job) for job in group]
        if self._given:
            self._given.require_all_used()

    def stored(self, digest: bytes) -> People | None:
        """What an earlier run found in some content, or None if none has looked at all of it."""
        paths = self.library.query("SELECT path, kind FROM files WHERE digest = ?", [digest])
        for path, kind in paths:
            entry = Entry(os.fsdecode(path), kind, digest)
            if self._given is None or self._given.names(entry.path) or len(paths) == 1:
                job = self._job(entry)
                return self._finished(job).people if job.findings else None
        return None

    def _groups(self, entries: list[Entry]) -> Iterator[list[_Job]]:
        """Runs of one kind of file, each with at most one that is new."""
        for _, run in groupby(entries, lambda entry: entry.kind):
            group = []
            for job in map(self._job, run):
                group.append(job)
                if job.pending or len(group) == _GROUP:
                    yield group
                    group = []
            if group:
                yield group

    def _job(self, entry: Entry) -> _Job:
        given = self._given.tracks(entry) if self._given else None
        finder = finder_name(self._detector.identity if self._detector else digest_of(given or []))
        job = _Job(entry, Key(self._encoder_id, entry.digest, finder), given)
        if given:
            self._from_boxes[entry.digest].add(finder)
        if given == []:
            job.findings = Findings()
        elif entry.digest and not entry.error:
            job.findings = stored_findings(self.library, job.key)
        return job

    def _look(self, group: list[_Job]) -> list[_Job]:
        for job in (job for job in group if job.pending):
            with blaming(entry := job.entry):
                side = self._detector.size if self._detector else 2 * self.encoder.size
                picture = Picture(partial(_decoded, entry), side)
                who = self._detector or job.given or []
                findings = find_in_photo(picture, who, self.encoder, entry.packed)
                if entry.digest:
                    require_unchanged(entry.path, entry.stamp)
                job.findings, job.is_new = findings, True
        return group

    def _watch(self, group: list[_Job]) -> list[_Job]:
        for job in (job for job in group if job.pending):
            with blaming(job.entry):
                self._read_video(job)
                job.findings = stored_findings(self.library, job.key)
                if job.findings is None:
                    raise UnreadableFile(FORGOTTEN)
        return group

    def _read_video(self, job: _Job) -> None:
        from gerund.media.video import open_video  # loads FFmpeg
        from gerund.people.following import DetectingFollower, Follower, GivenFollower
        from gerund.people.footage import find_in_video

        entry, state = job.entry, stored_state(self.library, job.key)
        if state.finished:  # A copy came earlier in this run.
            return
        follower: Follower
        if self._detector:
            follower = DetectingFollower(self._detector, self.encoder.workers, state.tracker)
        else:
            follower = GivenFollower(job.given or [])
        stage, since = f"Following people in {Path(entry.path).name}", state.read_until
        with open_video(Path(entry.path)) as video:
            length = max(round(video.duration or 0), 1)

            def tell(seconds: float) -> None:
                self.progress(stage, int(seconds), length if seconds < length else None)

            for findings in find_in_video(video, follower, self.encoder, state, tell):
                require_unchanged(entry.path, entry.stamp)
                keep_findings(self.library, job.key, findings, since)
                since = findings.state.read_until
        self.progress(stage, length, length)
        entry.encoded = True

    def _finished(self, job: _Job) -> Entry:
        entry, findings = job.entry, job.findings
        if findings is None or entry.error:
            return entry
        if job.is_new and entry.digest:
            keep_findings(self.library, job.key, findings)
        entry.encoded |= job.is_new
        entry.people = findings.people(entry.digest, entry.path or entry.picture)
        if job.given and entry.kind == "video":
            with blaming(entry):
                given = [as_far_as(track, findings.state.read_until) for track in job.given]
                tracks = tuple(given[trail.subject - 1] for trail in findings.trails)
                entry.people = replace(entry.people, tracks=tracks)
        fixes = self._corrections.held().fixes.get(entry.digest, ())
        entry.people = fixed(entry.people, [x for x in fixes if x.given == bool(self._given)])
        return entry


def _decoded(entry: Entry, side: int) -> Image.Image:
    from gerund.media.photos import open_photo

    return entry.picture or open_photo(entry.path, (side + 1) // 2)
