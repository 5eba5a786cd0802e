"""Photos labelled with verbs, and their splits into seen and unseen verbs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from gerund.concepts.extraction_workers import extract_all
from gerund.concepts.words import uses, verb_lemma
from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.readers.captions import read_captions
from gerund.readers.labels import read_labels
from gerund.readers.text import read_text
from gerund.system.progress import Progress, silent
from gerund.verbs.dataset import Verbs

LAYOUTS = "Give --data a folder with photos/NAME/{train,test}/ACTION, or one in imSitu's layout."
UNSEEN_VERBS = 20
_FEWEST_PHOTOS = 4
_MOST_PHOTOS = 40
"""A verb's training photos are capped, or "wear" and "stand" would be much of the work."""
_IMSITU_LISTS = ("train_set.txt", "dev_set.txt", "test_set.txt")


@dataclass(frozen=True, slots=True)
class VerbPhoto:
    path: Path
    verb: str
    test: bool
    mentioned: frozenset[str] = frozenset()
    """Every verb that any of its captions has."""


@dataclass(frozen=True, slots=True)
class Split:
    seen: tuple[str, ...]
    unseen: tuple[str, ...]
    training: tuple[VerbPhoto, ...]
    test: tuple[VerbPhoto, ...]
    validation: tuple[str, ...] = ()
    """Verbs whose photos choose the settings and are not trained on. Else seen verbs take turns."""

    def among(self, readable: Container[Path]) -> Self:
        """Without the photos that could not be read."""
        training = tuple(photo for photo in self.training if photo.path in readable)
        test = tuple(photo for photo in self.test if photo.path in readable)
        shown = {photo.verb for photo in (*training, *test)}
        if lost := [v for v in (*self.seen, *self.validation, *self.unseen) if v not in shown]:
            raise GerundError(
                f'No photo of "{lost[0]}" can be read, and {len(lost) - 1} more verbs are in the '
                "same state. Check that the photos were unpacked in full."
            )
        return replace(self, training=training, test=test)


def verb_photos(data: Path, verbs: Collection[str], progress: Progress = silent) -> list[VerbPhoto]:
    """The photos under `data/photos` and `data/captions` that show one of `verbs`."""
    photos = []
    for part in ("train", "test"):
        for folder in sorted(data.glob(f"photos/*/{part}")):
            photos += [
                VerbPhoto(label.path, verb, part == "test")
                for label in read_labels(folder)
                if (verb := class_verb(str(label.action), verbs))
            ]
        for file in sorted(data.glob(f"captions/*/{part}.token.txt")):
            photos += _captioned(file, verbs, part == "test", progress)
    return photos


def class_verb(name: str, verbs: Collection[str]) -> str | None:
    """The verb of a class's name, if it is among `verbs`.

    That is its first -ing form ("rock climbing"), else its last word ("golf swing"), else its
    first word if that is more often a verb than a noun ("throw discus", but not "field hockey").
    """
    words = Action(name).words.split()
    candidates = [verb_lemma(word) for word in words if word.endswith("ing")][:1]
    if not any(candidates):
        candidates = [words[-1], *(w for w in words[:1] if uses(w, "v") > uses(w, "n"))]
    return next((verb for verb in candidates if verb in verbs), None)


def _captioned(
    file: Path, verbs: Collection[str], test: bool, progress: Progress
) -> Iterator[VerbPhoto]:
    """Each photo under the verb that most of its captions give a person, if at least two do."""
    captions = read_captions(file)
    votes: defaultdict[Path, Counter[str]] = defaultdict(Counter)
    found = extract_all([caption.text for caption in captions], progress)
    for caption, mentions in zip(captions, found, strict=True):
        votes[file.parent / "images" / caption.photo].update({m.concept.verb for m in mentions})
    photos_with = Counter(verb for counts in votes.values() for verb in counts)
    for path, counts in votes.items():
        # Of two verbs with equal votes, the rarer says more about the photo.
        ranked = [(-n, photos_with[v], v) for v, n in counts.items() if n >= 2 and v in verbs]
        if ranked:
            yield VerbPhoto(path, min(ranked)[2], test, frozenset(counts))


