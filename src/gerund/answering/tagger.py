"""From indexed files to their results."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral

from gerund.answering.pipeline import Pipeline
from gerund.errors import GerundError, UnreadableFile
from gerund.library.entries import Entry
from gerund.library.workspace import Workspace, stills
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.result import Result
from gerund.system.threads import sparing_cores


def check_top(top: int | None) -> None:
    if top is not None and (not isinstance(top, Integral) or top < 1):
        raise GerundError(f"Cannot show the top {top} actions. Ask for 1 or more.")


@dataclass
class Tagger:
    pipeline: Pipeline
    workspace: Workspace
    top: int | None = 5
    attributes: bool = False

    def results(self, entries: Sequence[Entry]) -> Iterator[Result]:
        photos = [entry for entry in entries if entry.kind == "photo" and not entry.error]
        with sparing_cores() if any(entry.encoded for entry in entries) else nullcontext():
            answers = iter(self._photos(photos) if photos else ())
        for entry in entries:
            if entry.error:
                yield Result(entry.path or None, error=entry.error)
            elif entry.kind == "photo":
                yield next(answers)
            else:
                yield replace(self._video(entry), path=entry.path)

    def _photos(self, photos: list[Entry]) -> list[Result]:
        seen = stills(photos)
        people = [entry.people for entry in photos if entry.people]
        results = self.pipeline.photos(seen, self.top, people, [x.path or None for x in photos])
        if not self.attributes:
            return results
        return list(map(_described, results, self._read_attributes(seen.vectors)))

    def _video(self, entry: Entry) -> Result:
        try:
            footage = self.workspace.footage(entry.digest, entry.path)
        except UnreadableFile as error:
            self.workspace.summary.videos -= 1
            self.workspace.summary.errors.append(failed := Result(entry.path, error=str(error)))
            return failed
        with sparing_cores():  # The next video's frames may be in the encoder.
            result = self.pipeline.video(footage, self.top, entry.people)
        if not (self.attributes and len(seen := footage.seen)):
            return result
        chances = seen.seconds @ self._read_attributes(seen.vectors) / seen.seconds.sum()
        return _described(result, chances)

    @cached_property
    def _read_attributes(self) -> Callable[[Embeddings], Matrix]:
        from gerund.recognizers.attributes.photos import attribute_reader

        return attribute_reader(self.workspace.encoder, self.workspace.progress)


def _described(result: Result, chances: Matrix) -> Result:
    from gerund.verbs.schema import describe

    return replace(result, attributes=describe(chances))
