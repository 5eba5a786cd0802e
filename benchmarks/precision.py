"""What each precision, and the first look of --fast, cost in accuracy.

    python benchmarks/precision.py --data DIR int8 int8+fast bf16 [--every 1] [--encoder NAME]

Encodes the test photos, and compares them with fp32 vectors, by cosine and by top-1 with the plain
prompt. The default model's fp32 vectors are those in DIR/embeddings.
"""

import argparse
import os
from functools import cache
from pathlib import Path

import numpy as np

from gerund.encoders.hub import DEFAULT_MODEL, model_settings
from gerund.encoders.openvino.siglip import SiglipEncoder
from gerund.media.photos import open_photo
from gerund.model.actions import Action
from gerund.model.arrays import unit


@cache
def encoder_of(model, setting):
    return SiglipEncoder(model, model_settings(model, "config.json"), setting.endswith("+fast"))


def encoded(model, setting, paths):
    os.environ["GERUND_PRECISION"] = setting.removesuffix("+fast")
    encoder = encoder_of(model, setting)
    return encoder.encode_images(open_photo(path, encoder.size) for path in paths)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="+")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--every", type=int, default=1, help="take every n-th photo")
    parser.add_argument("--encoder", default=DEFAULT_MODEL)
    options = parser.parse_args()
    model, figures = options.encoder, {setting: [] for setting in options.settings}
    for folder in sorted((options.data / "photos").iterdir()):
        with np.load(options.data / "embeddings" / f"{folder.name}-test.npz") as arrays:
            paths, reference = arrays["paths"], unit(arrays["vectors"])
        names, truth = np.unique([Path(path).parent.name for path in paths], return_inverse=True)
        prompts = [f"this is a photo of {Action(x).words}." for x in names]
        os.environ.pop("GERUND_PRECISION", None)
        texts = encoder_of(model, "text").encode_phrases(prompts)
        paths, reference, truth = (x[:: options.every] for x in (paths, reference, truth))
        paths = [options.data / path for path in paths]
        if model != DEFAULT_MODEL:
            reference = encoded(model, "fp32", paths)
        for setting, rows in figures.items():
            own = encoded(model, setting, paths)
            top1 = [100 * np.mean((x @ texts.T).argmax(1) == truth) for x in (own, reference)]
            rows.append([np.mean(np.sum(own * reference, axis=1)), *top1])
            show(setting, folder.name, *rows[-1])
    for setting, rows in figures.items():
        show(setting, "mean", *np.mean(rows, axis=0))


def show(setting, name, cosine, top1, reference):
    print(
        f"{setting} {name}: cosine {cosine:.4f}, top-1 {top1:.2f} (fp32 {reference:.2f})",
        flush=True,
    )


if __name__ == "__main__":
    main()
