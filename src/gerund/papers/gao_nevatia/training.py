"""The two stages of training, on frozen features or end to end."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from gerund.concepts.clustering import Embed
from gerund.concepts.corpus import Corpus
from gerund.concepts.matching import Match, content_words, match_nodes
from gerund.concepts.visualness import Rows
from gerund.encoders.base import Encoder
from gerund.encoders.convnet_layers import best_device, to_input
from gerund.media.photos import open_photo
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.trees import Node
from gerund.papers.gao_nevatia.alignment import (
    MOST_WORDS,
    AlignmentNetwork,
    Descriptions,
    SemanticAlignment,
)
from gerund.recognizers.base import Arrays
from gerund.recognizers.captions.recognizer import logits
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches

BATCH = 96
CNN_RATE, LSTM_RATE, ALIGNMENT_RATE = 1e-4, 1e-3, 1e-3
STAGE_1_STEPS = 500
STAGE_2_STEPS = 150

Batch = tuple[Rows, tuple[Tensor, Tensor], Tensor]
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
            self.network = kind(corpus.vectors, embed(["person"]).shape[1]).to(self.device)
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

        def batch() -> Batch:
            chosen = self.rng.choice(len(pairs), min(BATCH, len(pairs)), replace=False)
            rows = photos[chosen]
            words, lengths = texts.batch(torch.tensor(chosen))
            # Action names are shorter than descriptions, so these are cut short at random.
            cuts = torch.tensor(self.rng.integers(2, MOST_WORDS + 1, len(rows)))
            return rows, (words, lengths.minimum(cuts)), torch.tensor(rows[:, None] == rows)

        return self._descend("Stage 1", batch, steps or STAGE_1_STEPS)

    def stage_2(self, actions: Sequence[Action], labels: Matrix, steps: int | None = None) -> Self:
        """Align the matched photos with their actions' names, against the other actions."""
        matched = labels.any(0)
        if not matched.any():
            return self
        texts = self._describe(actions).batch()
        # Each action is drawn equally often, however many photos its nodes hold.
        chances = (labels[:, matched] / labels[:, matched].sum(0, dtype=float)).mean(1)

        def batch() -> Batch:
            rows = self.rng.choice(len(labels), BATCH, p=chances)
            return rows, texts, torch.tensor(labels[rows] > 0)

        return self._descend("Stage 2", batch, steps or STAGE_2_STEPS)

    @torch.no_grad()
    def arrays(self, actions: Sequence[Action]) -> Arrays:
        tensors = self.network.eval().arrays(self._describe(actions))
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}

    def match(self, actions: Sequence[Action], *choices: Sequence[Node]) -> list[list[Match]]:
        """For each list of nodes, the actions' matches under the network as it is now."""
        corpus = self.corpus
        paths = [corpus.folder / photo for photo in corpus.photos]
        scores = logits(self.arrays(actions), self.encode(paths) if self.cnn else corpus.vectors)
        return [match_nodes(actions, nodes, corpus, scores) for nodes in choices]

    @torch.no_grad()
    def encode(self, paths: Sequence[Path]) -> Embeddings:
        """Photos as the fine-tuned layers now see them."""
        return torch.cat([self._see(batch) for batch in batches(paths, 16)]).cpu().numpy()

    def _describe(self, actions: Sequence[Action]) -> Descriptions:
        # Descriptions start with their subject, so names get one too.
        return Descriptions([" ".join(["person", *content_words(a)]) for a in actions], self.embed)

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

    def _descend(self, stage: str, batch: Callable[[], Batch], steps: int) -> Self:
        optimizer = self.optimizer()
        # Rates fall to nothing over the last half, which settles so short a run.
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min(1, 2 - 2 * n / steps))
        reduced = self.precision != torch.float32
        self.network.train()
        with torch.random.fork_rng():
            torch.manual_seed(int(self.rng.integers(2**31)))
            for step in range(steps):
                self.progress(stage, step, steps)
                rows, texts, aligned = batch()
                with torch.autocast(self.device.type, torch.bfloat16, enabled=reduced):
                    scores = self.network(self._features(rows), *texts)
                optimizer.zero_grad()
                self.network.loss(scores.float(), aligned.to(self.device)).backward()
                optimizer.step()
                schedule.step()
        optimizer.zero_grad()
        self.progress(stage, steps, steps)
        return self
