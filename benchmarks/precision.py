"""What each precision, and --fast, cost in accuracy.

    python benchmarks/precision.py --data DIR int8 int8+fast bf16 fp32 [--every 1]

Encodes the test photos, and compares them with the fp32 reference vectors in DIR/embeddings, by
cosine and by top-1 with the plain prompt.
"""

import argparse
import os
from pathlib import Path

import numpy as np

from gerund.encoders.hub import DEFAULT_MODEL, model_settings
from gerund.encoders.openvino.siglip import SiglipEncoder
from gerund.media.photos import open_photo
from gerund.model.actions import Action
from gerund.model.arrays import unit


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="+")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--every", type=int, default=1, help="take every n-th photo")
    options = parser.parse_args()
    for setting in options.settings:
        os.environ["GERUND_PRECISION"], _, fast = setting.partition("+")
        encoder = SiglipEncoder(
            DEFAULT_MODEL, model_settings(DEFAULT_MODEL, "config.json"), bool(fast)
        )
        figures = []
        for folder in sorted((options.data / "photos").iterdir()):
            with np.load(options.data / "embeddings" / f"{folder.name}-test.npz") as arrays:
                paths, reference = arrays["paths"], unit(arrays["vectors"])
            names, truth = np.unique(
                [Path(path).parent.name for path in paths], return_inverse=True
            )
            texts = encoder.encode_phrases(
                [f"this is a photo of {Action(x).words}." for x in names]
            )
            paths, reference, truth = (x[:: options.every] for x in (paths, reference, truth))
            own = encoder.encode_images(open_photo(options.data / x, encoder.size) for x in paths)
            top1 = [100 * np.mean((x @ texts.T).argmax(1) == truth) for x in (own, reference)]
            figures.append([np.mean(np.sum(own * reference, axis=1)), *top1])
            show(setting, folder.name, *figures[-1])
        show(setting, "mean", *np.mean(figures, axis=0))


def show(setting, name, cosine, top1, reference):
    print(
        f"{setting} {name}: cosine {cosine:.4f}, top-1 {top1:.2f} (fp32 {reference:.2f})",
        flush=True,
    )


if __name__ == "__main__":
    main()
