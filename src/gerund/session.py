"""The long-lived object."""

from gerund.answering.engine import Engine
from gerund.api import (
    correcting,
    discovering,
    embedding,
    evaluating,
    explaining,
    exporting,
    indexing,
    learning,
    searching,
    tagging,
)


class Gerund(Engine):
    """Keeps the encoder, the library and each action list ready between calls.

    Threads may share one. Its methods are the package's functions, with the same arguments.

    >>> with Gerund() as gerund:
    ...     vectors = gerund.embed("photos")
    ...     results = gerund.tag(vectors, "reading, cooking")
    """

    keeps_library = True

    tag = tagging.tag
    iter_tags = tagging.iter_tags
    embed = embedding.embed
    index = indexing.index
    search = searching.search
    explain = explaining.explain
    discover = discovering.discover
    learn = learning.learn
    evaluate = evaluating.evaluate
    correct = correcting.correct
    export = exporting.export
