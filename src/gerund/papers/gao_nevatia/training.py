"""The two stages of training, on frozen features or end to end."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from gerund.concepts.clustering import Embed
from gerund.concepts.corpus import Corpus
from gerund.concepts.matching import content_words
from gerund.concepts.visualness import Rows
from gerund.encoders.base import Encoder
from gerund.encoders.convnet_layers import best_device, to_input
from gerund.media.photos import open_photo
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.metrics import mean_average_precision
from gerund.papers.gao_nevatia.alignment import (
    MOST_WORDS,
    NARROW_WIDTH,
    PAPER_WIDTH,
    AlignmentNetwork,
    Descriptions,
    SemanticAlignment,
)
from gerund.papers.gao_nevatia.descent import descend
from gerund.recognizers.base import Arrays
from gerund.recognizers.captions.recognizer import logits
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches

BATCH = 96
CNN_RATE, LSTM_RATE, ALIGNMENT_RATE = 1e-4, 1e-3, 1e-3
STAGE_1_ROUND, STAGE_2_ROUND = 250, 25
"""Batches between two validations."""
_HELD_OUT = 10
"""One photo in this many validates, and is never trained on."""
_LEAST_HELD_OUT, _MOST_HELD_OUT = 20, 600
"""Fewer would stop training by chance, so a small corpus validates on what it trains on."""

Texts = tuple[Tensor, Tensor]
"""Word vectors, and each text's length."""
Batch = tuple[Rows, Texts, Tensor]
"""Photos, texts, and which (photo, text) pairs are right."""


