"""Which actions the captions of Flickr8k's photos speak of."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from nltk.stem import PorterStemmer

# fmt: off
EMPTY = {
    "a", "an", "the", "in", "on", "at", "of", "with", "to", "for", "from", "into", "over", "out",
    "up", "down", "through", "under", "against", "around", "something", "someone",
}
LIGHT_VERBS = {"doing", "making", "having", "using", "getting", "giving"}
"""Captions name the act without them: "doing yoga" is in any caption that says "yoga"."""
SYNONYMS = {
    "bike": "bicycle bicyclist cyclist biker cycling", "motorcycle": "motorbike motorcyclist",
    "picture": "photo photograph camera", "lying": "lie lies lay lays laying",
    "ride": "rider rode", "ski": "skier", "surf": "surfer", "swim": "swimmer", "run": "runner jog",
    "climb": "climber", "hike": "hiker", "dance": "dancer", "skate": "skater", "sit": "sat seated",
    "jump": "leap", "sea": "ocean wave", "phone": "cellphone", "sofa": "couch", "hug": "embrace",
    "street": "sidewalk road", "child": "children kid", "snow": "snowy", "rock": "cliff boulder",
    "music": "instrument", "step": "stairs", "crouch": "squat", "shout": "yell scream",
}
NOUNS = {"waving", "building", "getting dressed", "doing hair", "fencing", "holding hands"}
"""Their stems are mostly other words in a caption: a wave, a building, a dress."""
# fmt: on
_stem = cache(PorterStemmer().stem)
_SAME = {_stem(word): _stem(key) for key, words in SYNONYMS.items() for word in words.split()}


def stems(text):
    words = (_stem(word) for word in re.findall("[a-z]+", text.lower()) if word not in EMPTY)
    return [_SAME.get(word, word) for word in words]


def captions_of(data, split, paths):
    """The five captions of each photo."""
    captions = defaultdict(list)
    for line in (data / f"captions/flickr8k/{split}.token.txt").read_text("utf-8").splitlines():
        photo, caption = line.split("\t")
        captions[photo.split("#")[0]].append(caption)
    return [captions[Path(path).name] for path in paths]


def mentions(captions, actions):
    """(photos, actions): how many captions have the action's verb, if any has each other word."""
    counts = defaultdict(lambda: np.zeros(len(captions), int))
    for row, five in enumerate(captions):
        for caption in five:
            for stem in set(stems(caption)):
                counts[stem][row] += 1
    columns = []
    for action in actions:
        first, *rest = action.words.split()
        verb, *others = stems(" ".join(rest) if first in LIGHT_VERBS else action.words)
        named = np.all([counts[x] > 0 for x in (verb, *others)], axis=0)
        columns.append(counts[verb] * named * (action.words not in NOUNS))
    return np.stack(columns, axis=1)
