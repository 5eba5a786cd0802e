"""Make the table from which any action's movement traits are regressed.

    python training/movement_traits.py

A model wrote movement_traits.csv from the actions' names alone, on a scale of 0 to 3.
Run training/frames.py afterwards.
"""

import csv
from pathlib import Path

import numpy as np
from action_sets import save_arrays

from gerund.encoders.loading import load_encoder
from gerund.model.actions import Action
from gerund.recognizers.movement import traits
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer


def read_table(encoder):
    with Path(__file__).with_name("movement_traits.csv").open() as file:
        rows = list(csv.DictReader(file))
    actions = tuple(Action(row["action"]) for row in rows)
    values = np.float32([[row[trait] for trait in traits.TRAITS] for row in rows]) / 3
    meanings = ZeroShotRecognizer(actions).scorer(actions, encoder).meanings
    return actions, traits.TraitTable(traits.attributes_of(actions), meanings, values)


if __name__ == "__main__":
    _, table = read_table(load_encoder())
    save_arrays({name: getattr(table, name) for name in table.__dataclass_fields__}, traits.FILE)
