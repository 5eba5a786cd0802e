"""Every row of Table 2 on one split, with one encoder."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.optimize import minimize_scalar

from gerund.concepts.words import gerund
from gerund.encoders.base import Encoder
from gerund.lexicon.vectors import WordVectors
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix, unit
from gerund.model.metrics import hits
from gerund.papers.zellers_choi.training import (
    SeenPhotos,
    Tuning,
    action_folds,
    reference_rows,
    train,
    tune,
)
from gerund.papers.zellers_choi.zero_shot_data import Split, VerbPhoto
from gerund.recognizers.attributes.hubness import calibrate, hubness, surprise
from gerund.recognizers.attributes.losses import Labels, balanced
from gerund.recognizers.attributes.models import METHODS, AttributeModel
from gerund.recognizers.attributes.tables import plain_prompt
from gerund.system.progress import Progress, silent
from gerund.verbs.schema import signatures

if TYPE_CHECKING:
    from gerund.papers.zellers_choi.resnet_training import ResnetTraining

Figures = dict[str, float]
SOURCES = {"gold": "gold", "predicted": "predicted", "both": "gold + predicted"}


@dataclass(frozen=True, slots=True)
class Knowledge:
    """What is known of verbs without any photo."""

    gold: Mapping[str, Any]
    """Each verb's attribute codes."""
    predicted: Mapping[str, Any]
    """The same for the unseen verbs, from a model that was trained without them."""
    vectors: WordVectors

    def table(self, method: str, verbs: Sequence[str], source: str = "gold") -> Matrix:
        sources = {"gold": [self.gold], "predicted": [self.predicted]}
        sources["both"] = [self.gold, self.predicted]
        each = [signatures(np.stack([known[verb] for verb in verbs])) for known in sources[source]]
        # Logits are linear in the signature, so a mean of the two multiplies their probabilities.
        return METHODS[method].table(np.mean(each, axis=0), unit(self.vectors.embed(verbs)))