class Trainer:
    """A network on its way through the stages. With `cnn`, that encoder's layers learn too."""

    def __init__(
        self,
        corpus: Corpus,
        embed: Embed,
        kind: type[AlignmentNetwork | SemanticAlignment] = AlignmentNetwork,
        cnn: Encoder | None = None,
        seed: int = 0,
        progress: Progress = silent,
    ) -> None:
        self.corpus, self.embed, self.progress = corpus, embed, progress
        self.rng = np.random.default_rng(seed)
        self.device, self.precision = best_device()
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            width = PAPER_WIDTH if cnn else NARROW_WIDTH
            self.network = kind(corpus.vectors, embed(["person"]).shape[1], width).to(self.device)
        described = np.unique([row for row, mentions in corpus.captions if mentions])
        held = self.rng.permutation(described)[_HELD_OUT - 1 :: _HELD_OUT]
        self.held = held[: _MOST_HELD_OUT if len(held) >= _LEAST_HELD_OUT else 0]
        self.curve: list[float] = []
        """The last stage's validation score after each round."""
        self.cnn = cnn
        self.layers: Any = cnn.layers().to(self.device) if cnn else None

    def copy(self) -> Self:
        """A trainer that goes on from here alone, so that several stages 2 share one stage 1."""
        shared = (self.corpus, self.embed, self.progress, self.cnn)
        return deepcopy(self, {id(each): each for each in shared})

    def stage_1(self, steps: int | None = None) -> Self:
        """Align each photo with its own descriptions, against the others in the batch."""
        pairs = [(row, each.clause) for row, mentions in self.corpus.captions for each in mentions]
        photos = np.array([row for row, _ in pairs])
        texts = Descriptions([clause for _, clause in pairs], self.embed)
        held = np.isin(photos, self.held)
        taught, asked = np.flatnonzero(~held), self.rng.permutation(np.flatnonzero(held))

        def cut(chosen: Rows) -> Texts:
            # Action names are shorter than descriptions, so these are cut short at random.
            words, lengths = texts.batch(torch.tensor(chosen))
            cuts = torch.tensor(self.rng.integers(2, MOST_WORDS + 1, len(chosen)))
            return words, lengths.minimum(cuts)

        def batch() -> Batch:
            chosen = self.rng.choice(taught, min(BATCH, len(taught)), replace=False)
            rows = photos[chosen]
            return rows, cut(chosen), torch.tensor(rows[:, None] == rows)

        asked = asked[:_MOST_HELD_OUT] if len(asked) else taught
        rows = np.unique(photos[asked])
        validation = (rows, cut(asked), torch.tensor(rows[:, None] == photos[asked]))
        return self._descend("Stage 1", batch, validation, STAGE_1_ROUND, steps)

    def stage_2(self, actions: Sequence[Action], labels: Matrix, steps: int | None = None) -> Self:
        """Align the matched photos with their actions' names, against the other actions."""
        taught = labels.copy()
        taught[self.held] = 0
        matched = taught.any(0)
        if not matched.any():
            return self
        texts = self._describe(actions).batch()
        # Each action is drawn equally often, however many photos its nodes hold.
        chances = (taught[:, matched] / taught[:, matched].sum(0, dtype=float)).mean(1)

        def batch(rows: Rows | None = None) -> Batch:
            rows = self.rng.choice(len(labels), BATCH, p=chances) if rows is None else rows
            return rows, texts, torch.tensor(labels[rows] > 0)

        asked = self.held[labels[self.held].any(1)]
        validation = batch(asked if len(asked) else None)
        return self._descend("Stage 2", batch, validation, STAGE_2_ROUND, steps)

    def arrays(self, actions: Sequence[Action]) -> Arrays:
        return self._arrays(self._describe(actions).batch())

    def scores(self, actions: Sequence[Action]) -> Matrix:
        """(corpus photos, actions), under the network as it is now."""
        return logits(self.arrays(actions), self._vectors(np.arange(len(self.corpus.photos))))

    @torch.no_grad()
    def encode(self, paths: Sequence[Path]) -> Embeddings:
        """Photos as the fine-tuned layers now see them."""
        return torch.cat([self._see(batch) for batch in batches(paths, 16)]).cpu().numpy()

    def _describe(self, actions: Sequence[Action]) -> Descriptions:
        # Descriptions start with their subject, so names get one too.
        return Descriptions([" ".join(["person", *content_words(a)]) for a in actions], self.embed)

    def _vectors(self, rows: Rows) -> Embeddings:
        if self.cnn is None:
            return self.corpus.vectors[rows]
        return self.encode([self.corpus.folder / self.corpus.photos[row] for row in rows])

    def _features(self, rows: Rows) -> Tensor:
        if self.cnn is None:
            return torch.from_numpy(self.corpus.vectors[rows]).to(self.device)
        # A photo drawn twice goes through the layers once.
        distinct, places = np.unique(rows, return_inverse=True)
        return self._see([self.corpus.folder / self.corpus.photos[row] for row in distinct])[places]

    def _see(self, paths: Sequence[Path]) -> Tensor:
        assert self.cnn is not None
        pixels = np.stack([self.cnn.prepare(open_photo(path, self.cnn.size)) for path in paths])
        return normalize(self.layers(to_input(pixels).to(self.device)).float())

    def optimizer(self) -> torch.optim.Adam:
        named = dict(self.network.named_parameters())
        groups = [
            {"params": [p for name, p in named.items() if "lstm" in name], "lr": LSTM_RATE},
            {
                "params": [p for name, p in named.items() if "lstm" not in name],
                "lr": ALIGNMENT_RATE,
            },
        ]
        if self.layers is not None:
            groups.append({"params": list(self.layers.parameters()), "lr": CNN_RATE})
        return torch.optim.Adam(groups, fused=True)

    @torch.no_grad()
    def _arrays(self, texts: Texts) -> Arrays:
        tensors = self.network.eval().arrays(*texts)
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}

    def _descend(
        self, stage: str, batch: Callable[[], Batch], held: Batch, every: int, most: int | None
    ) -> Self:
        optimizer, reduced = self.optimizer(), self.precision != torch.float32

        def loss() -> Tensor:
            rows, texts, aligned = batch()
            with torch.autocast(self.device.type, torch.bfloat16, enabled=reduced):
                scores = self.network.train()(self._features(rows), *texts)
            return self.network.loss(scores.float(), aligned.to(self.device))

        def validate() -> float:
            rows, texts, aligned = held
            scores = logits(self._arrays(texts), self._vectors(rows))
            return mean_average_precision(scores, aligned.numpy())

        with torch.random.fork_rng():
            torch.manual_seed(int(self.rng.integers(2**31)))
            report = partial(self.progress, stage)
            self.curve = descend(optimizer, loss, validate, every, most, report)
        return self
