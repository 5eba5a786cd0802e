"""How well search ranks, leaves out and admits to finding nothing, on the test sets.

    python benchmarks/search_quality.py --data DIR

The weight of "but not" and the floor for a match were chosen on the training sets (--split train).
"""

import argparse
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.model.metrics import average_precision
from gerund.retrieval.queries import MATCHES_WORDS, to_query

# Keyword rules stand in for labels: a photo shows a thing if two of its five captions name it.
KEYWORDS = {
    "riding": r"\brid(e|es|ing)\b",
    "jumping": "jump|leap",
    "running": r"\brun",
    "swimming": "swim",
    "climbing": "climb",
    "sitting": r"\bsit",
    "walking": "walk",
    "playing with a ball": "ball",
    "a bike": "bik|bicycl|cycl",
    "water": "water|pool|lake|ocean",
    "a dog": r"\bdog",
    "a pool": "pool",
    "children": "child|kid|boy|girl",
    "snow": "snow",
    "a rock": "rock|cliff|mountain",
    "a bench": "bench",
    "the beach": "beach",
    "soccer": "soccer",
    "a skateboard": "skate",
    "a street": "street|sidewalk|city",
}
AVOIDED = {
    "riding": ["a bike"],
    "jumping": ["water", "a bike", "a skateboard"],
    "running": ["a dog", "children"],
    "swimming": ["a pool"],
    "climbing": ["a rock", "snow"],
    "sitting": ["a bench"],
    "the beach": ["children"],
    "playing with a ball": ["soccer"],
    "walking": ["a street", "snow"],
    "snow": ["jumping"],
}
WITHOUT_PEOPLE = (
    "a submarine under the ice, a spreadsheet, a giraffe, a volcano erupting, a plate of sushi, "
    "a circuit board, a galaxy, a penguin colony, a steam locomotive, a bowl of cherries, "
    "a coral reef, a map of Spain, an oil rig, a butterfly on a thistle, an x-ray of a hand, "
    "a windmill, a chess set, a combine harvester, a stained glass window, a sleeping lion"
).split(", ")


def load(data: Path, name: str) -> tuple[np.ndarray, list[Path]]:
    file = np.load(data / "embeddings" / f"{name}.npz")
    return unit(file["vectors"]), [Path(path) for path in file["paths"]]


def main(data: Path, split: str, workspace: Workspace) -> None:
    def scores(vectors: np.ndarray, *terms: str) -> np.ndarray:
        return vectors @ to_query(workspace, terms, vectors.shape[1]).direction

    print(
        "| Set | mAP | Right in the top 5 | Actions wrongly unmatched | Absent things unmatched |"
    )
    for name in ("stanford40", "ucf101", "har15"):
        vectors, paths = load(data, f"{name}-{split}")
        labels = np.array([Action(path.parent.name).words for path in paths])
        found = [(scores(vectors, str(words)), labels == words) for words in np.unique(labels)]
        mean_ap = np.mean([average_precision(*each) for each in found])
        right = np.mean([true[np.argsort(-score)[:5]].mean() for score, true in found])
        missed = sum(score.max() < MATCHES_WORDS for score, _ in found)
        absent = sum(scores(vectors, words).max() < MATCHES_WORDS for words in WITHOUT_PEOPLE)
        print(
            f"| {name} | {mean_ap:.3f} | {right:.3f} | {missed} of {len(found)} "
            f"| {absent} of {len(WITHOUT_PEOPLE)} |"
        )

    vectors, paths = load(data, f"flickr8k-{split}")
    captions = defaultdict(list)
    for line in (data / "captions/flickr8k" / f"{split}.token.txt").read_text().splitlines():
        captions[line.partition("#")[0]].append(line.partition("\t")[2].lower())
    named = {
        thing: np.array([sum(bool(re.search(rule, x)) for x in captions[p.name]) for p in paths])
        for thing, rule in KEYWORDS.items()
    }
    for terms in (1, 2):
        precisions, leaks = [], []
        for wanted, unwanted in ((a, b) for a, others in AVOIDED.items() for b in others):
            score = scores(vectors, *(wanted, unwanted)[:terms])
            good = (named[wanted] >= 2) & (named[unwanted] == 0)
            sure = good | (named[wanted] == 0) | (named[unwanted] >= 2)
            precisions.append(average_precision(score[sure], good[sure]))
            leaks.append((named[unwanted][np.argsort(-score)[:20]] > 0).mean())
        label = "A alone" if terms == 1 else "A but not B"
        print(f"{label}: mAP {np.mean(precisions):.3f}, B in {np.mean(leaks):.1%} of the top 20")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("train", "test"), default="test")
    given = parser.parse_args()
    main(given.data, given.split, Workspace())
