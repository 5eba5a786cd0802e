"""Zellers and Choi's recognizers: trained on some actions, to tell others apart."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import ClassVar, Self

import numpy as np

from gerund.encoders.base import Encoder
from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.observations import Observations
from gerund.model.odds import softmax
from gerund.recognizers.attributes.losses import SIGNATURE
from gerund.recognizers.attributes.models import METHODS, AttributeModel
from gerund.recognizers.attributes.tables import SOURCES, Describer, some_names
from gerund.recognizers.base import Arrays, Scorer, Scores, Settings
from gerund.recognizers.movement.priors import over_time
from gerund.system.progress import Progress, silent
from gerund.verbs.schema import GROUPS, VALUES

log = logging.getLogger("gerund")


def action_table(
    method: str,
    describer: Describer,
    actions: Sequence[Action],
    encoder: Encoder,
    progress: Progress = silent,
) -> Matrix:
    """(actions, columns): what a method's outputs are multiplied by."""
    uses = METHODS[method]
    return uses.table(
        describer.signatures(actions) if uses.attributes else None,
        describer.words(actions, encoder, progress) if uses.words else None,
    )


@dataclass(frozen=True)
class AttributeRecognizer:
    actions: tuple[Action, ...]
    method: str
    model: AttributeModel
    describer: Describer
    seen: tuple[str, ...]
    """The words of the actions that it was trained on."""
    first_seen_row: Matrix
    """The first seen action's row of the table in training, to notice changed word vectors."""
    kind: ClassVar[str] = "attributes"

    def scorer(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> Scorer:
        table = self._table(actions, encoder, progress)
        self._state_limits(actions, table)
        weights = self.model.scale * table.T
        penalty = self.model.hub_penalty(table)

        def score(seen: Observations) -> Scores:
            chances = softmax(self.model.outputs(seen.vectors) @ weights - penalty)
            return over_time(Scores(chances), seen, actions)

        return score

    def margin_terms(
        self, photo: Embeddings, actions: Sequence[Action], encoder: Encoder, pair: tuple[int, int]
    ) -> dict[str, float]:
        """Named terms that add up to the log of the odds of one listed action against another."""
        table = self._table(actions, encoder)
        first, second = pair
        terms = self.model.scale * self.model.outputs(photo) * (table[first] - table[second])
        uses, named = METHODS[self.method], {}
        if uses.attributes:
            group_of = np.array([group for group, _ in VALUES])
            named = {group: terms[:SIGNATURE][group_of == group].sum() for group in GROUPS}
        if uses.words:
            named["word vectors"] = terms[SIGNATURE * uses.attributes :].sum()
        if self.model.hub_weight:
            penalty = self.model.hub_penalty(table)
            named["hubness correction"] = penalty[second] - penalty[first]
        return {name: float(term) for name, term in named.items()}

    def _table(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> Matrix:
        uses = METHODS[self.method]
        if uses.words:
            then = self.first_seen_row[SIGNATURE * uses.attributes :]
            now = self.describer.words([Action(self.seen[0])], encoder)[0]
            if now.shape != then.shape or now @ then < 0.98:
                raise GerundError(
                    f"The word vectors ({self.describer.word_vectors}) are not those that this "
                    "recognizer learned from. Put those back, or run `gerund learn` again."
                )
        return action_table(self.method, self.describer, actions, encoder, progress)

    def _state_limits(self, actions: Sequence[Action], table: Matrix) -> None:
        if seen := [action for action in actions if action.words in self.seen]:
            log.warning(
                f"{len(seen)} of the {len(actions)} listed actions were seen in training, "
                f"so their scores are not zero-shot: {some_names(seen)}."
            )
        _, row_of, counts = np.unique(table, axis=0, return_inverse=True, return_counts=True)
        if tied := list(compress(actions, counts[row_of.ravel()] > 1)):
            log.warning(
                f"{len(tied)} actions have the same attributes or word vector as another, so "
                f"the {self.method} method cannot tell them apart: {some_names(tied)}."
            )

    def state(self) -> tuple[Settings, Arrays]:
        settings = {
            "method": self.method,
            "attributes": self.describer.attributes,
            "word_vectors": self.describer.word_vectors,
            "gold_templates": list(self.describer.gold),
            "seen": list(self.seen),
            "scale": self.model.scale,
            "hub_weight": self.model.hub_weight,
        }
        arrays = {
            "projection": self.model.projection,
            "offset": self.model.offset,
            "reference": self.model.reference,
            "first_seen_row": self.first_seen_row,
            "gold": np.array(list(self.describer.gold.values()), np.int8),
        }
        return settings, arrays

    @classmethod
    def from_state(cls, actions: tuple[Action, ...], settings: Settings, arrays: Arrays) -> Self:
        if settings["method"] not in METHODS or settings["attributes"] not in SOURCES:
            raise ValueError("its method is not one that this version has")
        gold = dict(zip(settings["gold_templates"], arrays["gold"], strict=True))
        model = AttributeModel(
            arrays["projection"],
            arrays["offset"],
            arrays["reference"],
            float(settings["scale"]),
            float(settings["hub_weight"]),
        )
        describer = Describer(settings["attributes"], settings["word_vectors"], gold)
        seen = tuple(settings["seen"])
        return cls(actions, settings["method"], model, describer, seen, arrays["first_seen_row"])
