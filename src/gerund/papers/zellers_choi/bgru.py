"""The bidirectional GRU over definitions: pretrained on a dictionary, then tuned on attributes."""

import random
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gerund.lexicon.dictionary import Entry, words_of
from gerund.lexicon.vectors import WordVectors
from gerund.papers.zellers_choi.bags import commonest, first_definitions
from gerund.papers.zellers_choi.early_stopping import train_until_stale
from gerund.system.progress import Progress, silent
from gerund.verbs.dataset import Verbs
from gerund.verbs.schema import ATTRIBUTES, SPANS, VALUES, Probabilities, from_logits

VOCABULARY = 30_000
HIDDEN = 300
LONGEST = 20
"""Words read of a definition. What follows is mostly examples."""
MARGIN = 0.1
DRAWS = 3
"""Definitions drawn for each verb in an epoch, however many it has."""
_UNKNOWN = 0


class DefinitionEncoder(nn.Module):
    def __init__(self, words: Sequence[str], vectors: WordVectors, hidden: int = HIDDEN) -> None:
        super().__init__()
        self.ids = {word: index for index, word in enumerate(words, _UNKNOWN + 1)}
        start = torch.tensor(vectors.embed(["", *words]))
        self.embedding = nn.Embedding.from_pretrained(start, freeze=False, sparse=True)
        self.gru = nn.GRU(vectors.dim, hidden, batch_first=True, bidirectional=True)
        self.dim = 2 * hidden

    def tokens(self, text: str) -> list[int]:
        return [self.ids.get(word, _UNKNOWN) for word in words_of(text)[:LONGEST]] or [_UNKNOWN]

    def forward(self, definitions: Sequence[list[int]]) -> Tensor:
        """(definitions, 2·hidden): the last state of each direction, joined."""
        packed = nn.utils.rnn.pack_sequence([*map(torch.tensor, definitions)], enforce_sorted=False)
        _, last = self.gru(packed._replace(data=self.embedding(packed.data)))
        return torch.cat([last[0], last[1]], dim=1)


def ranking_loss(predicted: Tensor, true: Tensor, other: Tensor) -> Tensor:
    """A definition's vector should be nearer to its word's than to a random word's, by a margin."""
    cosine = functional.cosine_similarity
    return (MARGIN - cosine(predicted, true) + cosine(predicted, other)).relu().mean()


def pretrain(
    dictionary: Sequence[Entry],
    vectors: WordVectors,
    epochs: int = 1,
    hidden: int = HIDDEN,
    progress: Progress = silent,
) -> DefinitionEncoder:
    """Learn to predict a word's vector from its definition. Every word must have a vector."""
    torch.manual_seed(0)
    words = commonest((entry.definition for entry in dictionary), VOCABULARY)
    encoder = DefinitionEncoder(words, vectors, hidden)
    to_word = nn.Linear(encoder.dim, vectors.dim)
    definitions = [encoder.tokens(entry.definition) for entry in dictionary]
    targets = torch.tensor([vectors.rows[entry.word] for entry in dictionary])
    matrix = torch.tensor(vectors.matrix)
    optimisers = (
        torch.optim.Adam([*encoder.gru.parameters(), *to_word.parameters()], 1e-3, fused=True),
        torch.optim.SparseAdam(encoder.embedding.parameters(), 1e-3),
    )
    batches = [b for _ in range(epochs) for b in torch.randperm(len(dictionary)).split(256)]
    for done, batch in enumerate(batches, 1):
        progress("Pretraining on the dictionary", done, len(batches))
        others = targets[torch.randint(len(targets), batch.shape)]
        predicted = to_word(encoder([definitions[row] for row in batch]))
        ranking_loss(predicted, matrix[targets[batch]], matrix[others]).backward()
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
    encoder.embedding.requires_grad_(False)
    return encoder


def cross_entropy(logits: Tensor, codes: Tensor) -> Tensor:
    """The mean over verbs of Equation 1's loss, summed over the attributes."""
    losses = [
        functional.binary_cross_entropy_with_logits(logits[:, span.start], codes[:, k].float())
        if attribute.binary
        else functional.cross_entropy(logits[:, span], codes[:, k])
        for k, (attribute, span) in enumerate(zip(ATTRIBUTES, SPANS, strict=True))
    ]
    return torch.stack(losses).sum()


def fit_bgru(
    verbs: Verbs, pretrained: DefinitionEncoder, fused: WordVectors | None, seed: int
) -> Callable[[Verbs], Probabilities]:
    """Tune a copy of the encoder on attributes, joined to each verb's `fused` vector."""
    torch.manual_seed(seed)
    draw = random.Random(seed)
    encoder = deepcopy(pretrained)
    width = encoder.dim + (fused.dim if fused else 0)
    head = nn.Sequential(nn.Dropout(0.5), nn.Linear(width, len(VALUES)))
    train, held = verbs.split("train"), verbs.split("val")
    train = train.where(np.array([bool(each) for each in train.definitions]))

    def logits(templates: Sequence[str], texts: Sequence[str]) -> Tensor:
        encoded = encoder([encoder.tokens(text) for text in texts])
        if fused:
            encoded = torch.cat([encoded, torch.tensor(fused.embed(templates))], dim=1)
        return head(encoded)

    def epoch() -> Iterator[Tensor]:
        for batch in (torch.randperm(DRAWS * len(train)) % len(train)).split(64):
            templates = [train.templates[row] for row in batch]
            texts = [draw.choice(train.definitions[row]).text for row in batch]
            yield cross_entropy(logits(templates, texts), torch.tensor(train.codes)[batch])

    def held_loss() -> Tensor:
        first = logits(held.templates, first_definitions(held))
        return cross_entropy(first, torch.tensor(held.codes))

    rates = [{"params": encoder.gru.parameters(), "lr": 2e-4}, {"params": head.parameters()}]
    optimiser = torch.optim.Adam(rates, lr=3e-3, fused=True)
    model = nn.ModuleList([encoder.gru, head])
    train_until_stale(model, optimiser, epoch, held_loss, most_epochs=6, patience=1)
    model.requires_grad_(False)
    return lambda verbs: from_logits(logits(verbs.templates, first_definitions(verbs)).numpy())
