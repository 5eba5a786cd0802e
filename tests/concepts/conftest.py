"""A small world of captioned photos, where a colour stands for an action."""

from importlib.util import find_spec

import numpy as np
import pytest
from conftest import need
from PIL import Image

from gerund.concepts.parsing import parser

SCENES = {
    (230, 20, 20): ["A man rides a bike .", "A woman riding a bicycle ."],
    (20, 230, 20): ["A girl holds a dish .", "A cook holding a pan ."],
    (20, 20, 230): ["A boy swims in a lake .", "A child is swimming ."],
    (230, 230, 20): ["Two men throw a frisbee .", "A man catches a frisbee ."],
    (20, 230, 230): ["A woman reads a book .", "Someone reading a newspaper ."],
    (230, 20, 230): ["A man plays a guitar .", "A musician playing a violin ."],
}


@pytest.fixture(scope="session")
def language():
    """spaCy's parser and WordNet, which tests never download."""
    missing = "needs the captions extra, en_core_web_sm and NLTK's WordNet"
    installed = all(map(find_spec, ["spacy", "nltk", "sklearn", "en_core_web_sm"]))
    if installed:
        from gerund.lexicon.wordnet import installed_data

        installed = installed_data() is not None
    need(installed, missing)
    parser()  # Once it is loaded, a few captions start no worker.


@pytest.fixture(scope="session")
def world(tmp_path_factory, language):
    """The caption file, beside eight photos of each scene. "Look" is said of every sixth photo."""
    folder, rng, lines = tmp_path_factory.mktemp("world"), np.random.default_rng(0), []
    for number in range(48):
        colour, captions = list(SCENES.items())[number // 8]
        noisy = np.clip(colour + rng.normal(0, 12, (2, 2, 3)), 0, 255).astype(np.uint8)
        Image.fromarray(noisy).resize((32, 32)).save(folder / f"{number}.png")
        said = [*captions, *["A man looks ."] * (number % 6 == 0)]
        lines += [f"{number}.png#{place}\t{text}\n" for place, text in enumerate(said)]
    (folder / "captions.txt").write_text("".join(lines))
    return folder / "captions.txt"


@pytest.fixture(scope="session")
def glove(tmp_path_factory):
    text = " ".join(caption for captions in SCENES.values() for caption in captions).lower()
    more = "person ride hold swim catch read play throwing catching looking look red blue"
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("words") / "glove.txt"
    words = dict.fromkeys(f"{text} {more}".split())
    path.write_text("".join(f"{w} {' '.join(map(str, rng.normal(size=16)))}\n" for w in words))
    return path


@pytest.fixture
def one_of_each(world):
    """A photo of each of the first three scenes."""
    return [world.parent / f"{number}.png" for number in (0, 8, 16)]
