"""Small stand-ins for the research data: a ResNet, a verb table, word vectors and photos."""

from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

from gerund.verbs.schema import ATTRIBUTES

VERBS = ("run", "jump", "sit", "read", "swim", "hug", "eat", "cook", "dance", "sing", "row", "ski")
PARTS = dict(zip(VERBS, ["train"] * 7 + ["val"] * 2 + ["test"] * 3, strict=True))


class World:
    """A verb's photos show its word vector as colours, so what is learned must carry over."""

    verbs = VERBS

    def __init__(self, folder):
        self.folder, self.random = folder, np.random.default_rng(0)
        vectors = self.random.normal(size=(len(VERBS), 3))
        vectors[-3:] = np.eye(3)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        self.vectors = dict(zip(VERBS, vectors, strict=True))
        self.glove = folder / "glove.txt"
        self.glove.write_text(
            "".join(f"{verb} {' '.join(map(str, self.vectors[verb]))}\n" for verb in VERBS)
        )

    def photo(self, verb, path):
        colour = 100 + 90 * self.vectors[verb] + self.random.normal(0, 4, (32, 32, 3))
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(colour.clip(0, 255).astype(np.uint8)).save(path)
        return path

    def examples(self, name, verbs, each=4):
        for verb in verbs:
            for number in range(each):
                self.photo(verb, self.folder / name / verb / f"{number}.png")
        return self.folder / name

    def verb_table(self, name="verbs/attributes", verbs=VERBS):
        folder = self.folder / name
        folder.mkdir(parents=True)
        rows = [["verb", "template", *(attribute.column for attribute in ATTRIBUTES)]]
        splits = [["verb", "train", "val", "test"]]
        for verb in verbs:
            rows.append([verb, verb, *(self.random.integers(a.classes) for a in ATTRIBUTES)])
            splits.append([verb, *(PARTS[verb] == part for part in splits[0][1:])])
        for file, table in (("attributes.csv", rows), ("attributes_split.csv", splits)):
            (folder / file).write_text("".join(",".join(map(str, row)) + "\n" for row in table))
        return folder


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture(scope="session")
def tiny_resnet(tmp_path_factory):
    from conftest import need

    need(find_spec("transformers"), "needs the torch extra")
    import torch
    from transformers import ResNetConfig, ResNetForImageClassification

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("resnet")
    config = ResNetConfig(embedding_size=4, hidden_sizes=[8, 8, 16, 32], depths=[1, 1, 1, 1])
    ResNetForImageClassification(config).save_pretrained(folder)
    return folder
