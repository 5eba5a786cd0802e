"""Fit the model that predicts the vector of "a person is ACTION PLACE" from a few such phrases.

    python training/places.py --data DIR

It learns from text alone: the shipped lists' names, each in some of the places of places.txt, which
a model wrote. Training photos only say which directions matter. Run it again when those
lists change, and training/frames.py afterwards.
"""

import csv
from pathlib import Path

import numpy as np
import torch
from action_sets import SETS, data_folder, load, save_arrays

from gerund.encoders.loading import load_encoder
from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.recognizers.zero_shot.places import ANCHORS, FILE, PLAIN, read_in
from gerund.recognizers.zero_shot.vocabulary import DATA, glossary, vocabulary

HERE = Path(__file__).parent
PLACES = (HERE / "places.txt").read_text("utf-8").splitlines()
EACH, RANK, EPOCHS, BATCH, RATE = 40, 512, 24, 16, 4e-3


def known_actions():
    with (HERE / "movement_traits.csv").open(encoding="utf-8") as file:
        moving = [Action(row["action"]) for row in csv.DictReader(file)]
    names = dict.fromkeys(action.words for action in (*glossary(), *vocabulary(), *moving))
    return list(map(Action, names))


def read_some(actions, encoder):
    """Each action's places, and its vectors in them."""
    random = np.random.default_rng(0)
    chosen = np.stack([random.permutation(len(PLACES))[:EACH] for _ in actions])
    pairs = zip(actions, chosen, strict=True)
    return chosen, np.vstack([read_in([PLACES[n] for n in own], [x], encoder) for x, own in pairs])


def importance(data):
    """An error counts for more along the directions in which photos vary."""
    photos = np.vstack([load(data, name, "train").photos for name in ("flickr8k", *SETS)])
    variances, directions = np.linalg.eigh(photos.T @ photos / len(photos))
    return np.float32(directions * (np.clip(variances, 1e-5, 0.02) / 0.002) ** 0.25)


def fit(anchored, chosen, vectors, weights):
    torch.manual_seed(0)
    centre, dim = anchored.mean(axis=0), anchored.shape[-1]
    rest = vectors - (anchored - centre).mean(axis=1, keepdims=True)
    usual = np.stack([rest[chosen == place].mean(axis=0) for place in range(len(PLACES))])
    arrays = (anchored - centre, chosen, vectors - usual[chosen], unit(usual - usual.mean(axis=0)))
    inputs, places, targets, kinds = map(torch.tensor, arrays)
    mixes = torch.full((len(PLACES), len(ANCHORS)), 0.22)
    down, up = (torch.randn(RANK, dim) * spread for spread in (0.02, 0.002))
    # Places that read alike get like gates, which the few phrases of each would not teach.
    gating, opening = torch.randn(dim, RANK) / 2, torch.full((RANK,), 0.5)
    free = [x.requires_grad_() for x in (mixes, down, up, gating, opening)]
    optimiser = torch.optim.AdamW(free, RATE, weight_decay=0.05)
    steps = EPOCHS * -(-len(inputs) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=steps)
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(inputs)).split(BATCH):
            own, at = inputs[rows], places[rows]
            codes = torch.nn.functional.dropout(own.mean(1), 0.05) @ down.T
            changes = 0.3 * (codes[:, None] * (kinds @ gating + opening)[at]) @ up
            errors = (changes + mixes[at] @ own - targets[rows]) @ torch.tensor(weights)
            optimiser.zero_grad()
            errors.square().sum(-1).mean().backward()
            optimiser.step()
            schedule.step()
    learned = {"mixes": mixes, "down": down, "gates": 0.3 * (kinds @ gating + opening), "up": up}
    return {"usual": usual, "centre": centre} | {x: y.detach().numpy() for x, y in learned.items()}


def main():
    data, encoder, actions = data_folder(__doc__), load_encoder(), known_actions()
    arrays = fit(read_in(ANCHORS, actions, encoder), *read_some(actions, encoder), importance(data))
    arrays["postures"] = read_in(ANCHORS, list(map(Action, PLAIN)), encoder)
    for name, listed in (("glossary", glossary()), ("tree", vocabulary())):
        entries = read_in(ANCHORS, [Action(entry.words) for entry in listed], encoder)
        arrays[name] = (entries - arrays["centre"]).mean(axis=1)
    save_arrays(arrays, DATA / encoder.space / FILE)


if __name__ == "__main__":
    main()
