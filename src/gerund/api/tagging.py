"""Naming the actions in photos and video."""

from collections.abc import Iterator
from typing import Unpack

from gerund.answering.engine import Engine
from gerund.answering.listing import Results, Stream
from gerund.answering.recognising import Asking, Recognition
from gerund.answering.tagger import Tagger, check_top
from gerund.library.sources import Sources, as_list
from gerund.model.result import Result
from gerund.readers.actions import ActionList


class Tagging(Asking, total=False):
    top: int | None
    attributes: bool


def tag(
    engine: Engine,
    sources: Sources,
    actions: ActionList | None = None,
    **options: Unpack[Tagging],
) -> Results:
    """Name what people are doing: a result for each photo and video, in order.

    `sources` are files, folders, Pillow images, arrays, a photo file's bytes or ready vectors.
    `actions` is a list of names, a string of them between commas, a mapping of names to
    descriptions or of groups to names, or the `Path` of a file. The options:

    top         how many scores to list (5), or None for all
    strictness  0 always answers; towards 1, only sure answers are given (0.5)
    closed      every file is known to show a listed action
    multi       several actions may be present at once
    people      find each person, and name their action
    boxes       your own boxes or tracks, in place of the detector's
    detector    another detector's hub name or folder
    attributes  add what the picture shows of the verb attributes
    recognizer  a file from `learn`, or the recognizer that it returned
    best, fast  take a second look at doubtful photos, or a cheaper first one
    encoder     another encoder's hub name or folder
    progress    a function of the stage's name, the steps done and the total
    """
    stream = iter_tags(engine, as_list(sources), actions, **options)
    return Results(stream, stream.summary, stream.actions)


def iter_tags(
    engine: Engine,
    sources: Sources,
    actions: ActionList | None = None,
    *,
    top: int | None = 5,
    attributes: bool = False,
    **asking: Unpack[Asking],
) -> Stream:
    """As `tag`, but each result comes when it is ready, and an iterator is read only as needed."""
    check_top(top)
    recognition = Recognition(engine, actions, **asking)
    workspace = recognition.workspace
    if not isinstance(sources, Iterator):
        sources = as_list(sources)
        workspace.count(sources, most=1)
    # Text first: its model can then make room for the photos' one.
    tagger = Tagger(recognition.pipeline, workspace, top, attributes)
    if workspace.counted_video:
        recognition.expect_video()

    def results() -> Iterator[Result]:
        with workspace:
            for entries in workspace.batches(sources):
                yield from tagger.results(entries)

    strictness = recognition.rules.strictness
    return Stream(results(), workspace.summary, recognition.actions, recognition.tree, strictness)
