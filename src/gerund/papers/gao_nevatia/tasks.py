"""What the concept-tree experiment trains and tests on."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gerund.concepts.captioned import Captioned, Parsed, read_captioned
from gerund.concepts.extraction import Concept, extract
from gerund.concepts.words import is_concrete, is_person, noun_lemma
from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.readers.captions import read_captions
from gerund.readers.labels import read_labels
from gerund.readers.photo_finder import PhotoFinder
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches

GENOME_DESCRIPTIONS = 52_931
GENOME_CATEGORIES = 45
_LEAST_TEST_PHOTOS = 5


@dataclass(frozen=True, slots=True)
class Labelled:
    actions: tuple[Action, ...]
    paths: list[Path]
    truth: NDArray[np.bool_]
    """(photos, actions)"""

    @classmethod
    def of(cls, labels: Iterable[tuple[Path, str]]) -> "Labelled":
        pairs = set(labels)
        paths, names = sorted({path for path, _ in pairs}), sorted({name for _, name in pairs})
        truth = np.array([[(path, name) in pairs for name in names] for path in paths])
        return cls(tuple(map(Action, names)), paths, truth)


@dataclass(frozen=True, slots=True)
class Task:
    train: Captioned
    tests: dict[str, Labelled]
    note: str


def flickr_task(data: Path, progress: Progress = silent) -> Task:
    flickr = data / "captions" / "flickr8k"
    tests = {"flickr8k": flickr / "test-actions.csv", "stanford40": data / "photos/stanford40/test"}
    for path in (flickr / "train.token.txt", flickr / "images", *tests.values()):
        if not path.exists():
            raise GerundError(f"{path} is missing. Give --data a folder laid out with it there.")
    return Task(
        read_captioned(flickr / "train.token.txt", flickr / "images", progress),
        {
            name: Labelled.of((label.path, str(label.action)) for label in read_labels(path))
            for name, path in tests.items()
        },
        "Trained on Flickr8k's captions in place of Visual Genome's. Flickr8k's test labels come "
        "from keyword rules, and are model-labelled.",
    )


def genome_task(folder: Path, progress: Progress = silent) -> Task:
    """The paper's task, from `region_descriptions.json` and the image folders beside it."""
    finder = PhotoFinder(folder)
    described: dict[str, list[str]] = {}
    for name, text in read_captions(folder / "region_descriptions.json"):
        # Most regions name no person, which is far cheaper to see than to parse.
        has_person = any(is_person(noun_lemma(word)) for word in text.lower().split()[:4])
        if has_person and (photo := finder.find(name)):
            described.setdefault(photo, []).append(text.strip())
    photos = sorted(described)
    random.Random(0).shuffle(photos)

    train: dict[str, list[Parsed]] = {}
    test: dict[str, list[Parsed]] = {}
    count = 0
    for batch in batches(photos, 256):
        progress("Parsing regions", count, GENOME_DESCRIPTIONS)
        parsed = iter(extract([text for photo in batch for text in described[photo]]))
        for place, photo in enumerate(batch):
            if said := [(text, each) for text in described[photo] if (each := next(parsed))]:
                (train if place % 4 else test)[photo] = said
                count += len(said) * bool(place % 4)
        if count >= GENOME_DESCRIPTIONS:
            break
    progress("Parsing regions", GENOME_DESCRIPTIONS, GENOME_DESCRIPTIONS)

    shown = [
        (folder / photo, concept.name)
        for photo, said in test.items()
        for concept in {each.concept for _, mentions in said for each in mentions}
        if _is_category(concept)
    ]
    common = sorted(Counter(name for _, name in shown).items(), key=lambda x: (-x[1], x[0]))
    names = {name for name, size in common[:GENOME_CATEGORIES] if size >= _LEAST_TEST_PHOTOS}
    if len(names) < 2:
        raise GerundError(
            f"{folder} has too few described photos to test on. Unzip Visual Genome's images "
            "beside its region_descriptions.json."
        )
    return Task(
        Captioned(folder, train),
        {"visual genome": Labelled.of(pair for pair in shown if pair[1] in names)},
        "The categories are the test split's commonest verb-object pairs. The paper's authors "
        "also pruned theirs and added labels by hand.",
    )


def _is_category(concept: Concept) -> bool:
    """A plain verb-object pair with a visual meaning, so not "do thing". Clothes are no action."""
    return not concept.link and concept.verb != "wear" and is_concrete(concept.object)
