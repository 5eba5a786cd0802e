"""Choose α and the visualness threshold on a third of the Flickr8k training photos, held out."""

import argparse
from pathlib import Path

import numpy as np

from gerund.concepts.captioned import read_captioned
from gerund.concepts.clustering import NEIGHBOURS, Embed, represent
from gerund.concepts.corpus import Corpus
from gerund.concepts.visualness import ridge, visualness
from gerund.library.workspace import Workspace
from gerund.model.metrics import auroc


def report(corpus: Corpus, embed: Embed) -> None:
    rng = np.random.default_rng(0)
    held = rng.permutation(len(corpus.photos)) % 3 == 0
    seen, unseen = corpus.vectors[~held], corpus.vectors[held]
    concepts = [concept for concept, rows in corpus.concepts.items() if len(rows) >= 9]
    has = np.stack([np.isin(np.arange(len(held)), corpus.concepts[c]) for c in concepts])
    usable = (has[:, ~held].sum(1) >= 4) & (has[:, held].sum(1) >= 2)
    concepts, has = [c for c, keep in zip(concepts, usable, strict=True) if keep], has[usable]

    scores = np.array([visualness(seen, np.flatnonzero(row[~held]), rng) for row in has])
    learnable = np.array([auroc(unseen @ ridge(seen, r[~held]), r[held]) >= 0.8 for r in has])
    print("threshold: how often it foretells a held-out AUROC of 0.8 (mean of the two rates)")
    for threshold in np.arange(0.3, 0.75, 0.05):
        kept = scores >= threshold
        print(f"  {threshold:.2f}: {(kept[learnable].mean() + (~kept)[~learnable].mean()) / 2:.3f}")

    # Concepts that belong together are said of the same photos.
    together = has[:, held].astype(float) @ has[:, held].T
    overlap = together / np.sqrt(np.outer(together.diagonal(), together.diagonal()))
    means = np.stack([seen[row[~held]].mean(0) for row in has])
    print("α: the overlap of neighbours' held-out photos")
    for alpha in np.arange(0, 1.05, 0.1):
        points = represent(concepts, means, embed, alpha)
        nearest = np.argsort(-(points @ points.T), axis=1)[:, 1 : NEIGHBOURS + 1]
        print(f"  {alpha:.1f}: {np.take_along_axis(overlap, nearest, 1).mean():.4f}")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--data", type=Path, required=True)
    folder = arguments.parse_args().data / "captions/flickr8k"
    with Workspace() as workspace:
        captioned = read_captioned(folder / "train.token.txt", folder / "images")
        report(captioned.encode(workspace), workspace.encoder.encode_phrases)
