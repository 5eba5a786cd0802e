"""A recognizer for the user's actions, from captioned photos and no labels."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gerund.concepts.captioned import PathLike, read_captioned, text_vectors
from gerund.concepts.clustering import Embed
from gerund.concepts.corpus import Corpus
from gerund.concepts.discovery import Discovery, NoConcepts, discover_tree
from gerund.concepts.labelling import LEAST_PHOTOS
from gerund.concepts.matching import Match, Parent, label_matrix, match_nodes
from gerund.encoders.base import Encoder
from gerund.encoders.loading import EncoderChoice
from gerund.errors import GerundError, require_extra
from gerund.library.workspace import Workspace
from gerund.model.actions import Action, by_group
from gerund.model.result import Summary
from gerund.papers.gao_nevatia.baselines import devise, keyword_matches, svm_adaboost
from gerund.readers.actions import ActionList, to_actions
from gerund.recognizers.base import Arrays, Recognizer
from gerund.recognizers.captions.correction import learn_correction
from gerund.recognizers.captions.recognizer import CaptionRecognizer
from gerund.recognizers.groups import GroupRecognizer
from gerund.recognizers.saving import save_recognizer
from gerund.system.progress import Progress, silent

METHODS = ("correction", "alignment", "svm", "devise", "vsa")

log = logging.getLogger("gerund")


@dataclass(frozen=True, slots=True)
class Matched:
    """What one action learned from. All is empty for an unmatched action."""

    action: str
    nodes: tuple[str, ...]
    photos: tuple[str, ...]
    parents: tuple[Parent, ...] = ()


@dataclass(frozen=True, slots=True)
class LearnedFromCaptions:
    recognizer: Recognizer
    matches: list[Matched]
    missing: int
    """Captions whose photo was not found."""
    summary: Summary


def learn_from_captions(
    captions: PathLike,
    actions: ActionList,
    *,
    images: PathLike | None = None,
    out: PathLike | None = None,
    method: str | None = None,
    fine_tune: bool = False,
    steps: int | None = None,
    word_vectors: PathLike | None = None,
    encoder: EncoderChoice = None,
    fast: bool = False,
    progress: Progress = silent,
) -> LearnedFromCaptions:
    """Match each action to the captions' concept tree, and learn from the photos matched.

    `method` is "correction", on top of the encoder's own score, or the paper's "alignment"
    network, or one of its baselines. `fine_tune` trains the encoder too, and writes it to a folder
    beside `out`.
    """
    listed = to_actions(actions)
    with Workspace(encoder, fast, progress) as workspace:
        model = workspace.encoder
        method = method or ("correction" if model.reads_text else "alignment")
        _check(method, model, fine_tune, steps, out)
        if method != "correction" and any(by_group(listed)):
            raise GerundError(
                f"--method {method} learns one list of actions, and this one has groups. "
                "Learn each group apart, or leave out --method and --encoder."
            )
        # The networks read every word of the captions, too many to put through the encoder.
        embed = text_vectors(word_vectors, model if method == "correction" else None)
        captioned = read_captioned(captions, images, progress)
        corpus = captioned.encode(workspace)

    recognizer: Recognizer
    if method == "correction":
        recognizer, matches = _correct(listed, corpus, embed, model, progress)
    else:
        found = discover_tree(corpus, embed, progress=progress)
        if method == "alignment":
            tuned = Path(f"{out}.encoder").expanduser() if fine_tune else None
            arrays, matches, model = _align(
                listed, found, corpus, embed, model, tuned, steps, progress
            )
        else:
            arrays, matches = _baseline(method, listed, found, corpus, embed, steps, progress)
        recognizer = CaptionRecognizer(listed, arrays, None, _nodes(listed, matches))

    report = [
        Matched(action.name, x.nodes, tuple(corpus.photos[row] for row in x.rows), x.parents)
        for action, x in zip(listed, matches, strict=True)
    ]
    _tell_of_unmatched(method, [bool(each.nodes) for each in report])
    if out:
        save_recognizer(recognizer, model, Path(out).expanduser())
    return LearnedFromCaptions(recognizer, report, captioned.missing, workspace.summary)


def _correct(
    actions: tuple[Action, ...], corpus: Corpus, embed: Embed, encoder: Encoder, progress: Progress
) -> tuple[Recognizer, list[Match]]:
    tree = None
    with suppress(NoConcepts):  # Keywords may still match.
        tree = discover_tree(corpus, embed, progress=progress).tree
    groups, parts, found = by_group(actions), [], dict[Action, Match]()
    for group in groups.values():
        arrays, matches = learn_correction(group, tree, corpus, encoder, progress)
        corrects = tuple(column for column, match in enumerate(matches) if match.nodes)
        parts.append(CaptionRecognizer(group, arrays, corrects, _nodes(group, matches)))
        found.update(zip(group, matches, strict=True))
    whole = GroupRecognizer(actions, tuple(parts)) if any(groups) else parts[0]
    return whole, [found[action] for action in actions]


def _nodes(actions: Sequence[Action], matches: list[Match]) -> dict[str, list[str]]:
    return {action.name: list(match.nodes) for action, match in zip(actions, matches, strict=True)}


def _tell_of_unmatched(method: str, matched: list[bool]) -> None:
    unmatched = f"{matched.count(False)} of {len(matched)} actions matched nothing"
    if method in {"devise", "vsa"}:
        log.info("The method '%s' scores an action by its words, and matches no nodes.", method)
    elif method == "correction" and not any(matched):
        log.warning(
            "Nothing was learned, so this recognizer scores as the default does. It takes an "
            f"action that captions describe in {LEAST_PHOTOS} photos. Give more captioned "
            "photos, or list actions that `gerund discover` finds in them."
        )
    elif method == "correction" and not all(matched):
        log.info(
            f"{unmatched}, and keep their zero-shot scores. An action needs {LEAST_PHOTOS} photos "
            "whose captions describe it."
        )
    elif not all(matched):
        log.info(f"{unmatched}, and had no photos of their own.")


def _check(
    method: str, encoder: Encoder, fine_tune: bool, steps: int | None, out: PathLike | None
) -> None:
    convnet = encoder.tunable
    if method not in METHODS:
        raise GerundError(
            f'"{method}" is no method for captions. Choose from {", ".join(METHODS)}.'
        )
    if method == "correction" and convnet:
        raise GerundError(
            f"{encoder.name} reads no text, so it has no score to correct. Use --method alignment."
        )
    if fine_tune and not (convnet and method == "alignment" and out):
        raise GerundError(
            "Fine-tuning trains a convolutional encoder under the alignment network, and saves it. "
            "Give --method alignment, --encoder timm/vgg16.tv_in1k and --out."
        )
    if steps is not None and (steps < 1 or method not in {"alignment", "vsa"}):
        raise GerundError("--steps is a count of 1 or more, for --method alignment or vsa.")
    if method in {"alignment", "devise", "vsa"}:
        require_extra("torch", f"The method '{method}'")


def _align(
    actions: Sequence[Action],
    found: Discovery,
    corpus: Corpus,
    embed: Embed,
    encoder: Encoder,
    tuned: Path | None,
    steps: int | None,
    progress: Progress,
) -> tuple[Arrays, list[Match], Encoder]:
    """Stage 1, node matching and stage 2, and the encoder that the result needs."""
    from gerund.papers.gao_nevatia.training import Trainer

    cnn = encoder if tuned and encoder.tunable else None
    trainer = Trainer(corpus, embed, cnn=cnn, progress=progress).stage_1(steps)
    matches = match_nodes(actions, list(found.tree.walk())[1:], corpus, trainer.scores(actions))
    trainer.stage_2(actions, label_matrix(matches, len(corpus.photos)), steps)
    if cnn and tuned:
        encoder = cnn.save_tuned(trainer.layers, tuned)
        log.info("The fine-tuned encoder is in %s, where the recognizer will look for it.", tuned)
    return trainer.arrays(actions), matches, encoder


def _baseline(
    method: str,
    actions: Sequence[Action],
    found: Discovery,
    corpus: Corpus,
    embed: Embed,
    steps: int | None,
    progress: Progress,
) -> tuple[Arrays, list[Match]]:
    if method == "svm":
        matches = keyword_matches(actions, found.concepts, corpus)
        return svm_adaboost(actions, found.concepts, corpus), matches
    # These two score an action by its words, and match it to no node.
    matches = [Match((), np.zeros(0, np.intp))] * len(actions)
    if method == "devise":
        return devise(actions, found.concepts, corpus, embed), matches
    from gerund.papers.gao_nevatia.alignment import SemanticAlignment
    from gerund.papers.gao_nevatia.training import Trainer

    trainer = Trainer(corpus, embed, SemanticAlignment, progress=progress).stage_1(steps)
    return trainer.arrays(actions), matches
