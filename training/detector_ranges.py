"""Measure the activation ranges that let the default detector's ResNet run in int8, and
which of its transformer's feed-forward units matter.

    python training/detector_ranges.py FOLDER...

The shipped file came from training photos of Stanford40, UCF101 and HAR15.
"""

import argparse
import random
from collections import defaultdict

import numpy as np
import torch
from plain_detr import BACKBONE, PlainDetr
from safetensors.numpy import save_file

from gerund.media.files import find_media
from gerund.media.photos import open_photo
from gerund.people.detr.detector import RANGES, prepare
from gerund.people.loading import load_detector

MARGIN = 1.1
FLOOR = 0.25
"""Of a layer's wide channels. One that these photos hardly stirred may yet matter in others."""
KEPT = 0.999
"""Of the energy that a feed-forward layer puts out. About half of the units carry it."""


def units_that_matter(squares, weight):
    energy = squares * np.square(weight).sum(axis=0)
    order = np.argsort(-energy)
    count = np.searchsorted(np.cumsum(energy[order]), KEPT * energy.sum()) + 1
    return np.sort(order[: -(-count // 64) * 64]).astype(np.int16)  # Kernels work in blocks.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--photos", type=int, default=64)
    options = parser.parse_args()

    seen, squares = defaultdict(list), defaultdict(float)

    def watch(name, inputs):
        if name.endswith("fc2"):
            squares[name] += inputs.flatten(0, -2).square().mean(0).numpy()
        if ("conv" in name.split(".")[-1] or "input" in name) and name != f"{BACKBONE}.conv1":
            inputs = inputs.flatten(0, -2)
            seen[name].append(torch.stack([inputs.amax(0), inputs.mean(0)]).numpy())

    weights = load_detector().weights
    model = PlainDetr(weights.path, watch=watch)
    paths = sorted(found.path for found in find_media(options.folders) if found.kind == "photo")
    for path in random.Random(0).sample(paths, options.photos):
        model(prepare(open_photo(path))[None])
    table = {x: units_that_matter(squares[x], weights[f"{x}.weight"]) for x in squares}
    for name, rows in seen.items():
        high, mean = np.max(rows, axis=0)[0], np.mean(rows, axis=0)[1]
        high = MARGIN * np.maximum(high, FLOOR * np.percentile(high, 90))
        table[name] = np.stack([high, mean]).astype(np.float16)
    save_file(table, RANGES)


if __name__ == "__main__":
    main()
