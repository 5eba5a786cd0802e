"""The bag-of-words and neural bag-of-words models of a verb's dictionary definitions."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from gerund.lexicon.dictionary import words_of
from gerund.lexicon.vectors import WordVectors
from gerund.verbs.dataset import Verbs
from gerund.verbs.linear import Features, fit_validated
from gerund.verbs.schema import Probabilities

Encode = Callable[[Sequence[str]], Features]
BAG_SIZE = 5000


def commonest(texts: Iterable[str], size: int) -> list[str]:
    counts = Counter(word for text in texts for word in words_of(text))
    return [word for word, _ in counts.most_common(size)]


def first_definitions(verbs: Verbs) -> list[str]:
    return [definitions[0].text if definitions else "" for definitions in verbs.definitions]


def bag_of_words(train: Verbs) -> Encode:
    """Whether each of the training definitions' commonest words is in a definition."""
    texts = (definition.text for each in train.definitions for definition in each)
    columns = {word: column for column, word in enumerate(commonest(texts, BAG_SIZE))}

    def encode(texts: Sequence[str]) -> Features:
        bags = sparse.lil_array((len(texts), len(columns)), dtype=np.float32)
        for row, text in enumerate(texts):
            bags[row, list({columns[word] for word in words_of(text) if word in columns})] = 1
        return bags.tocsr()

    return encode


def neural_bag_of_words(vectors: WordVectors) -> Encode:
    """The mean of a definition's word vectors."""
    return lambda texts: vectors.embed([" ".join(words_of(text)) for text in texts])


def fit_definition_model(
    verbs: Verbs, encode: Encode, fused: WordVectors | None = None
) -> Callable[[Verbs], Probabilities]:
    """Train on every definition and predict from the first, joined to the verb's `fused` vector."""
    train, held = verbs.split("train"), verbs.split("val")

    def features(verbs: Verbs, texts: Sequence[str], owners: Features) -> Features:
        encoded = encode(texts)
        return encoded if fused is None else _join(encoded, fused.embed(verbs.templates), owners)

    def first(verbs: Verbs) -> Features:
        return features(verbs, first_definitions(verbs), np.arange(len(verbs)))

    counts = np.array([len(each) for each in train.definitions])
    owners = np.repeat(np.arange(len(train)), counts)
    texts = [definition.text for each in train.definitions for definition in each]
    # Equal shares for every verb are what oversampling its definitions gives on average.
    shares = (1 / counts[owners]).astype(np.float32)
    model = fit_validated(
        features(train, texts, owners), train.codes[owners], first(held), held.codes, shares
    )
    return lambda verbs: model.predict(first(verbs))


def _join(encoded: Features, words: Features, owners: Features) -> LinearOperator:
    """[encoded, words[owners]], without a copy of the verb's vector for each of its definitions."""
    count, width = encoded.shape
    ones = np.ones(count, np.float32)
    repeat = sparse.csr_array((ones, (np.arange(count), owners)), shape=(count, len(words)))
    columns = sparse.eye_array(width + words.shape[1], dtype=np.float32, format="csr")
    left, right, encoded, repeat, words = map(
        aslinearoperator, (columns[:width], columns[width:], encoded, repeat, words)
    )
    return encoded @ left + repeat @ words @ right
