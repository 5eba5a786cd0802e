"""Table 2 of Zellers and Choi: naming verbs in photos, having trained on other verbs."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from gerund.encoders.convnets import RESNET
from gerund.encoders.loading import EncoderChoice
from gerund.errors import GerundError, require_extra
from gerund.lexicon.vectors import WordVectors, glove_file, load_vectors
from gerund.library.workspace import Workspace
from gerund.model.arrays import Embeddings
from gerund.model.result import Summary
from gerund.papers.rows import Row
from gerund.papers.zellers_choi.learning import check_training
from gerund.papers.zellers_choi.zero_shot_data import (
    LAYOUTS,
    Split,
    imsitu_folder,
    imsitu_split,
    random_split,
    verb_photos,
)
from gerund.papers.zellers_choi.zero_shot_trial import Figures, Knowledge, Trial
from gerund.readers.text import read_text
from gerund.recognizers.attributes.models import METHODS
from gerund.system.progress import Progress, silent
from gerund.verbs.dataset import Verbs, read_verbs
from gerund.verbs.download import verb_folder
from gerund.verbs.linear import fit_word_model
from gerund.verbs.schema import most_likely

log = logging.getLogger("gerund")

PAPER = {
    "chance": (1.04, 5.20),
    "devise": (16.50, 37.56),
    "eszl (gold)": (3.60, 14.81),
    "eszl (predicted)": (3.27, 13.21),
    "dap (gold)": (3.35, 16.69),
    "dap (predicted)": (4.33, 17.56),
    "lookup (gold)": (4.79, 19.98),
    "lookup (predicted)": (7.04, 22.19),
    "lookup (gold + predicted)": (7.71, 24.90),
    "embedding": (17.60, 39.29),
    "joint (gold)": (18.10, 41.46),
    "joint (predicted)": (16.75, 40.44),
    "joint (gold + predicted)": (18.15, 42.17),
}
"""Top-1 and top-5 among imSitu's 96 unseen verbs."""


def zero_shot_table(
    data: Path,
    *,
    encoders: Sequence[EncoderChoice] = (RESNET, None),
    methods: Sequence[str] = tuple(METHODS),
    splits: int = 5,
    seed: int = 0,
    word_vectors: Path | None = None,
    train_encoder: int = 0,
    fine_tune: int = 0,
    summary: Summary | None = None,
    progress: Progress = silent,
) -> Iterator[Row]:
    """Each encoder's rows, over `splits` random splits or over the one that imSitu's lists fix.

    Photos that cannot be read are left out, and listed in `summary`.
    """
    require_extra("captions", "Reproducing Table 2")
    if strange := [name for name in methods if name not in METHODS]:
        raise GerundError(f"There is no method '{strange[0]}'. Choose from: {', '.join(METHODS)}.")
    imsitu = imsitu_folder(data)
    if data.is_dir() and not imsitu and not any(data.glob("*/*/test*")):
        raise GerundError(f"{data} has no test photos. {LAYOUTS}")
    workspaces = [Workspace(choice, progress=progress) for choice in encoders]
    for workspace in workspaces:
        check_training(workspace.encoder, train_encoder, fine_tune)
    folder = verb_folder(data, "imsitu" if imsitu else "attributes")
    verbs = read_verbs(folder)
    vectors = load_vectors(word_vectors, {w for each in verbs.templates for w in each.split()})
    gold = dict(zip(verbs.templates, verbs.codes, strict=True))

    if imsitu:
        classes = read_text(folder / "imsitu_verbs.txt").split()
        covered = _with_vectors(classes, vectors)
        runs = {seed: imsitu_split(imsitu, classes, verbs, covered)}
    else:
        photos = verb_photos(data, gold, progress)
        covered = _with_vectors([photo.verb for photo in photos], vectors)
        photos = [photo for photo in photos if photo.verb in covered]
        runs = {each: random_split(photos, each) for each in range(seed, seed + splits)}
    knowledge = {
        each: Knowledge(gold, _predicted(verbs, split, vectors), vectors)
        for each, split in runs.items()
    }

    for workspace in workspaces:
        features = _features(runs.values(), workspace)
        if summary is not None:
            summary.errors = workspace.summary.errors
        measured: defaultdict[str, list[Figures]] = defaultdict(list)
        for done, (each, split) in enumerate(runs.items()):
            progress("Splits", done, len(runs))
            trial = Trial(
                split.among(features),
                knowledge[each],
                workspace.encoder,
                features,
                each,
                progress,
                train_encoder,
                fine_tune,
            )
            for method, figures in trial.rows([name for name in METHODS if name in methods]):
                measured[method].append(figures)
        progress("Splits", len(runs), len(runs))
        setting = {
            "encoder": workspace.encoder.name,
            "seen": min(len(split.seen) for split in runs.values()),
            "unseen": min(len(split.unseen) for split in runs.values()),
            "seeds": list(runs),
        }
        note = _note(trial, list(runs), bool(imsitu), glove_file(word_vectors))
        for method, results in measured.items():
            paper = dict(zip(("top1", "top5"), PAPER.get(method, ()), strict=False))
            yield Row(method, results, paper, setting, note)


def _with_vectors(verbs: Sequence[str], vectors: WordVectors) -> set[str]:
    covered = {verb for verb in verbs if vectors.covers([verb])[0]}
    if lost := sorted(set(verbs) - covered):
        log.warning(
            f"{len(lost)} of {len(set(verbs))} verbs have no word vector, and are left out: "
            f"{', '.join(lost)}."
        )
    return covered


def _predicted(verbs: Verbs, split: Split, vectors: WordVectors) -> dict[str, np.ndarray]:
    """Attributes of the unseen verbs, from a model that has met none of them."""
    predict = fit_word_model(verbs.without(split.unseen), vectors)
    return dict(zip(split.unseen, most_likely(predict(split.unseen)), strict=True))


def _features(splits: Iterable[Split], workspace: Workspace) -> dict[Path, Embeddings]:
    paths = sorted({photo.path for split in splits for photo in (*split.training, *split.test)})
    with workspace:
        places, vectors = workspace.embed(paths)
    return {paths[place]: vector for place, vector in zip(places, vectors, strict=True)}


def _note(trial: Trial, seeds: Sequence[int], imsitu: bool, word_vectors: Path | None) -> str:
    photos = (
        "The photos and the split are the paper's."
        if imsitu
        else "Photo classes and verbs mined from captions stand in for imSitu, in random splits "
        f"by verb (seeds {', '.join(map(str, seeds))}). With {len(trial.split.unseen)} unseen "
        "verbs against the paper's 96, compare the order of the rows and not their size."
    )
    if trial.encoder.reads_text:
        encoder = (
            "has met every unseen verb in its pretraining, so is not zero-shot as they mean it"
        )
    elif trial.train_encoder or trial.fine_tune:
        encoder = (
            f"had {trial.train_encoder} epochs on the seen verbs, and {trial.fine_tune} more for "
            "its last block under each of the paper's own models"
        )
    else:
        encoder = "is frozen, where the authors trained a ResNet-152 on the seen verbs"
    words = word_vectors.name if word_vectors else "en_core_web_lg, in place of GloVe 840B"
    return (
        f"{photos} The encoder {trial.encoder.name} {encoder}. Word vectors are from {words}. "
        "Predicted attributes come from logistic regression on them, in place of BGRU + GloVe."
    )
