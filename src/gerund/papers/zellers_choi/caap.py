"""Class-attribute association prediction (Al-Halah, Tapaswi and Stiefelhagen, 2016)."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from gerund.lexicon.dictionary import words_of
from gerund.lexicon.vectors import WordVectors
from gerund.papers.zellers_choi.early_stopping import train_until_stale
from gerund.verbs.dataset import Verbs
from gerund.verbs.schema import GROUPS, VALUES, Probabilities, from_logits, one_hot

FACTORS = 3
MIXING_NORM = 5.0
BATCH = 16


class Caap(torch.nn.Module):
    """score(word, value) = wordᵀ·R·value, with one R a group, mixed from shared factors."""

    def __init__(self, values: torch.Tensor) -> None:
        super().__init__()
        dim = values.shape[1]
        self.values = torch.nn.Parameter(values)
        self.factors = torch.nn.Parameter(torch.empty(FACTORS, dim, dim).uniform_(-1, 1) / dim**0.5)
        self.mixing = torch.nn.Parameter(torch.empty(len(GROUPS), FACTORS + 1).uniform_(-0.5, 0.5))
        self.groups = [GROUPS.index(group) for group, _ in VALUES]

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        # The last column takes up the slack, so a group's mix has an L1 norm of at most 5.
        mixing = MIXING_NORM * self.mixing[:, :-1] / self.mixing.abs().sum(1, keepdim=True)
        each_factor = words @ self.factors @ self.values.T  # (factors, words, 40)
        return (each_factor * mixing[self.groups].T[:, None]).sum(0)


def fit_caap(
    verbs: Verbs, vectors: WordVectors, pretrained: bool, seed: int
) -> Callable[[Sequence[str]], Probabilities]:
    """`pretrained` starts each value's vector from the words of its name, and not at random."""
    torch.manual_seed(seed)
    names = [" ".join(words_of(name)) for _, name in VALUES]
    random = torch.randn(len(VALUES), vectors.dim) / vectors.dim
    model = Caap(torch.from_numpy(vectors.embed(names)) if pretrained else random)

    typical = vectors.embed(verbs.split("train").templates).mean(0)

    def embed(templates: Sequence[str]) -> torch.Tensor:
        # The model has no bias, so a zero vector would score every value alike.
        words = vectors.embed(templates)
        words[~words.any(1)] = typical
        return torch.tensor(words)

    def tensors(split: str) -> tuple[torch.Tensor, torch.Tensor]:
        part = verbs.split(split)
        return embed(part.templates), torch.tensor(one_hot(part.codes))

    (words, truth), (held_words, held_truth) = tensors("train"), tensors("val")

    def epoch() -> Iterator[torch.Tensor]:
        for batch in torch.randperm(len(words)).split(BATCH):
            yield binary_cross_entropy_with_logits(model(words[batch]), truth[batch])

    def held_loss() -> torch.Tensor:
        return binary_cross_entropy_with_logits(model(held_words), held_truth)

    optimiser = torch.optim.Adam(model.parameters(), lr=5e-4, fused=True)
    train_until_stale(model, optimiser, epoch, held_loss, most_epochs=30)
    model.requires_grad_(False)
    return lambda templates: from_logits(model(embed(templates)).numpy())
