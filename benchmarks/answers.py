"""The default recognizer on the test photos: accuracy, "none of these", and calibration.

    python benchmarks/answers.py --data DIR

Each figure is given for the shipped calibration, and for one fitted without the set in question.
"""

import re
import sys
from pathlib import Path

import numpy as np

from gerund.answering.deciding import STRICTNESS, answerable
from gerund.encoders.loading import load_encoder
from gerund.media.photos import open_photo
from gerund.model import metrics
from gerund.model.actions import Action
from gerund.readers.captions import read_captions
from gerund.readers.labels import read_labels
from gerund.recognizers.base import shown_scores
from gerund.recognizers.zero_shot.calibration import calibration
from gerund.recognizers.zero_shot.phrase_bank import phrase_bank
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer, calibrated_scorer
from gerund.recognizers.zero_shot.vocabulary import vocabulary

sys.path.insert(0, str(Path(__file__).parent.parent / "training"))
from action_sets import SETS, data_folder, draws, evidence_for, load, load_sets
from calibration import calibrate, captioned_pairs


def whole_list(bank, photos, known, weights):
    scores = calibrated_scorer(evidence_for(bank, known), weights)(photos.photos)
    shown = shown_scores(scores)
    best, right = shown.max(axis=1), shown.argmax(axis=1) == photos.labels
    figures = {"top-1": right.mean(), "ECE": metrics.calibration_error(best, right)}
    figures["ECE, 15 bins"] = metrics.calibration_error(best, right, 15)
    for strictness in (STRICTNESS, 0.75, 0.9):
        answered = answerable(scores.fits, best, strictness)
        figures[f"strictness {strictness}: answered"] = answered.mean()
        figures[f"strictness {strictness}: precision"] = right[answered].mean()
    return figures


def part_list(bank, photos, known, weights, size, unheard_of):
    rows = []
    for kept, rest in draws(len(photos.actions), size, 20):
        evidence = evidence_for(bank, known[kept], known[rest] if unheard_of else None)
        scores = calibrated_scorer(evidence, weights)(photos.photos)
        best, listed = shown_scores(scores).max(axis=1), np.isin(photos.labels, kept)
        answered = answerable(scores.fits, best)
        areas = [metrics.auroc(values, listed) for values in (scores.fits, best)]
        rows.append([*areas, answered[listed].mean(), 1 - answered[~listed].mean()])
        right = kept[scores.probabilities.argmax(axis=1)] == photos.labels
        rows[-1].append(metrics.calibration_error(best, right))
    names = ("AUROC of fits", "AUROC of the best score", "listed answered", "unlisted null", "ECE")
    return dict(zip(names, np.mean(rows, axis=0), strict=True))


def show(title, figures):
    print(f"\n{title:44}" + "".join(f"{name:>12}" for name in (*SETS, "mean")))
    for name in figures[0]:
        values = [row[name] for row in figures]
        print(f"  {name:42}" + "".join(f"{x:12.3f}" for x in (*values, np.mean(values))))


def several_actions(data, encoder, flickr):
    labels = read_labels(data / "captions/flickr8k/test-actions.csv")
    names = sorted({label.action for label in labels})
    files = sorted({label.path.name for label in labels})
    truth = np.zeros((len(files), len(names)), bool)
    for label in labels:
        truth[files.index(label.path.name), names.index(label.action)] = True
    by_name = dict(zip((Path(path).name for path in flickr.paths), flickr.photos, strict=True))
    actions = tuple(map(Action, names))
    scores = ZeroShotRecognizer(actions).scorer(actions, encoder)(
        np.stack([*map(by_name.get, files)])
    )
    print("\nFlickr8k's test actions (model-labelled, incomplete)")
    for multi in (False, True):
        shown = shown_scores(scores, multi)
        said = shown >= STRICTNESS
        print(
            f"  multi={multi}: mAP {metrics.mean_average_precision(shown, truth):.3f},",
            f"precision {truth[said].mean():.3f}, recall {said[truth].mean():.3f},",
            f"recall with several true {said[truth & (truth.sum(1) > 1)[:, None]].mean():.3f},",
            f"ECE {metrics.calibration_error(shown.ravel(), truth.ravel()):.3f}",
        )


def without_people(data, encoder, lists):
    """COCO's photos whose captions mention no person, against each list."""
    coco, folder = data / "captions/coco/captions.json", data / "captions/coco/images"
    people = re.compile(r"\b(man|men|woman|women|boy|girl|child|people|person)\b", re.I)
    captions = read_captions(coco)
    files = sorted(
        {x.photo for x in captions} - {x.photo for x in captions if people.search(x.text)}
    )
    photos = encoder.encode_images(open_photo(folder / file) for file in files)
    fits = [ZeroShotRecognizer(x).scorer(x, encoder)(photos).fits for x in lists]
    print(
        f"Of {len(files)} COCO photos with no people, null:", *(sum(x < STRICTNESS) for x in fits)
    )


def main():
    data, bank, encoder = data_folder(__doc__), phrase_bank(), load_encoder()
    train, test = load_sets(data, "train"), load_sets(data, "test")
    known = {name: bank.prototypes(test[name].actions, encoder) for name in SETS}
    captioned = captioned_pairs(data, bank, encoder)
    others = {name: [(train[x], known[x]) for x in SETS if x != name] for name in SETS}
    for title, weights in [
        ("shipped", dict.fromkeys(SETS, calibration())),
        ("set left out", {name: calibrate(bank, others[name], captioned) for name in SETS}),
    ]:
        cases = [(bank, test[name], known[name], weights[name]) for name in SETS]
        show(f"{title}: whole list", [whole_list(*case) for case in cases])
        for label, size, unheard_of in [
            ("half, rest unheard of", None, True),
            ("half", None, False),
            ("two actions", 2, False),
            ("one action", 1, False),
        ]:
            sizes = [size or (len(test[name].actions) + 1) // 2 for name in SETS]
            figures = [part_list(*x, n, unheard_of) for x, n in zip(cases, sizes, strict=True)]
            show(f"{title}: {label}", figures)

    flickr = load(data, "flickr8k", "test")
    score = ZeroShotRecognizer(vocabulary()).scorer(vocabulary(), encoder)
    answered = [score(x.photos).fits >= STRICTNESS for x in (*test.values(), flickr)]
    print(
        "\nAnswered from the vocabulary (the sets, then Flickr8k):",
        *(f"{x.mean():.3f}" for x in answered),
    )
    without_people(data, encoder, [*(x.actions for x in test.values()), vocabulary()])
    several_actions(data, encoder, flickr)


if __name__ == "__main__":
    main()