@dataclass(frozen=True)
class Trial:
    split: Split
    knowledge: Knowledge
    encoder: Encoder
    features: Mapping[Path, Embeddings]
    seed: int
    progress: Progress = silent
    train_encoder: int = 0
    fine_tune: int = 0

    def rows(self, methods: Sequence[str]) -> Iterator[tuple[str, Figures]]:
        unseen = self.split.unseen
        yield "chance", {"top1": 100 / len(unseen), "top5": 100 * min(1, 5 / len(unseen))}
        tunings = {}
        for name in methods:
            known = self.knowledge.table(name, self._verbs)
            tunings[name] = tune(METHODS[name], self._frozen, known, self._folds, self.progress)
            model, photos = self._trained(name, tunings[name])
            for source in _sources(name):
                label = f"{name} ({SOURCES[source]})" if METHODS[name].attributes else name
                yield (
                    label,
                    self._figures(model, photos, self.knowledge.table(name, unseen, source)),
                )
        if self.encoder.reads_text:
            yield from self._prompt_rows(tunings.get("lookup"))

    def _embed(self, paths: Sequence[Path]) -> Embeddings:
        return np.stack([self.features[path] for path in paths])

    @cached_property
    def _verbs(self) -> tuple[str, ...]:
        return self.split.seen + self.split.validation

    @cached_property
    def _folds(self) -> list[Labels]:
        if len(self.split.validation) > 1:
            return [np.arange(len(self.split.seen), len(self._verbs))]
        return action_folds(len(self._verbs), self.seed)

    @cached_property
    def _frozen(self) -> SeenPhotos:
        """Settings are chosen on these: a trained ResNet has seen the verbs that are held out."""
        paths, labels = _columns(self.split.training, self._verbs)
        return SeenPhotos.of(self._embed(paths), labels)

    @cached_property
    def _features(self) -> tuple[SeenPhotos, Embeddings]:
        """The training photos and the test photos, after any training on the seen classes."""
        if not self.train_encoder:
            seen = self._frozen.of_actions(np.arange(len(self.split.seen)))
            return seen, self._embed(self._test_paths)
        resnet = self._resnet
        resnet.classify(self._embed(resnet.paths), self.train_encoder)
        seen = SeenPhotos.of(resnet.features(resnet.paths), resnet.labels)
        return seen, resnet.features(self._test_paths)

    @cached_property
    def _resnet(self) -> "ResnetTraining":
        from gerund.papers.zellers_choi.resnet_training import ResnetTraining

        paths, labels = _columns(self.split.training, self.split.seen)
        layers = self.encoder.layers()
        return ResnetTraining(layers, paths, labels, self.seed, self.progress)

    @property
    def _test_paths(self) -> list[Path]:
        return [photo.path for photo in self.split.test]

    def _trained(self, name: str, tuning: Tuning) -> tuple[AttributeModel, Embeddings]:
        """A model, and the test photos as its encoder sees them."""
        method, table = METHODS[name], self.knowledge.table(name, self.split.seen)
        seen, photos = self._features
        model = train(method, seen, table, tuning)
        if not self.fine_tune or method.baseline or method.loss is None:
            return model, photos
        resnet = self._resnet.copy()
        model = resnet.fine_tune(model, method.loss, table, self.fine_tune)
        return model, resnet.features(self._test_paths)

    def _figures(self, model: AttributeModel, photos: Embeddings, table: Matrix) -> Figures:
        truth = _columns(self.split.test, self.split.unseen)[1]
        weights = balanced(truth)
        figures: Figures = {}
        for suffix, each in (("", model.uncorrected()), ("_corrected", model)):
            logits = each.logits(photos, table)
            found = hits(logits, truth, 5)
            measured = {
                "top1": 100 * float(weights @ found[:, 0]),
                "top5": 100 * float(weights @ found.any(1)),
                **hubness(logits, weights),
            }
            figures |= {name + suffix: figure for name, figure in measured.items()}
        return figures

    def _prompt_rows(self, lookup: Tuning | None) -> Iterator[tuple[str, Figures]]:
        """The encoder's own answer, and whether the lookup model has anything to add to it."""
        paths, labels = _columns(self.split.training, self._verbs)
        photos, prompts = self._embed(paths), self._prompts(self._verbs)
        trials = []
        for held in self._folds:
            own, scores = np.isin(labels, held), photos @ prompts[held].T
            others = scores[~own][reference_rows(labels[~own])]
            trials.append((scores[own], others, np.searchsorted(held, labels[own])))
        scale, hub_weight = calibrate(trials) if trials else (100.0, 1.0)
        same = np.eye(photos.shape[1], dtype=np.float32)
        reference = photos[reference_rows(labels)]
        prompt = AttributeModel(same, 0 * same[0], reference, scale, hub_weight)
        test, unseen = self._features[1], self._prompts(self.split.unseen)
        yield "plain prompt", self._figures(prompt, test, unseen)
        if lookup is None or not trials:
            return

        table, extras = self.knowledge.table("lookup", self._verbs), []
        for held in self._folds:
            kept = np.setdiff1d(np.arange(len(table)), held)
            model = train(METHODS["lookup"], self._frozen.of_actions(kept), table[kept], lookup)
            extras.append(model.uncorrected().logits(photos[np.isin(labels, held)], table[held]))

        def cost(share: float) -> float:
            return sum(
                surprise(scale * scores + float(share) * extra, truth)
                for (scores, _, truth), extra in zip(trials, extras, strict=True)
            )

        model = self._trained("lookup", lookup)[0]
        share = float(minimize_scalar(cost, bounds=(0, 1.5)).x) * model.scale / scale
        both = replace(
            prompt,
            projection=np.hstack([same, share * model.projection]),
            offset=np.hstack([prompt.offset, share * model.offset]),
            reference=np.hstack([reference, share * model.outputs(reference)]),
        )
        joined = np.hstack([unseen, self.knowledge.table("lookup", self.split.unseen, "both")])
        yield f"plain prompt + lookup ({SOURCES['both']})", self._figures(both, test, joined)

    def _prompts(self, verbs: Sequence[str]) -> Embeddings:
        phrases = [plain_prompt(Action(gerund(verb))) for verb in verbs]
        return self.encoder.encode_phrases(phrases, self.progress)


def _sources(name: str) -> list[str]:
    method = METHODS[name]
    return list(SOURCES)[: 1 if not method.attributes else 2 if method.baseline else 3]


def _columns(photos: Sequence[VerbPhoto], verbs: Sequence[str]) -> tuple[list[Path], Labels]:
    """The paths of the photos of these verbs, and each one's place among the verbs."""
    place = {verb: row for row, verb in enumerate(verbs)}
    kept = [photo for photo in photos if photo.verb in place]
    return [photo.path for photo in kept], np.array([place[photo.verb] for photo in kept])
