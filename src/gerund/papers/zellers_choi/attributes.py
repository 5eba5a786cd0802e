"""Zellers and Choi's Table 1, text to attributes, and Gerund's two models beside it."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from gerund.encoders.hub import DEFAULT_MODEL
from gerund.encoders.loading import load_encoder
from gerund.errors import GerundError, require_extra
from gerund.lexicon.retrofitting import read_neighbours, retrofit, wordnet_neighbours
from gerund.papers.rows import Row
from gerund.papers.zellers_choi.attributes_sources import Sources
from gerund.papers.zellers_choi.bags import bag_of_words, fit_definition_model, neural_bag_of_words
from gerund.system.progress import Progress, silent
from gerund.verbs.kernel import predict_from_views
from gerund.verbs.linear import fit_word_model
from gerund.verbs.schema import Probabilities, accuracies, most_likely, one_hot
from gerund.verbs.shipped import predict_attributes
from gerund.verbs.views import all_views

if TYPE_CHECKING:
    from gerund.papers.zellers_choi.bgru import DefinitionEncoder

log = logging.getLogger("gerund")

FIGURES = (
    *("macro", "micro", "body", "duration", "aspect"),
    *("motion", "social", "effect", "transitivity"),
)
PAPER = {
    "most frequent class": (61.33, 75.45, 76.84, 76.58, 43.67, 35.13, 42.41, 84.97, 69.73),
    "CAAP-pretrained": (64.96, 78.06, 84.81, 72.15, 50.95, 46.84, 43.67, 85.21, 71.10),
    "CAAP-learned": (68.15, 81.00, 86.33, 76.27, 52.85, 52.53, 45.57, 88.29, 75.21),
    "GloVe": (66.60, 79.69, 85.76, 75.00, 50.32, 48.73, 43.99, 86.52, 75.84),
    "GloVe + framenet": (67.42, 80.79, 86.27, 76.58, 49.68, 50.32, 44.94, 88.19, 75.95),
    "GloVe + ppdb": (67.52, 80.75, 85.89, 76.58, 51.27, 50.95, 43.99, 88.21, 75.74),
    "GloVe + wordnet": (68.04, 81.13, 86.58, 76.90, 54.11, 50.95, 43.04, 88.34, 76.37),
    "BGRU": (66.05, 79.44, 85.70, 76.90, 51.27, 48.42, 40.51, 86.92, 72.68),
    "BoW": (62.53, 77.61, 83.54, 76.58, 48.42, 35.76, 36.39, 86.31, 70.68),
    "NBoW": (65.41, 78.96, 85.00, 76.58, 52.85, 42.41, 43.35, 86.87, 70.78),
    "NBoW + GloVe": (67.52, 80.76, 86.84, 75.63, 53.48, 51.90, 41.77, 88.03, 75.00),
    "BoW + GloVe": (63.15, 77.89, 84.11, 77.22, 49.68, 34.81, 38.61, 86.18, 71.41),
    "BGRU + GloVe": (68.43, 81.18, 86.52, 76.58, 56.65, 53.48, 41.14, 88.24, 76.37),
}


class Table1:
    """Each method gives a row from its predictions for the test verbs: one set, or one a seed."""

    def __init__(self, sources: Sources, seeds: int = 3, progress: Progress = silent) -> None:
        self.sources, self.seeds, self.progress = sources, range(seeds), progress
        self.verbs = sources.verbs
        self.test = self.verbs.split("test")
        self.methods: dict[str, Callable[[str], Row | None]] = {
            "most frequent class": self._most_frequent,
            "CAAP-pretrained": partial(self._caap, pretrained=True),
            "CAAP-learned": partial(self._caap, pretrained=False),
            "GloVe": self._glove,
            "GloVe + framenet": partial(self._retrofitted, lexicon="framenet"),
            "GloVe + ppdb": partial(self._retrofitted, lexicon="ppdb"),
            "GloVe + wordnet": partial(self._retrofitted, lexicon="wordnet"),
            "BGRU": partial(self._bgru, fused=False),
            "BoW": partial(self._bag, neural=False, fused=False),
            "NBoW": partial(self._bag, neural=True, fused=False),
            "NBoW + GloVe": partial(self._bag, neural=True, fused=True),
            "BoW + GloVe": partial(self._bag, neural=False, fused=True),
            "BGRU + GloVe": partial(self._bgru, fused=True),
            "multi-view kernel": self._kernel,
            "shipped": self._shipped,
        }

    def rows(self, only: Sequence[str] = ()) -> Iterator[Row]:
        names = {_plain(name): name for name in self.methods}
        if unknown := [name for name in only if _plain(name) not in names]:
            raise GerundError(
                f'No method is "{unknown[0]}". Choose from: {", ".join(self.methods)}.'
            )
        chosen = [names[_plain(name)] for name in only] or list(self.methods)
        if set(chosen) - {"most frequent class", "shipped"}:
            require_extra("captions", "Training the attribute models")
            require_extra("torch", "Training the attribute models")
        for done, name in enumerate(chosen):
            self.progress("Training attribute models", done, len(chosen))
            if row := self.methods[name](name):
                yield row
        self.progress("Training attribute models", len(chosen), len(chosen))

    def _row(self, name: str, runs: Sequence[Probabilities], note: str = "") -> Row:
        figures = [accuracies(most_likely(run), self.test.codes) for run in runs]
        paper = dict(zip(FIGURES, PAPER[name], strict=True)) if name in PAPER else None
        return Row(name, figures, paper, note=note)

    def _vector_row(self, name: str, runs: Sequence[Probabilities], note: str = "") -> Row:
        """Also the share of test templates with vectors, and the accuracy on those alone."""
        covered = self.sources.vectors.covers(self.test.templates)
        row = self._row(name, runs, f"{self.sources.vectors_note} {note}".strip())
        figures = [{**run, "coverage": 100 * covered.mean()} for run in row.runs]
        for run, each in zip(runs, figures, strict=True):
            if covered.any():
                on_covered = accuracies(most_likely(run[covered]), self.test.codes[covered])
                each["macro_covered"] = on_covered["macro"]
        return Row(name, figures, row.paper, note=row.note)

    def _most_frequent(self, name: str) -> Row:
        rates = one_hot(self.verbs.split("train").codes).mean(0)
        return self._row(name, [np.tile(rates, (len(self.test), 1))])

    def _caap(self, name: str, pretrained: bool) -> Row:
        from gerund.papers.zellers_choi.caap import fit_caap

        models = (fit_caap(self.verbs, self.sources.vectors, pretrained, s) for s in self.seeds)
        note = "A template with no vector at all gets the training verbs' mean."
        return self._vector_row(name, [model(self.test.templates) for model in models], note)

    def _glove(self, name: str) -> Row:
        model = fit_word_model(self.verbs, self.sources.vectors)
        return self._vector_row(name, [model(self.test.templates)])

    def _retrofitted(self, name: str, lexicon: str) -> Row | None:
        vectors = self.sources.vectors
        if lexicon == "wordnet":
            neighbours = wordnet_neighbours(vectors.rows)
        elif file := self.sources.lexicon_file(lexicon):
            neighbours = read_neighbours(file)
        else:
            log.warning(
                '"%s" is left out. Gzip the lexicon from github.com/mfaruqui/retrofitting to '
                "DIR/verbs/%s.txt.gz, and pass --data DIR.",
                name,
                lexicon,
            )
            return None
        model = fit_word_model(self.verbs, retrofit(vectors, neighbours))
        return self._vector_row(name, [model(self.test.templates)])

    def _bag(self, name: str, neural: bool, fused: bool) -> Row:
        train = self.verbs.split("train")
        encode = neural_bag_of_words(self.sources.vectors) if neural else bag_of_words(train)
        model = fit_definition_model(self.verbs, encode, self.sources.vectors if fused else None)
        return (self._vector_row if neural or fused else self._row)(name, [model(self.test)])

    @cached_property
    def _pretrained(self) -> "DefinitionEncoder":
        from gerund.papers.zellers_choi.bgru import pretrain

        return pretrain(self.sources.dictionary, self.sources.vectors, progress=self.progress)

    def _bgru(self, name: str, fused: bool) -> Row:
        from gerund.papers.zellers_choi.bgru import fit_bgru

        vectors = self.sources.vectors if fused else None
        models = (fit_bgru(self.verbs, self._pretrained, vectors, seed) for seed in self.seeds)
        runs = [model(self.test) for model in models]
        return self._vector_row(name, runs, self.sources.dictionary_note)

    def _kernel(self, name: str) -> Row:
        views = all_views(self.verbs, load_encoder(DEFAULT_MODEL), self.progress)
        is_test = np.array(self.verbs.splits) == "test"
        known = np.flatnonzero(~is_test)
        predicted = predict_from_views(views.values(), known, self.verbs.where(~is_test))
        note = "Gerund's best model, chosen and trained on the training and validation verbs."
        return self._row(name, [predicted[is_test]], note)

    def _shipped(self, name: str) -> Row:
        note = "The tables behind `gerund verb`, given each template without a definition."
        return self._row(name, [predict_attributes(self.test.templates)], note)


def _plain(name: str) -> str:
    return "".join(filter(str.isalpha, name.lower()))