def random_split(photos: Sequence[VerbPhoto], seed: int) -> Split:
    """Hold out some verbs, and train on no photo for which any caption mentions one."""
    random = np.random.default_rng(seed)
    tested = Counter(photo.verb for photo in photos if photo.test)
    testable = sorted(verb for verb, count in tested.items() if count >= _FEWEST_PHOTOS)
    if len(testable) < 8:
        raise GerundError(
            f"Only {len(testable)} verbs have {_FEWEST_PHOTOS} test photos, and a split needs 8. "
            + LAYOUTS
        )
    unseen = set(random.permutation(testable)[: min(UNSEEN_VERBS, len(testable) // 3)].tolist())
    by_verb = defaultdict(list)
    for row in random.permutation(len(photos)):
        photo = photos[row]
        if not photo.test and photo.verb not in unseen and not photo.mentioned & unseen:
            by_verb[photo.verb].append(photo)
    seen = sorted(verb for verb, each in by_verb.items() if len(each) >= _FEWEST_PHOTOS)
    if len(seen) < 2:
        raise GerundError(f"Fewer than 2 verbs have {_FEWEST_PHOTOS} training photos. Add more.")
    return Split(
        tuple(seen),
        tuple(sorted(unseen)),
        tuple(photo for verb in seen for photo in by_verb[verb][:_MOST_PHOTOS]),
        tuple(photo for photo in photos if photo.test and photo.verb in unseen),
    )


def imsitu_folder(data: Path) -> Path | None:
    """The folder that holds imSitu's three lists: `data` itself, or `data/imsitu`."""
    places = (data, data / "imsitu")
    return next((place for place in places if (place / _IMSITU_LISTS[0]).is_file()), None)


def imsitu_split(folder: Path, classes: Sequence[str], verbs: Verbs, kept: set[str]) -> Split:
    """The paper's split: train and dev photos of the training verbs, test photos of the test verbs.

    `classes` are imSitu's verbs, in the order of the numbers in its lists. Only photos of
    the `kept` ones are used.
    """
    part_of = dict(zip(verbs.templates, verbs.splits, strict=True))
    if strangers := [verb for verb in classes if verb not in part_of]:
        raise GerundError(
            f'imSitu\'s verb "{strangers[0]}" is not in attributes.csv. Use the tables that '
            "match imSitu's classes, in verbs/imsitu."
        )
    photos = [photo for name in _IMSITU_LISTS for photo in _listed(folder / name, classes)]
    photos = [photo for photo in photos if photo.verb in kept]
    training = tuple(p for p in photos if not p.test and part_of[p.verb] != "test")
    test = tuple(p for p in photos if p.test and part_of[p.verb] == "test")

    def verbs_of(some: Sequence[VerbPhoto], part: str) -> tuple[str, ...]:
        return tuple(sorted({photo.verb for photo in some if part_of[photo.verb] == part}))

    seen, unseen = verbs_of(training, "train"), verbs_of(test, "test")
    if min(len(seen), len(unseen)) < 2:
        raise GerundError(
            f"The lists in {folder} have photos of {len(seen)} training and {len(unseen)} test "
            "verbs, and the experiment needs at least 2 of each. Use imSitu's full lists."
        )
    validation = verbs_of(training, "val")
    return Split(seen, unseen, training, test, validation)


def _listed(file: Path, classes: Sequence[str]) -> Iterator[VerbPhoto]:
    """Lines such as "adjusting_254.jpg 0". Photos lie in one folder, or in one for each verb."""
    names = ("of500_images_resized", "of500_images", "resized_256", "images")
    images = next((file.parent / name for name in names if (file.parent / name).is_dir()), None)
    if images is None:
        raise GerundError(f"{file.parent} has no photos. Put them in one of: {', '.join(names)}.")
    for number, line in enumerate(read_text(file).splitlines(), 1):
        if not line.strip():
            continue
        name, label = line.split()[0], line.split()[-1]
        if not label.isdecimal() or len(label) > 6 or int(label) >= len(classes):
            raise GerundError(
                f"{file}, line {number}: expected a photo's name, a space, and a verb's number "
                f"from 0 to {len(classes) - 1}."
            )
        nested = images / name.partition("_")[0] / name
        path = nested if nested.parent.is_dir() else images / name
        yield VerbPhoto(path, classes[int(label)], file.name == _IMSITU_LISTS[2])
