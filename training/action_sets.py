"""The labelled photo sets as reference vectors, and the lists that are drawn from them."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.recognizers.zero_shot.calibration import Evidence

SETS = ("stanford40", "ucf101", "har15")
SYNONYM = 0.8


@dataclass
class PhotoSet:
    paths: list[str]
    photos: np.ndarray
    labels: np.ndarray
    actions: list[Action]


def data_folder(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True)
    return parser.parse_args().data


def load(data, name, split):
    stored = np.load(data / "embeddings" / f"{name}-{split}.npz")
    paths = list(map(str, stored["paths"]))
    names, labels = np.unique([Path(path).parent.name for path in paths], return_inverse=True)
    return PhotoSet(paths, unit(stored["vectors"]), labels, [Action(str(name)) for name in names])


def load_sets(data, split):
    return {name: load(data, name, split) for name in SETS}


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
    return Evidence(listed, bank.background[kept], bank.person)
