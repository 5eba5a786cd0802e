"""Name, find and explain what people are doing in photos and video.

>>> for result in gerund.tag("photos", "reading, cooking"):
...     print(result.path, result.action)

Each function is one short call. A program that makes many keeps a `Gerund`, whose methods they are.
"""

import importlib
import typing

from gerund.version import VERSION

__version__ = VERSION

# Each name loads on first use, so that `gerund --help` imports no numerical library.
_CALLS = {
    "tag": "tagging",
    "iter_tags": "tagging",
    "embed": "embedding",
    "index": "indexing",
    "search": "searching",
    "explain": "explaining",
    "discover": "discovering",
    "learn": "learning",
    "evaluate": "evaluating",
    "correct": "correcting",
    "export": "exporting",
}
_HOMES = {
    "Gerund": "session",
    "verb": "api.verbs",
    "serve": "web.server",
    "Action": "model.actions",
    "Annotation": "model.annotations",
    "Result": "model.result",
    "Results": "answering.listing",
    "Vectors": "model.vectors",
    "GerundError": "errors",
}
__all__ = [
    "Action",
    "Annotation",
    "Gerund",
    "GerundError",
    "Result",
    "Results",
    "Vectors",
    "correct",
    "discover",
    "embed",
    "evaluate",
    "explain",
    "export",
    "index",
    "iter_tags",
    "learn",
    "search",
    "serve",
    "tag",
    "verb",
]

if typing.TYPE_CHECKING:
    from gerund.answering.engine import short_call
    from gerund.answering.listing import Results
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
    from gerund.api.verbs import verb
    from gerund.errors import GerundError
    from gerund.model.actions import Action
    from gerund.model.annotations import Annotation
    from gerund.model.result import Result
    from gerund.model.vectors import Vectors
    from gerund.session import Gerund
    from gerund.web.server import serve

    tag = short_call(tagging.tag)
    iter_tags = short_call(tagging.iter_tags)
    embed = short_call(embedding.embed)
    index = short_call(indexing.index)
    search = short_call(searching.search)
    explain = short_call(explaining.explain)
    discover = short_call(discovering.discover)
    learn = short_call(learning.learn)
    evaluate = short_call(evaluating.evaluate)
    correct = short_call(correcting.correct)
    export = short_call(exporting.export)
else:

    def __getattr__(name: str) -> object:
        if name in _CALLS:
            call = getattr(importlib.import_module(f"gerund.api.{_CALLS[name]}"), name)
            found = importlib.import_module("gerund.answering.engine").short_call(call)
        elif name in _HOMES:
            found = getattr(importlib.import_module(f"gerund.{_HOMES[name]}"), name)
        else:
            raise AttributeError(f"module 'gerund' has no attribute {name!r}")
        return globals().setdefault(name, found)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
