"""Finding photos and scenes by words or by example."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from gerund.answering.engine import Engine
from gerund.answering.listing import Results
from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.errors import GerundError
from gerund.library.workspace import Looking, Workspace
from gerund.media.files import require_paths
from gerund.model.result import Result
from gerund.retrieval.filters import Place, When, attribute_masks, spellings, to_scope, verb_traits
from gerund.retrieval.index import SearchIndex, TraitFilter, Traits
from gerund.retrieval.queries import Term, split_terms, terms_with_paths, to_query
from gerund.retrieval.ranking import EDITED, Finders, Hit, rank
from gerund.retrieval.scope import Scope, is_remote
from gerund.upkeep.vectors import holds

if TYPE_CHECKING:
    from gerund.people.finding import PeopleFinder

NO_MATCH = "Nothing matches well; this is only the nearest."

log = logging.getLogger("gerund")


class Searcher:
    """Searches one library, again and again. Threads may share it, also while indexing runs."""

    def __init__(
        self, workspace: Workspace, index: SearchIndex | None = None, finders: Finders | None = None
    ) -> None:
        """It finds people if `index` is one of people, and then only those of `finders`."""
        self.workspace, self._finders = workspace, finders
        self.index = index or SearchIndex(workspace.library, workspace.encoder.identity)

    def search(self, query: Term, **options: Any) -> Results:
        """The `hits` for a query, as results."""
        return Results(map(_result, self.hits(query, **options)))

    def hits(
        self,
        query: Term,
        *,
        top: int = 20,
        but_not: Term | Sequence[Term] = (),
        within: Place | Iterable[Place] = (),
        since: When = None,
        until: When = None,
        attributes: str | Sequence[str] = (),
        kind: str | None = None,
        files: ArrayLike | None = None,
        min_score: float | None = None,
    ) -> list[Hit]:
        """The best matches, best first. A string is always words here, and never a path.

        `files` limits the search to these ids of the library's `files` table.
        """
        _require_top(top)
        scope = to_scope([_several(within)], since, until, kind, files)
        masks = attribute_masks(_several(attributes))
        return self.find(split_terms(query, _several(but_not)), top, scope, masks, min_score)

    def find(
        self,
        terms: Sequence[Term],
        top: int,
        scope: Scope,
        masks: tuple[int, ...],
        min_score: float | None,
    ) -> list[Hit]:
        """`hits`, for arguments that have been read and checked."""
        if (dimensions := self.index.dimensions()) is None:
            return []
        asked = to_query(self.workspace, terms, dimensions)
        wanted = TraitFilter(self._verb_traits, masks) if masks else None
        progress = self.workspace.progress
        ranking = rank(self.index, asked.direction, top, scope, wanted, progress, self._finders)
        if ranking.missing:
            more = len(ranking.missing) - 1
            log.warning(
                "Left out matches that are no longer on disk: %s%s. "
                "If they are gone for good, run: gerund library forget --missing",
                min(ranking.missing),
                f" and {more} more" if more else "",
            )
        hits = [hit for hit in ranking.hits if min_score is None or hit.score >= min_score]
        if any(asked.matches(hit.vector) for hit in hits):
            return hits
        return [replace(hit, warning=NO_MATCH) for hit in hits]

    def refresh(self) -> None:
        """Do now what the next search would have to: index each full block of new rows."""
        progress = self.workspace.progress
        self.index.files.save(progress)
        self.index.vectors.save(progress)
        SearchIndex(self.index.library, self.index.identity, people=True).vectors.save(progress)
        # Other encoders read attributes slowly, so that waits until someone asks for it.
        if self.workspace.encoder.space == DEFAULT_SPACE:
            self.index.traits(self._verb_traits).save(progress)

    @cached_property
    def _verb_traits(self) -> Traits:
        return verb_traits(self.workspace.encoder)


def search(
    engine: Engine,
    query: Term,
    paths: Place | Iterable[Place] = (),
    *,
    top: int = 20,
    but_not: Term | Sequence[Term] = (),
    within: Place | Iterable[Place] = (),
    since: When = None,
    until: When = None,
    attributes: str | Sequence[str] = (),
    kind: str | None = None,
    min_score: float | None = None,
    **looking: Unpack[Looking],
) -> Results:
    """Find photos and scenes of video, best first.

    `query` and `but_not` take words, or an example photo as a path, an image or an array. With
    `paths`, what is new there is indexed first, and only they are searched; `within` narrows the
    search to folders without indexing. `since` and `until` take a year, a month or a day, and both
    are included. `attributes` takes filters such as "motion=high", "social" and "legs".

    With `people` or `boxes`, each result is a person, and has their `person` and `box`.
    If nothing matches well, the nearest come back, each with `NO_MATCH` as its `warning`.
    """
    require_no_second_look(looking, "search")
    people = looking.get("people") or looking.get("boxes") is not None
    with engine.workspace(**looking) as workspace:
        places, finders = _several(paths), None
        # With none of these, all stored people are searched, however they were found.
        if people and (places or any(looking.get(x) is not None for x in ("boxes", "detector"))):
            finder = cast("PeopleFinder", workspace.finder)
            places, finders = places or finder.paths, finder.found
        # Everything that can be wrong with the call shows before hours of indexing, not after.
        scope = to_scope([places, _several(within)], since, until, kind, None)
        masks = attribute_masks(_several(attributes))
        terms = terms_with_paths(query, _several(but_not))
        _require_top(top)
        require_paths(_local(within))
        _require_query_first(query, local := _local(places))
        for _ in workspace.batches(local) if local else ():
            pass
        key = (workspace.library, workspace.encoder.identity, people)
        searcher = Searcher(workspace, engine.keep(key, lambda: SearchIndex(*key)), finders)
        if not places and searcher.index.dimensions() is None:
            encoder = workspace.encoder
            raise GerundError(
                f"The library holds {'no people' if people else 'nothing'} from {encoder.name}"
                f"{' with --fast' * encoder.fast}. "
                f"Give a PATH to search, or run: gerund index PATH{' --people' * people}"
            )
        for folder in _several(within):
            if not places and not holds(workspace.library, spellings([folder])):
                log.warning("%s is not in the library. Give it as a PATH, to index it.", folder)
        hits = searcher.find(terms, top, scope, masks, min_score)
    if not hits:
        log.warning("Nothing matches. Loosen the filters, or index more folders.")
    elif hits[0].warning == NO_MATCH:
        log.warning("Nothing matches the query well. These are only the nearest.")
    for path in dict.fromkeys(hit.path for hit in hits if hit.warning == EDITED):
        log.warning("%s: %s", path, EDITED)
    return Results(map(_result, hits), workspace.summary)


def require_no_second_look(looking: Looking, call: str) -> None:
    if looking.get("best"):
        raise GerundError(f"`best` is for doubtful answers, and `{call}` gives none. Leave it out.")


def _result(hit: Hit) -> Result:
    fields = ("path", "score", "start", "end", "warning", "person", "box")
    return Result(**{name: getattr(hit, name) for name in fields})


def _local(places: Place | Iterable[Place]) -> list[str]:
    names = map(os.fspath, _several(places))
    return [os.path.expanduser(name) for name in names if not is_remote(name)]


def _require_query_first(query: Term, paths: list[str]) -> None:
    """Words and paths get mixed up when quotes are forgotten, or the folder is put first."""
    usage = 'The query comes first, in quotes: gerund search "riding a horse" PATH'
    if isinstance(query, str) and os.path.dirname(query) and os.path.isdir(query):
        raise GerundError(f"{query} is a folder. {usage}")
    for path in paths:
        if not (os.path.lexists(path) or os.path.dirname(path)):
            raise GerundError(f"{path} does not exist. {usage}")


def _require_top(top: int) -> None:
    if top < 1:
        raise GerundError(f"--top is {top}, and must be at least 1.")


def _several(given: Any) -> list[Any]:
    """One value or many, as a list."""
    return (
        [given]
        if isinstance(given, str | np.ndarray) or not isinstance(given, Iterable)
        else [*given]
    )
