"""What to look for, and what to avoid, as one direction among the vectors."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gerund.errors import GerundError, UnreadableFile
from gerund.library.sources import as_image
from gerund.library.workspace import Workspace
from gerund.media.files import require_paths
from gerund.model.arrays import Matrix, unit
from gerund.readers.filenames import kind_by_name

Term = str | os.PathLike[str] | Image.Image | NDArray[Any]
"""Words, a photo (a path, an image or its pixels), or a photo's vector."""

MAX_CHARACTERS = 1000
MAX_TERMS = 20

AVOIDANCE = 0.6
"""The weight of a "but not" term. More drives out more of it, and more of the query with it."""
_PHOTO_SPREAD = 2.5  # similarities to a photo vary this much more than similarities to words
# Below these cosines, a photo seldom shows what the words say, or the example's kind of thing.
MATCHES_WORDS, MATCHES_PHOTO = 0.095, 0.6

_BUT_NOT = re.compile(r"(?i)\bbut\s+not\b")


@dataclass(frozen=True, slots=True)
class Query:
    direction: Matrix
    """What results are ranked by."""
    wanted: Matrix
    """The same, before anything was taken away."""
    floor: float

    def matches(self, vector: Matrix) -> bool:
        return bool(vector @ self.wanted >= self.floor)


def split_terms(query: Term, but_not: Sequence[Term]) -> list[Term]:
    """The wanted term, then the unwanted ones, those after "but not" in the words included."""
    terms: list[Term] = [query, *but_not]
    if any(isinstance(term, str) and len(term) > MAX_CHARACTERS for term in terms):
        raise GerundError(f"A query may have {MAX_CHARACTERS:,} characters at most. Shorten it.")
    if isinstance(query, str):
        wanted, *unwanted = (part.strip().strip(",;") for part in _BUT_NOT.split(query))
        # A query that is still being typed may end in "but not".
        terms[:1] = [wanted, *filter(None, unwanted)]
    if any(isinstance(term, str) and not term.strip() for term in terms):
        raise GerundError('The query is empty. Say what to look for, such as "riding a horse".')
    if len(terms) > MAX_TERMS:
        raise GerundError(f"A query may have {MAX_TERMS} terms at most. Leave some out.")
    return terms


def terms_with_paths(query: Term, but_not: Sequence[Term]) -> list[Term]:
    """`split_terms`, where text that ends as a photo's name does is that photo's path."""

    def photo_or_words(term: Term) -> Term:
        is_file = isinstance(term, str) and kind_by_name(term)
        return Path(os.path.expanduser(str(term))) if is_file else term

    one_file = isinstance(query, str) and os.path.isfile(query)  # its name may hold "but not"
    terms = split_terms(photo_or_words(query) if one_file else query, but_not)
    terms = [photo_or_words(term) for term in terms]
    for path in (os.fspath(term) for term in terms if isinstance(term, os.PathLike)):
        require_paths([path])
        if kind_by_name(path) == "video":
            raise GerundError(
                f"{path} is a video, and an example must be a photo. Save one of its frames and "
                f'give that, or search in it with words: gerund search "riding a horse" {path}'
            )
    return terms


def to_query(workspace: Workspace, terms: Sequence[Term], dimensions: int) -> Query:
    found = [_vector(workspace, term) for term in terms]
    if any(vector.shape != (dimensions,) or not np.isfinite(vector).all() for vector in found):
        raise GerundError(f"An example vector must hold {dimensions} finite numbers.")
    vectors = np.stack(found)
    spread = np.array([1 if isinstance(term, str) else _PHOTO_SPREAD for term in terms])
    # Unrelated terms add up like a random walk, hence the root.
    weights = AVOIDANCE * spread[0] / spread[1:] / np.sqrt(max(len(terms) - 1, 1))
    direction = unit(vectors[0] - weights @ vectors[1:])
    return Query(direction, vectors[0], MATCHES_WORDS if spread[0] == 1 else MATCHES_PHOTO)


def _vector(workspace: Workspace, term: Term) -> Matrix:
    if isinstance(term, str):
        words = " ".join(term.encode(errors="replace").decode().lower().split())
        return workspace.encoder.encode_phrases([words])[0]
    if isinstance(term, np.ndarray) and term.ndim == 1:
        return unit(term)
    encoder = workspace.encoder
    try:
        return encoder.encode_images([as_image(term, encoder.size)])[0]
    except (UnreadableFile, OSError) as error:
        name = os.fspath(term) if isinstance(term, os.PathLike) else "The example"
        raise GerundError(f"{name} cannot be used as an example photo: {error}") from error
