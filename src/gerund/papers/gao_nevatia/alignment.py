"""Gao and Nevatia's alignment network, in torch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.functional import dropout, layer_norm, softplus
from torch.nn.utils.rnn import pack_padded_sequence

from gerund.concepts.clustering import Embed
from gerund.model.arrays import Embeddings, unit

LSTM_WIDTH = 1000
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

    def __init__(self, photos: Embeddings, word_dim: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(word_dim, LSTM_WIDTH, batch_first=True)
        # Centred, with a variance of 1 a feature, every encoder's vectors train alike.
        self.register_buffer("mean", torch.from_numpy(photos.mean(0)))
        self.scale = float(1 / np.sqrt(photos.var(0).mean() + 1e-12))

    def seen(self, photos: Tensor) -> Tensor:
        return dropout((photos - self.mean) * self.scale, _DROPOUT, self.training)

    def read(self, words: Tensor, lengths: Tensor) -> Tensor:
        packed = pack_padded_sequence(words, lengths, batch_first=True, enforce_sorted=False)
        # Autocast does not reach inside a packed LSTM, so its weights are cast here.
        precision = torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32
        weights = {name: weight.to(precision) for name, weight in self.lstm.named_parameters()}
        _, (last, _) = functional_call(
            self.lstm, weights, (packed.to(self.mean.device, precision),)
        )
        # A new LSTM's state is so small beside v that the network would learn to ignore the text.
        return layer_norm(last[0], last.shape[2:])

    def folded(self, layer: nn.Linear) -> tuple[Tensor, Tensor]:
        """A layer over `seen` photos, as (dim, out) weights and a bias over plain ones."""
        weights = layer.weight.T * self.scale
        return weights, layer.bias - self.mean @ weights


class AlignmentNetwork(Towers):
    """cs(i, j) = w₂·ReLU(W₁[vᵢ; sⱼ] + b₁) + b₂."""

    def __init__(self, photos: Embeddings, word_dim: int) -> None:
        super().__init__(photos, word_dim)
        # W₁ in halves, so each side is projected once, not once a pair.
        self.image_half = nn.Linear(photos.shape[1], HIDDEN)
        self.text_half = nn.Linear(LSTM_WIDTH, HIDDEN, bias=False)
        self.output = nn.Linear(HIDDEN, 1)
        # From torch's smaller start, the score takes several times as long to depend on the pair.
        nn.init.normal_(self.output.weight, std=0.15)

    def forward(self, photos: Tensor, words: Tensor, lengths: Tensor) -> Tensor:
        """(photos, texts)"""
        images, texts = (
            self.image_half(self.seen(photos)),
            self.text_half(self.read(words, lengths)),
        )
        return self.output((images[:, None] + texts[None]).relu_())[..., 0]

    @staticmethod
    def loss(scores: Tensor, aligned: Tensor) -> Tensor:
        """The mean over photos of αc·sp(−cs) for right pairs plus αw·sp(cs) for wrong ones."""
        costs = torch.where(aligned, RIGHT * softplus(-scores), WRONG * softplus(scores))
        return costs.sum(1).mean()

    def arrays(self, actions: Descriptions) -> dict[str, Tensor]:
        """What `CaptionRecognizer` needs to score these actions without torch."""
        weights, bias = self.folded(self.image_half)
        return {
            "projection": weights,
            "texts": self.text_half(self.read(*actions.batch())) + bias,
            "output": self.output.weight[0],
            "bias": self.output.bias.expand(len(actions)),
        }


class SemanticAlignment(Towers):
    """The baseline after Karpathy and Fei-Fei: a dot product, trained to rank both ways."""

    def __init__(self, photos: Embeddings, word_dim: int) -> None:
        super().__init__(photos, word_dim)
        self.image = nn.Linear(photos.shape[1], HIDDEN)
        self.text = nn.Linear(LSTM_WIDTH, HIDDEN)

    def forward(self, photos: Tensor, words: Tensor, lengths: Tensor) -> Tensor:
        return self.image(self.seen(photos)) @ self.text(self.read(words, lengths)).T / HIDDEN**0.5

    @staticmethod
    def loss(scores: Tensor, aligned: Tensor) -> Tensor:
        own = scores.diagonal()
        margins = (1 + scores - own[:, None]).relu() + (1 + scores - own[None]).relu()
        return margins.masked_fill(aligned, 0).mean()

    def arrays(self, actions: Descriptions) -> dict[str, Tensor]:
        weights, bias = self.folded(self.image)
        texts = self.text(self.read(*actions.batch())).T / HIDDEN**0.5
        return {"weights": weights @ texts, "bias": bias @ texts}
