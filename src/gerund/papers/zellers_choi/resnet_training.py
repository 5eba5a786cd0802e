"""The paper's two rounds of training a ResNet: on the seen classes, then under a zero-shot loss."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from PIL import Image
from torch import nn

from gerund.encoders.base import Pixels
from gerund.encoders.convnet_layers import best_device, for_inference, to_input
from gerund.media.photos import open_photo
from gerund.model.arrays import Embeddings, Matrix, unit
from gerund.model.odds import softmax
from gerund.papers.zellers_choi.training import reference_rows
from gerund.recognizers.attributes.losses import Labels, Loss, balanced
from gerund.recognizers.attributes.models import AttributeModel
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches, map_in_order

_BATCH = 32
_ENLARGED, _CROP = 256, 224
_L2 = 1e-4

Gradient = Callable[[Matrix, Labels], Matrix]
"""From a head's outputs and the true classes, to the slope of each photo's loss in them."""


@dataclass(frozen=True, slots=True)
class ResnetTraining:
    """A ResNet's `layers`, changed in place by the labelled photos at `paths`."""

    layers: nn.Sequential
    paths: Sequence[Path]
    labels: Labels
    seed: int = 0
    progress: Progress = silent

    def copy(self) -> Self:
        return replace(self, layers=deepcopy(self.layers))

    def classify(self, features: Embeddings, epochs: int) -> None:
        """Train every layer to tell the seen actions apart. `features` are the untrained ones."""
        # The classifier starts as the nearest class mean. From random weights, the few steps that
        # a small set allows would go to training the classifier alone.
        truth = np.eye(self.labels.max() + 1, dtype=np.float32)
        means = np.stack([features[self.labels == label].mean(0) for label in range(len(truth))])
        centre = means.mean(0)
        directions = (means - centre) * 20 / max(float(features.var(0).sum()), 1e-9)
        head = _linear(directions.T, -((means + centre) / 2 * directions).sum(1))
        self.layers.requires_grad_(True)
        self._optimise(
            "Training the ResNet",
            head,
            lambda logits, labels: softmax(logits) - truth[labels],
            epochs,
            {"lr": 1e-4, "eps": 1e-8},
        )

    def fine_tune(
        self, model: AttributeModel, loss: Loss, table: Matrix, epochs: int
    ) -> AttributeModel:
        """Train the last stage together with the model's projection, under the model's loss."""
        head = _linear(model.projection, model.offset)
        self.layers.requires_grad_(False)
        self.layers[-3].requires_grad_(True)  # Only pooling and flattening come after it.
        self._optimise(
            "Fine-tuning the last block",
            head,
            lambda outputs, labels: loss(outputs, table, labels)[1],
            epochs,
            {"lr": 1e-5, "eps": 0.1, "weight_decay": _L2},
        )
        projection, offset = head.weight.numpy(force=True).T, head.bias.numpy(force=True)
        reference = self.features([self.paths[row] for row in reference_rows(self.labels)])
        return replace(
            model, projection=projection, offset=offset, reference=reference @ projection + offset
        )

    def features(self, paths: Sequence[Path]) -> Embeddings:
        """What the layers, as they are now, would give as an encoder."""
        run = for_inference(deepcopy(self.layers))

        def load(batch: list[Path]) -> Pixels:
            return np.stack([_squashed(path, _CROP) for path in batch])

        found: list[Matrix] = []
        for pixels in map_in_order(load, batches(paths, 8), workers=2):
            found.extend(run(pixels))
            self.progress("Encoding with the trained ResNet", len(found), len(paths))
        return unit(np.stack(found))

    def _optimise(
        self, stage: str, head: nn.Linear, gradient: Gradient, epochs: int, adam: dict[str, Any]
    ) -> None:
        device, precision = best_device()
        # Batch norms stay in evaluation mode: a few batches would spoil ImageNet's statistics.
        both = nn.ModuleList([self.layers, head]).eval()
        both.to(device, memory_format=torch.channels_last)
        optimiser = torch.optim.Adam([p for p in both.parameters() if p.requires_grad], **adam)
        weights, shown = balanced(self.labels) * len(self.labels), 0
        for pixels, rows in map_in_order(self._load, self._plan(epochs), workers=2):
            with torch.autocast(device.type, torch.bfloat16, enabled=precision != torch.float32):
                features = self.layers(to_input(pixels).to(device))
            outputs = head(nn.functional.normalize(features.float()))
            slopes = gradient(outputs.numpy(force=True), self.labels[rows])
            optimiser.zero_grad()
            outputs.backward(torch.tensor(slopes * weights[rows, None] / len(rows)).to(outputs))
            optimiser.step()
            shown += len(rows)
            self.progress(stage, shown, epochs * len(self.paths))

    def _plan(self, epochs: int) -> Iterator[tuple[Labels, Labels]]:
        """Shuffled batches of rows, with three random numbers for each photo's crop and flip."""
        random = np.random.default_rng(self.seed)
        steps = -(-len(self.paths) // _BATCH)
        for _ in range(epochs):
            for rows in np.array_split(random.permutation(len(self.paths)), steps):
                yield rows, random.integers(0, _ENLARGED - _CROP, (len(rows), 3))

    def _load(self, planned: tuple[Labels, Labels]) -> tuple[Pixels, Labels]:
        rows, draws = planned
        crops = []
        for row, (top, left, flip) in zip(rows, draws, strict=True):
            crop = _squashed(self.paths[row], _ENLARGED)[top : top + _CROP, left : left + _CROP]
            crops.append(crop[:, ::-1] if flip % 2 else crop)
        return np.stack(crops), rows


def _squashed(path: Path, side: int) -> Pixels:
    return np.asarray(open_photo(path, side).resize((side, side), Image.Resampling.BILINEAR))


def _linear(projection: Matrix, offset: Matrix) -> nn.Linear:
    head = nn.Linear(*projection.shape)
    head.load_state_dict({"weight": torch.tensor(projection.T), "bias": torch.tensor(offset)})
    return head
