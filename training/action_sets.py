"""The labelled photo sets as vectors, and the lists that are drawn from them."""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from gerund.encoders.loading import load_encoder
from gerund.media.photos import open_photo
from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.recognizers.zero_shot.evidence import Evidence

SETS = ("stanford40", "ucf101", "har15")
SYNONYM = 0.8


@dataclass
class PhotoSet:
    paths: list[str]
    photos: np.ndarray
    labels: np.ndarray
    actions: list[Action]

    def __getitem__(self, rows):
        return PhotoSet(
            list(np.array(self.paths)[rows]), self.photos[rows], self.labels[rows], self.actions
        )


def data_folder(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True)
    return parser.parse_args().data


def training_options(description):
    """The data folder, the encoder, and the folder of that encoder's vectors."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--encoder")
    parser.add_argument("--vectors", type=Path, help="laid out as DATA/embeddings, the default")
    options = parser.parse_args()
    return options.data, load_encoder(options.encoder), options.vectors


def load(data, name, split, vectors=None):
    stored = np.load((vectors or data / "embeddings") / f"{name}-{split}.npz")
    paths = list(map(str, stored["paths"]))
    names, labels = np.unique([Path(path).parent.name for path in paths], return_inverse=True)
    return PhotoSet(paths, unit(stored["vectors"]), labels, [Action(str(name)) for name in names])


def load_sets(data, split, vectors=None):
    return {name: load(data, name, split, vectors) for name in SETS}


def training_sets(data, encoder, vectors=None):
    """With the default vectors, Stanford40 gains the 800 training photos that have boxes."""
    sets = load_sets(data, "train", vectors)
    if vectors is None:
        folder, own = data / "people/stanford40", sets["stanford40"]
        with (folder / "train.csv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        places = {action.words: place for place, action in enumerate(own.actions)}
        photos = encoder.encode_images(open_photo(folder / row["path"], 224) for row in rows)
        own.paths += [row["path"] for row in rows]
        own.photos = np.vstack([own.photos, photos])
        own.labels = np.r_[own.labels, [places[Action(row["action"]).words] for row in rows]]
    return sets


def residuals(photos, groups):
    """Each photo less its group's mean."""
    members = np.float32(np.unique(groups)[:, None] == groups)
    return photos - members.T @ (members @ photos / members.sum(axis=1, keepdims=True))


def draws(count, size, times):
    """Seeded splits of `count` actions into `size` listed ones and the rest."""
    random = np.random.default_rng(size)
    return [np.split(random.permutation(count), [size]) for _ in range(times)]


def known_entries(bank, actions):
    """(glossary,): whether an entry is the nearest to one of the actions, or a synonym of one."""
    likeness = bank.background.meanings[: len(bank.names)] @ actions.meanings.T
    return (likeness >= np.minimum(likeness.max(axis=0), SYNONYM)).any(axis=1)


def evidence_for(bank, listed, unheard_of=None):
    """Evidence from a background without the entries for the actions `unheard_of`."""
    kept = np.ones(len(bank.background.vectors), bool)
    if unheard_of is not None:
        kept[: len(bank.names)] = ~known_entries(bank, unheard_of)
    return Evidence(listed, bank, bank.background[kept])


def save_arrays(arrays, path):
    path.parent.mkdir(exist_ok=True)
    save_file({name: np.array(x, np.float16, order="C") for name, x in arrays.items()}, path)
    path.chmod(0o644)
