"""Linear maps from photos to the attributes and word vectors of actions, seen or not."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gerund.model.arrays import Embeddings, Matrix
from gerund.recognizers.attributes import losses
from gerund.recognizers.attributes.hubness import popularity
from gerund.recognizers.attributes.losses import Loss


@dataclass(frozen=True, slots=True)
class Method:
    loss: Loss | None
    """None for ESZL, which has a closed form."""
    attributes: bool
    words: bool
    penalties: tuple[tuple[float, ...], ...]
    """The strengths of regularisation to try, strongest first."""
    baseline: bool = False
    """True for the earlier methods that the paper compares its own with."""

    def table(self, signatures: Matrix | None, words: Matrix | None) -> Matrix:
        """(actions, columns): what this method knows of each action."""
        parts = (signatures if self.attributes else None, words if self.words else None)
        return np.hstack([part for part in parts if part is not None], dtype=np.float32)


_L2 = ((1e-1,), (1e-2,), (3e-3,), (1e-3,), (1e-4,))
_ESZL = tuple((gamma, lam) for gamma in (1.0, 0.1, 0.01, 0.001) for lam in (100.0, 10.0, 1.0))
_DEVISE = ((100.0,), (10.0,), (3.0,), (1.0,), (0.1,))
METHODS = {
    "devise": Method(losses.ranking, False, True, _DEVISE, baseline=True),
    "eszl": Method(None, True, False, _ESZL, baseline=True),
    "dap": Method(losses.attribute_entropy, True, False, _L2, baseline=True),
    "lookup": Method(losses.cross_entropy, True, False, _L2),
    "embedding": Method(losses.cross_entropy, False, True, _L2),
    "joint": Method(losses.three_cross_entropies, True, True, _L2),
}


@dataclass(frozen=True, slots=True)
class AttributeModel:
    projection: Matrix
    """(dim, columns): the paper's W."""
    offset: Matrix
    """(columns,)"""
    reference: Matrix
    """(photos, columns): the outputs for a fixed sample of the training photos."""
    scale: float = 1.0
    """Turns scores into logits that are calibrated on actions held out of training."""
    hub_weight: float = 0.0
    """How much of an action's popularity among the reference photos is taken off its logit."""

    def outputs(self, photos: Embeddings) -> Matrix:
        return photos @ self.projection + self.offset

    def hub_penalty(self, table: Matrix) -> Matrix:
        return self.hub_weight * popularity(self.scale * self.reference @ table.T)

    def logits(self, photos: Embeddings, table: Matrix) -> Matrix:
        return self.scale * self.outputs(photos) @ table.T - self.hub_penalty(table)

    def uncorrected(self) -> Self:
        """The model as the paper has it, hubs and all."""
        return replace(self, hub_weight=0.0)
