"""Naming the actions in photos and video."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from gerund.answering.deciding import STRICTNESS, decide
from gerund.answering.listing import Results, Stream
from gerund.answering.recognising import Recognition, RecognizerChoice
from gerund.encoders.loading import EncoderChoice
from gerund.errors import UnreadableFile
from gerund.library.corrections import Corrector
from gerund.library.entries import Entry
from gerund.library.store import as_vectors
from gerund.library.workspace import Source, Sources, as_image, as_list
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.result import Result
from gerund.readers.actions import ActionList
from gerund.system.progress import Progress, silent
from gerund.system.threads import sparing_cores


def tag(sources: Sources, actions: ActionList | None = None, **options: Any) -> Results:
    """A result for each photo and video, in order. The options are those of `iter_tags`."""
    stream = iter_tags(sources, actions, **options)
    return Results(stream, stream.summary)


def iter_tags(
    sources: Sources,
    actions: ActionList | None = None,
    *,
    recognizer: RecognizerChoice = None,
    top: int = 5,
    strictness: float = STRICTNESS,
    multi: bool = False,
    regions: bool = False,
    attributes: bool = False,
    encoder: EncoderChoice = None,
    fast: bool = False,
    progress: Progress = silent,
) -> Stream:
    """Give each result as soon as it is ready, in memory that does not grow with the folder.

    `sources` are files, folders, Pillow images or arrays. `actions` is a list of names, a string of
    them between commas, or the `Path` of a file. `multi` gives each action its own probability,
    `regions` also scores crops, and `attributes` adds what the photo shows of the verb attributes.
    """
    recognition = Recognition(actions, recognizer, encoder, fast, progress)
    listed = as_list(sources)
    total = recognition.workspace.count(listed)
    tagger = Tagger(recognition, top, strictness, multi, regions, attributes)
    _ = recognition.scorer  # Text first: its model can then make room for the photos' one.

    def results() -> Iterator[Result]:
        with recognition.workspace as workspace:
            for entries in workspace.batches(listed, total):
                yield from tagger.results(entries)

    return Stream(results(), recognition.workspace.summary, recognition.actions)


@dataclass
class Tagger:
    """Turns indexed files into answers. The user's corrections win."""

    recognition: Recognition
    top: int = 5
    strictness: float = STRICTNESS
    multi: bool = False
    regions: bool = False
    attributes: bool = False

    def results(self, entries: Sequence[Entry]) -> Iterator[Result]:
        photos = [entry for entry in entries if entry.kind == "photo" and not entry.error]
        with sparing_cores() if any(entry.encoded for entry in entries) else nullcontext():
            answers = iter(self._photos(photos) if photos else ())
        for entry in entries:
            if entry.error:
                result = Result(error=entry.error)
            else:
                result = next(answers) if entry.kind == "photo" else self._video(entry)
                result = self._correct(result, entry.digest)
            yield replace(result, path=entry.path or None)

    def _photos(self, photos: list[Entry]) -> list[Result]:
        vectors = as_vectors([entry.packed for entry in photos if entry.packed])
        if self.regions:
            results = [self._regions(entry) for entry in photos]
        else:
            scores = self.recognition.scorer(vectors)
            results = decide(scores, self.recognition.actions, **self._deciding)
        if not self.attributes:
            return results
        from gerund.verbs.schema import describe

        read = zip(results, self._read_attributes(vectors), strict=True)
        return [replace(result, attributes=describe(row)) for result, row in read]

    def _regions(self, entry: Entry) -> Result:
        from gerund.answering.regions import find_regions

        recognition, workspace = self.recognition, self.recognition.workspace
        source: Source = entry.picture or entry.path
        try:
            image = as_image(source, 2 * workspace.encoder.size)
        except UnreadableFile as error:
            workspace.summary.errors.append(failed := Result(entry.path, error=str(error)))
            return failed
        return find_regions(
            image,
            recognition.scorer,
            recognition.actions,
            workspace.encoder,
            entry.vector,
            top=self.top,
            strictness=self.strictness,
        )

    def _video(self, entry: Entry) -> Result:
        from gerund.answering.videos import tag_video

        recognition, workspace = self.recognition, self.recognition.workspace
        return tag_video(
            workspace.library,
            workspace.encoder,
            entry.digest,
            recognition.scorer,
            recognition.actions,
            **self._deciding,
        )

    @property
    def _deciding(self) -> dict[str, Any]:
        tree = self.recognition.tree
        return {"top": self.top, "strictness": self.strictness, "multi": self.multi, "tree": tree}

    @cached_property
    def _correct(self) -> Corrector:
        return Corrector(self.recognition.actions, open_list=self.recognition.open_list)

    @cached_property
    def _read_attributes(self) -> Callable[[Embeddings], Matrix]:
        from gerund.recognizers.attributes.photos import attribute_reader

        workspace = self.recognition.workspace
        return attribute_reader(workspace.encoder, workspace.progress)
