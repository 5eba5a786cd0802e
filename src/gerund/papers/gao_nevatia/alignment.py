"""Gao and Nevatia's alignment network, in torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, layer_norm, softplus

from gerund.concepts.clustering import Embed
from gerund.model.arrays import Embeddings, unit

PAPER_WIDTH, NARROW_WIDTH = 1000, 128
"""The LSTM's units."""
HIDDEN = 500
MOST_WORDS = 6
RIGHT, WRONG = 1.0, 0.01
"""The paper's αc and αw."""
_DROPOUT = 0.3


class Descriptions:
    """Texts as rows of word vectors, which stay frozen."""

    def __init__(self, texts: Sequence[str], embed: Embed) -> None:
        cut = [text.split()[:MOST_WORDS] for text in texts]
        rows = {word: row for row, word in enumerate(sorted({w for words in cut for w in words}))}
        vectors = unit(embed(list(rows)))
        self.table = torch.from_numpy(vectors * vectors.shape[1] ** 0.5 / 2)
        padded = [[rows[word] for word in words] + [0] * (MOST_WORDS - len(words)) for words in cut]
        self.words, self.lengths = torch.tensor(padded), torch.tensor([len(w) for w in cut])

    def __len__(self) -> int:
        return len(self.words)

    def batch(self, rows: Tensor | slice = slice(None)) -> tuple[Tensor, Tensor]:
        """(texts, words, dim) vectors, and each text's length."""
        lengths = self.lengths[rows]
        return self.table[self.words[rows, : int(lengths.max())]], lengths


class Towers(nn.Module):
    """The two inputs: image features v, and the LSTM's last state s."""

    def __init__(self, photos: Embeddings, word_dim: int, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(word_dim, width, batch_first=True)
        # Centred, with a variance of 1 a feature, every encoder's vectors train alike.
        self.register_buffer("mean", torch.from_numpy(photos.mean(0)))
        self.scale = float(1 / np.sqrt(photos.var(0).mean() + 1e-12))

    def seen(self, photos: Tensor) -> Tensor:
        return dropout((photos - self.mean) * self.scale, _DROPOUT, self.training)

    def read(self, words: Tensor, lengths: Tensor) -> Tensor:
        # Reading on through the padding is the faster, as oneDNN takes no packed sequences.
        last = self.lstm(words.to(self.mean.device))[0][torch.arange(len(words)), lengths - 1]
        # A new LSTM's state is so small beside v that the network would learn to ignore the text.
        return layer_norm(last, last.shape[1:])

    def folded(self, layer: nn.Linear) -> tuple[Tensor, Tensor]:
        """A layer over `seen` photos, as (dim, out) weights and a bias over plain ones."""
        weights = layer.weight.T * self.scale
        return weights, layer.bias - self.mean @ weights


class _EveryPair(torch.autograd.Function):
    """w·ReLU(aᵢ + tⱼ) for all i and j. Autograd's own gradient takes four times as long."""

    @staticmethod
    def forward(context: Any, images: Tensor, texts: Tensor, output: Tensor) -> Tensor:
        hidden = (images[:, None] + texts).relu_()
        scores = hidden @ output
        context.save_for_backward(images, texts, output, hidden.sign_())
        return scores

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        images, texts, output, active = context.saved_tensors
        by_image = torch.bmm(slopes[:, None], active)[:, 0]
        by_text = torch.bmm(slopes.T[:, None], active.transpose(0, 1))[:, 0]
        by_output = (by_image * images).sum(0) + (by_text * texts).sum(0)
        return by_image * output, by_text * output, by_output


class AlignmentNetwork(Towers):
    """cs(i, j) = w₂·ReLU(W₁[vᵢ; sⱼ] + b₁) + b₂."""

    def __init__(self, photos: Embeddings, word_dim: int, width: int) -> None:
        super().__init__(photos, word_dim, width)
        # W₁ in halves, so each side is projected once, not once a pair.
        self.image_half = nn.Linear(photos.shape[1], HIDDEN)
        self.text_half = nn.Linear(width, HIDDEN, bias=False)
        self.output = nn.Linear(HIDDEN, 1)
        # From torch's smaller start, the score takes several times as long to depend on the pair.
        nn.init.normal_(self.output.weight, std=0.15)

    def forward(self, photos: Tensor, words: Tensor, lengths: Tensor) -> Tensor:
        """(photos, texts)"""
        images, texts = (
            self.image_half(self.seen(photos)),
            self.text_half(self.read(words, lengths)),
        )
        with torch.autocast(photos.device.type, enabled=False):
            pairs = _EveryPair.apply(images.float(), texts.float(), self.output.weight[0])
        return pairs + self.output.bias

    @staticmethod
    def loss(scores: Tensor, aligned: Tensor) -> Tensor:
        """The mean over photos of αc·sp(−cs) for right pairs plus αw·sp(cs) for wrong ones."""
        costs = torch.where(aligned, RIGHT * softplus(-scores), WRONG * softplus(scores))
        return costs.sum(1).mean()

    def arrays(self, words: Tensor, lengths: Tensor) -> dict[str, Tensor]:
        """What `CaptionRecognizer` needs to score these texts without torch."""
        weights, bias = self.folded(self.image_half)
        return {
            "projection": weights,
            "texts": self.text_half(self.read(words, lengths)) + bias,
            "output": self.output.weight[0],
            "bias": self.output.bias.expand(len(words)),
        }


class SemanticAlignment(Towers):
    """The baseline after Karpathy and Fei-Fei: a dot product, trained to rank both ways."""

    def __init__(self, photos: Embeddings, word_dim: int, width: int) -> None:
        super().__init__(photos, word_dim, width)
        self.image = nn.Linear(photos.shape[1], HIDDEN)
        self.text = nn.Linear(width, HIDDEN)

    def forward(self, photos: Tensor, words: Tensor, lengths: Tensor) -> Tensor:
        return self.image(self.seen(photos)) @ self.text(self.read(words, lengths)).T / HIDDEN**0.5

    @staticmethod
    def loss(scores: Tensor, aligned: Tensor) -> Tensor:
        own = scores.diagonal()
        margins = (1 + scores - own[:, None]).relu() + (1 + scores - own[None]).relu()
        return margins.masked_fill(aligned, 0).mean()

    def arrays(self, words: Tensor, lengths: Tensor) -> dict[str, Tensor]:
        weights, bias = self.folded(self.image)
        texts = self.text(self.read(words, lengths)).T / HIDDEN**0.5
        return {"weights": weights @ texts, "bias": bias @ texts}
