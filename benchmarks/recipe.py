"""What each part of the default recognizer adds to top-1, and what other ideas would add.

    python benchmarks/recipe.py --data DIR

Choices were made on the training photos, so both splits are shown.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from gerund.encoders.loading import load_encoder
from gerund.lexicon.wordnet import wordnet
from gerund.model.arrays import unit
from gerund.model.odds import softmax
from gerund.recognizers.attributes.photos import attribute_reader
from gerund.recognizers.zero_shot.calibration import crowding
from gerund.recognizers.zero_shot.phrase_bank import blend, glossary, phrase_bank
from gerund.recognizers.zero_shot.wording import DESCRIBED, TEMPLATES, encode_actions
from gerund.verbs.shipped import predict_attributes

sys.path.insert(0, str(Path(__file__).parent.parent / "training"))
from action_sets import SETS, data_folder, known_entries, load_sets


def definition(action):
    """The first sense of the whole name, or else of its last word."""
    words = action.words.split()
    senses = wordnet().synsets("_".join(words)) or wordnet().synsets(words[-1])
    return replace(action, description=senses[0].definition().split(";")[0] if senses else "")


def random_words(action, words):
    random = np.random.default_rng(list(action.name.encode()))
    return replace(action, description=" ".join(random.choice(words, 8)))


def recipes(actions, bank, encoder):
    """Each recipe's function from photos to logits."""
    names = encode_actions(actions, TEMPLATES, encoder)
    plain = encode_actions(actions, ["this is a photo of {}."], encoder)
    words = sorted({word for entry in glossary() for word in entry.description.split()})

    def corrected(texts):
        known = bank.corrected(texts, np.ones(len(texts), bool))
        return lambda photos: 100 * known(photos) - crowding(known.meanings)

    def described(others):
        return corrected(blend(names, encode_actions(others, [DESCRIBED], encoder)))

    shipped = corrected(blend(names, bank.borrowed_descriptions(names)))
    kept = ~known_entries(bank, bank.prototypes(actions, encoder))
    unknown = replace(bank, names=bank.names[kept], descriptions=bank.descriptions[kept])
    neighbours = softmax(50 * names @ bank.names.T) @ bank.names
    seen, signatures = attribute_reader(encoder), predict_attributes([x.words for x in actions])
    signatures = signatures - signatures.mean(axis=0)
    return {
        "the plain prompt": lambda photos: photos @ plain.T,
        "five wordings": lambda photos: photos @ names.T,
        "and the corrections": corrected(names),
        "and descriptions (shipped)": shipped,
        "shipped, matching entries withheld": corrected(
            blend(names, unknown.borrowed_descriptions(names))
        ),
        "random words for descriptions": described([random_words(x, words) for x in actions]),
        "WordNet definitions for descriptions": described([*map(definition, actions)]),
        "neighbours' names for descriptions": corrected(blend(names, unit(neighbours))),
        "shipped and verb attributes": lambda photos: shipped(photos) + seen(photos) @ signatures.T,
    }


def main():
    data, bank, encoder = data_folder(__doc__), phrase_bank(), load_encoder()
    splits = {split: load_sets(data, split) for split in ("train", "test")}
    scorers = {name: recipes(splits["test"][name].actions, bank, encoder) for name in SETS}
    for split, sets in splits.items():
        print(f"\n{split:40}" + "".join(f"{name:>12}" for name in (*SETS, "mean")))
        for recipe in scorers[SETS[0]]:
            best = {name: scorers[name][recipe](sets[name].photos).argmax(1) for name in SETS}
            top1 = [100 * np.mean(best[name] == sets[name].labels) for name in SETS]
            print(f"  {recipe:38}" + "".join(f"{x:12.1f}" for x in (*top1, np.mean(top1))))


if __name__ == "__main__":
    main()
