"""What outlasts one call: the choice of encoder, the open library, and scorers that are ready."""

import inspect
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, ClassVar, Concatenate, ParamSpec, Self, TypeVar, Unpack

from gerund.encoders.loading import EncoderChoice
from gerund.errors import GerundError
from gerund.library.store import Library
from gerund.library.workspace import Finder, Looking, Workspace
from gerund.system.progress import silent

MOST_KEPT = 32
Kept = TypeVar("Kept")
Arguments = ParamSpec("Arguments")


class Engine:
    """The first argument of every call in `api`. `gerund.Gerund` has those as its methods."""

    keeps_library: ClassVar[bool] = False

    def __init__(self, encoder: EncoderChoice = None, *, fast: bool = False) -> None:
        self.encoder, self._fast = encoder, fast
        self._library: Library | None = None
        self._kept: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.Lock()

    def workspace(self, **looking: Unpack[Looking]) -> Workspace:
        """For one call, whose own `encoder` and `fast` come before those given here."""
        if unknown := looking.keys() - Looking.__optional_keys__:
            raise TypeError(f"Gerund has no option '{min(unknown)}' here.")
        boxes, detector = looking.get("boxes"), looking.get("detector")
        if detector is not None and (boxes is not None or not looking.get("people")):
            raise GerundError("--detector goes with --people, and not with --boxes. Leave it out.")

        def finder(workspace: Workspace) -> Finder:
            from gerund.people.finding import PeopleFinder

            return PeopleFinder(
                workspace.library, workspace.encoder, workspace.progress, boxes, detector
            )

        return Workspace(
            looking.get("encoder") or self.encoder,
            looking.get("fast") or self._fast,
            looking.get("progress") or silent,
            best=looking.get("best", False),
            library=self._open_library if self.keeps_library else None,
            finder=finder if looking.get("people") or boxes is not None else None,
        )

    def keep(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """What was made for this key, if that was lately. Two threads may both make it."""
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
        made = make()
        with self._lock:
            self._kept[key] = made
            if len(self._kept) > MOST_KEPT:
                self._kept.popitem(last=False)
        return made

    def close(self) -> None:
        """Let go of the library and the scorers. A later call takes them up again."""
        with self._lock:
            self._kept.clear()
            if self._library:
                self._library.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def _open_library(self) -> Library:
        with self._lock:
            self._library = self._library or Library()
            return self._library


def short_call(call: Callable[Concatenate[Any, Arguments], Kept]) -> Callable[Arguments, Kept]:
    """A method of `Gerund` as a function, with an engine of its own for each call."""

    @wraps(call)
    def short(*arguments: Arguments.args, **options: Arguments.kwargs) -> Kept:
        return call(Engine(), *arguments, **options)

    signature = inspect.signature(call)
    rest = list(signature.parameters.values())[1:]
    short.__signature__ = signature.replace(parameters=rest)  # type: ignore[attr-defined]
    short.__module__ = "gerund"
    return short
