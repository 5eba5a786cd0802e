"""Learning Zellers and Choi's recognizers from a user's seen actions."""

import logging
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gerund.encoders.base import Encoder
from gerund.encoders.convnets import RESNET
from gerund.errors import GerundError
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.annotations import Annotation

if TYPE_CHECKING:
    from gerund.recognizers.attributes.recognizer import AttributeRecognizer
    from gerund.recognizers.attributes.tables import Describer

log = logging.getLogger("gerund")

METHODS = ("lookup", "embedding", "joint", "dap", "eszl", "devise")
_ENOUGH_ACTIONS = 20


def learn_attributes(
    labels: Sequence[Annotation],
    workspace: Workspace,
    out: Path,
    *,
    method: str,
    unseen: Sequence[Action] = (),
    attributes: str = "predicted",
    verb_data: Path | None = None,
    word_vectors: str | None = None,
    train_encoder: int = 0,
    fine_tune: int = 0,
    correct_hubness: bool = True,
    seed: int = 0,
) -> tuple["AttributeRecognizer", Encoder]:
    """A recognizer and its encoder. An encoder that was trained is saved in a folder by `out`."""
    from gerund.papers.zellers_choi.training import SeenPhotos, action_folds, train, tune
    from gerund.recognizers.attributes import models as attribute_models
    from gerund.recognizers.attributes.recognizer import AttributeRecognizer, action_table

    if method not in METHODS:
        raise GerundError(f"There is no method '{method}'. Choose one of: {', '.join(METHODS)}.")
    encoder, progress = workspace.encoder, workspace.progress
    recipe = attribute_models.METHODS[method]
    check_training(encoder, train_encoder, fine_tune)
    if fine_tune and recipe.loss is None:
        raise GerundError("ESZL has a closed form, so nothing to fine-tune. Use --train-encoder.")
    if attributes != "predicted" and not recipe.attributes:
        raise GerundError(f"The method '{method}' uses no attributes. Leave out --attributes.")
    if word_vectors and not recipe.words:
        raise GerundError(f"The method '{method}' uses no word vectors. Leave out --word-vectors.")
    listed = _seen_actions(labels, unseen)
    describer = _describer(encoder, attributes, verb_data, word_vectors)
    # Unseen actions are described now too, so that one with no vector stops the run at its start.
    table = action_table(method, describer, [*listed, *unseen], encoder, progress)

    places, photos = workspace.embed(label.path for label in labels)
    place_of = {action.name: place for place, action in enumerate(listed)}
    kept, classes = np.unique(
        [place_of[str(labels[i].action)] for i in places], return_inverse=True
    )
    seen, table = tuple(listed[place] for place in kept), table[kept]
    _check_enough(seen, listed)

    examples = SeenPhotos.of(photos, classes)
    folds = action_folds(len(seen), seed)
    tuning = tune(recipe, examples, table, folds, progress, correct_hubness)
    if encoder.tunable and (train_encoder or fine_tune):
        from gerund.papers.zellers_choi.resnet_training import ResnetTraining

        paths = [labels[place].path for place in places]
        training = ResnetTraining(encoder.layers(), paths, classes, seed, progress)
        if train_encoder:
            training.classify(photos, train_encoder)
            examples = SeenPhotos.of(training.features(paths), classes)
        model = train(recipe, examples, table, tuning)
        if fine_tune and recipe.loss:
            model = training.fine_tune(model, recipe.loss, table, fine_tune)
        # A new name each time, so that an older recognizer keeps the encoder that it needs.
        folder = out.with_name(f"{out.stem}-encoder-{secrets.token_hex(3)}")
        encoder = encoder.save_tuned(training.layers, folder)
        log.info("Saved the trained ResNet in %s. The recognizer needs it.", folder)
    else:
        model = train(recipe, examples, table, tuning)
    words = tuple(action.words for action in seen)
    own = tuple(unseen) or seen
    return AttributeRecognizer(own, method, model, describer, words, table[0]), encoder


def check_training(encoder: Encoder, train_encoder: int, fine_tune: int) -> None:
    if min(train_encoder, fine_tune) < 0:
        raise GerundError("--train-encoder and --fine-tune take a number of epochs, 0 or more.")
    if (train_encoder or fine_tune) and encoder.family != "resnet":
        raise GerundError(
            f"--train-encoder and --fine-tune train a ResNet, and {encoder.name} is not one. "
            f"Add --encoder {RESNET}."
        )


def _seen_actions(labels: Sequence[Annotation], unseen: Sequence[Action]) -> list[Action]:
    from gerund.recognizers.attributes.tables import some_names

    seen = [Action(name) for name in dict.fromkeys(str(label.action) for label in labels)]
    words = {action.words for action in seen}
    if both := [action for action in unseen if action.words in words]:
        raise GerundError(
            f"{len(both)} of the unseen actions also have examples: {some_names(both)}. "
            "Take them off the action list, or take their photos out of the examples."
        )
    if len(seen) < 2:
        _check_enough(seen, seen)
    return seen


def _check_enough(seen: Sequence[Action], listed: Sequence[Action]) -> None:
    from gerund.recognizers.attributes.tables import some_names

    if lost := [action for action in listed if action not in seen]:
        log.warning(f"{len(lost)} actions have no readable photo: {some_names(lost)}.")
    if len(seen) < 2:
        raise GerundError(
            "This method learns what sets actions apart, and the examples have only one action. "
            "Add photos of more actions."
        )
    if len(seen) < _ENOUGH_ACTIONS:
        log.warning(
            f"With {len(seen)} seen actions, little will carry over to unseen ones. "
            f"Give {_ENOUGH_ACTIONS} or more if you can."
        )


def _describer(
    encoder: Encoder, attributes: str, verb_data: Path | None, word_vectors: str | None
) -> "Describer":
    from gerund.lexicon.vectors import SPACY, glove_file
    from gerund.recognizers.attributes.tables import ENCODER, SOURCES, Describer
    from gerund.verbs.dataset import read_verbs
    from gerund.verbs.download import verb_folder

    if attributes not in SOURCES:
        raise GerundError(f"--attributes is '{attributes}'. Choose one of: {', '.join(SOURCES)}.")
    if verb_data is not None and attributes == "predicted":
        raise GerundError("--verb-data holds gold attributes. Add --attributes gold or both.")
    words = str(word_vectors or (ENCODER if encoder.reads_text else SPACY))
    if words != ENCODER:
        words = str(file.resolve()) if (file := glove_file(words)) else SPACY
    if attributes == "predicted":
        return Describer(attributes, words)
    folder = Path(verb_data).expanduser() if verb_data else verb_folder(None)
    nested = folder / "verbs" / "attributes"
    verbs = read_verbs(nested if nested.is_dir() else folder)
    return Describer(attributes, words, dict(zip(verbs.templates, verbs.codes, strict=True)))
