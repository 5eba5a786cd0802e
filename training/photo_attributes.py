"""Train the weights that read verb attributes from a photo, and score them on the test photos.

    python training/photo_attributes.py --data DIR

A photo's true attributes are those that Zellers and Choi's data gives its verb. The constants here
and the mixture's share were chosen by cross-validation on the training photos, with folds both by
photo and by verb.
"""

import argparse
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from gerund.concepts.words import gerund
from gerund.encoders.hub import DEFAULT_MODEL
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.papers.zellers_choi.zero_shot_data import verb_photos
from gerund.recognizers.attributes.photos import WEIGHTS, attribute_reader, read_attributes
from gerund.recognizers.attributes.tables import plain_prompt
from gerund.verbs.dataset import read_verbs
from gerund.verbs.download import verb_folder
from gerund.verbs.linear import fit_logistic
from gerund.verbs.schema import accuracies, most_likely
from gerund.verbs.shipped import predict_attributes

STRENGTH = 5.0
SHARPNESS = 100.0
AXES = 256
FOLDS = 5


def verb_prompts(verbs, encoder):
    """The verbs' prompts on their leading axes, and the attributes that `gerund verb` gives."""
    prompts = encoder.encode_phrases([plain_prompt(Action(gerund(verb))) for verb in verbs])
    prompts = prompts - prompts.mean(0)
    axes = np.linalg.svd(prompts, full_matrices=False)[2][:AXES].T
    attributes = predict_attributes(verbs)
    return {"axes": axes, "prompts": SHARPNESS * prompts @ axes, "attributes": attributes}


def classifier(vectors, codes, verbs):
    # Common verbs count for a little less, so that "play" and "stand" do not set the base rates.
    _, verb_of, counts = np.unique(verbs, return_inverse=True, return_counts=True)
    shares = counts[verb_of].astype(np.float32) ** -0.25
    mean = vectors.mean(0)
    model = fit_logistic(vectors - mean, codes, STRENGTH, shares / shares.mean())
    return {"mean": mean, "projection": model.weights, "offset": model.bias}


def most_frequent(codes):
    return np.array([np.bincount(column).argmax() for column in codes.T])


def report(name, predicted, true):
    figures = accuracies(np.broadcast_to(predicted, true.shape), true)
    print(f"{name:48}", *(f"{group} {figure:.1f}" for group, figure in figures.items()))


def main(data):
    table = read_verbs(verb_folder(data))
    gold = dict(zip(table.templates, table.codes, strict=True))
    photos = verb_photos(data, gold)
    with Workspace(DEFAULT_MODEL) as workspace:
        places, vectors = workspace.embed(photo.path for photo in photos)
    photos = [photos[place] for place in places]
    verbs, test = np.array([p.verb for p in photos]), np.array([p.test for p in photos])
    codes = np.stack([gold[verb] for verb in verbs])

    prompts = verb_prompts([each for each in gold if " " not in each], workspace.encoder)
    weights = prompts | classifier(vectors[~test], codes[~test], verbs[~test])
    WEIGHTS.write_bytes(save({k: v.astype(np.float16, order="C") for k, v in weights.items()}))

    print(f"{np.sum(~test)} training and {np.sum(test)} test photos of {len(set(verbs))} verbs")
    read = most_likely(attribute_reader(workspace.encoder)(vectors))
    sets = np.array([photo.path.parts[len(data.parts) + 1] for photo in photos])
    for name in ("all", *sorted(set(sets))):
        rows = test & ((sets == name) | (name == "all"))
        report(f"{name}: read from the photo", read[rows], codes[rows])
        report(
            f"{name}: most frequent value among these photos",
            most_frequent(codes[rows]),
            codes[rows],
        )

    names, verb_of = np.unique(verbs, return_inverse=True)
    fold_of = (np.random.default_rng(0).permutation(len(names)) % FOLDS)[verb_of]
    for fold in range(FOLDS):
        kept, held = ~test & (fold_of != fold), fold_of == fold
        weights = prompts | classifier(vectors[kept], codes[kept], verbs[kept])
        read[held] = most_likely(read_attributes(weights, vectors[held]))
    report("all: read with no training photo of the verb", read[test], codes[test])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    main(parser.parse_args().data.resolve())
