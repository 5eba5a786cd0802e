"""Compare matching rules on held-out training photos, and see what limits the tree's gain.

Every row trains stage 2 from the same stage 1, on the photos that its rule matched.
"""

import argparse
from pathlib import Path

import numpy as np
from held_out import ACTIONS, Split, caption_counts

from gerund.concepts.captioned import text_vectors
from gerund.concepts.discovery import discover_tree
from gerund.concepts.matching import action_concept, label_matrix, match_nodes
from gerund.library.workspace import Workspace
from gerund.model.metrics import mean_average_precision
from gerund.model.odds import softmax
from gerund.papers.gao_nevatia.training import Trainer
from gerund.recognizers.captions.recognizer import logits

FEW = 3


def rules(trainer, tree, true):
    """Each rule's name and (photos, actions) labels."""
    corpus, scores, nodes = trainer.corpus, trainer.scores(ACTIONS), list(tree.walk())[1:]
    members = np.stack([np.isin(corpus.photos, node.images) for node in nodes])
    sizes = members.sum(1, keepdims=True)

    def climb(among, **near):
        return label_matrix(match_nodes(ACTIONS, among, corpus, scores, **near), len(scores)) > 0

    flat, chosen = climb(tree.leaves), climb(nodes)
    yield "flat", flat
    for near in (1, 0.9, 0.8):
        yield f"climb to {near}", climb(nodes, near=near)
    bounds = members @ scores / sizes - 2 * scores.std(0) / np.sqrt(sizes)
    exact = np.array([[x.name == action_concept(a).name for a in ACTIONS] for x in nodes])
    yield "lower confidence bound", (members.T @ exact | members[bounds.argmax(0)].T) & flat.any(0)

    yield "the tree's right photos only", flat | chosen & true
    yield "every right photo", flat | true & flat.any(0)
    # Only the action's own photos are thinned, so its parents add what they added before.
    order = np.random.default_rng(0).permutation(len(flat))
    few = np.zeros_like(flat)
    few[order] = flat[order] & (flat[order].cumsum(0) <= FEW)
    yield f"flat, {FEW} photos", few
    yield f"tree, {FEW} photos", few | chosen & ~flat


def report(split, trainer, tree, seeds):
    true, truth = caption_counts(split.corpus) > 0, caption_counts(split.held) > 1
    labelled, flat = truth.any(1), None
    for name, labels in rules(trainer, tree, true):
        flat = labels if flat is None else flat
        figures = []
        for seed in range(seeds):
            second = trainer.copy()
            second.rng = np.random.default_rng(seed)
            arrays = second.stage_2(ACTIONS, labels.astype(np.float32)).arrays(ACTIONS)
            scores = softmax(logits(arrays, split.held.vectors[labelled]))
            figures.append(100 * mean_average_precision(scores, truth[labelled]))
        added = labels & ~flat
        print(
            f"{name}: mAP {np.mean(figures):.1f} ± {np.std(figures, ddof=1):.1f};",
            f"{labels.sum()} photos, {(labels & true).sum()} right;",
            f"{added.sum()} added for {added.any(0).sum()} actions, {(added & true).sum()} right",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--encoder")
    parser.add_argument("--seeds", type=int, default=3)
    given, embed = parser.parse_args(), text_vectors(None)
    with Workspace(given.encoder) as workspace:
        split = Split(given.data, workspace)
    first = Trainer(split.corpus, embed).stage_1()
    print("stage 1's validation score:", np.round(first.curve, 3))
    report(split, first, discover_tree(split.corpus, embed).tree, given.seeds)
