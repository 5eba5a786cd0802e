"""Precision and recall of concept extraction on 200 model-labelled Flickr8k test captions."""

import argparse
import csv
from pathlib import Path

from gerund.concepts.extraction import extract

LABELS = Path(__file__).parents[1] / "tests/concepts/data/extraction-labels.csv"


def measure(data: Path, links: bool = False) -> tuple[float, float]:
    """Compare verbs and head nouns, and with `links` the particles and prepositions too."""

    def key(name: str) -> tuple[str, ...]:
        verb, *rest = name.split()
        verb, _, particle = verb.partition("_")
        return (verb, *rest[-1:], *((particle, *rest[:-1]) if links else ()))

    lines = (data / "captions/flickr8k/test.token.txt").read_text(encoding="utf-8").splitlines()
    texts = dict(line.split("\t") for line in lines)
    with LABELS.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    right = said = true = 0
    for row, mentions in zip(rows, extract([texts[row["caption"]] for row in rows]), strict=True):
        truth = {key(name) for name in row["concepts"].split(";") if name}
        found = {
            key(f"{c.verb} {link} {c.object.split()[-1]}" if c.object else f"{c.verb}_{link}")
            for c in (mention.concept for mention in mentions)
            for link in [c.link.replace(" ", "_")]
        }
        right, said, true = right + len(found & truth), said + len(found), true + len(truth)
    return right / said, right / true


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--data", type=Path, required=True)
    folder = arguments.parse_args().data
    for name, links in (("verb and object", False), ("with the preposition too", True)):
        print("{}: precision {:.3f}, recall {:.3f}".format(name, *measure(folder, links)))
