"""Logits for a list of actions, from their names and descriptions."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gerund.encoders.base import Encoder
from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Mask, Matrix
from gerund.model.observations import Observations
from gerund.recognizers.zero_shot.background import Background
from gerund.recognizers.zero_shot.calibration import (
    PLAIN,
    RECIPE,
    Calibration,
    Terms,
    calibration,
    log_odds,
)
from gerund.recognizers.zero_shot.everyday import Everyday, branch_of, everyday, logit
from gerund.recognizers.zero_shot.evidence import Evidence, PlainEvidence
from gerund.recognizers.zero_shot.frames import Frames
from gerund.recognizers.zero_shot.logits import Logits, both
from gerund.recognizers.zero_shot.negation import as_read, is_misread
from gerund.recognizers.zero_shot.phrase_bank import PhraseBank, Prototypes, phrase_bank
from gerund.recognizers.zero_shot.postures import Postures
from gerund.recognizers.zero_shot.tree_frames import TreeFrames
from gerund.recognizers.zero_shot.vocabulary import is_built_in, subtrees, vocabulary
from gerund.system.progress import Progress, silent

BREADTH_PRIOR = 2.0
"""Nats of commonness in unselected footage, for each unit of an action's breadth."""
NEVER = -30.0
SURER = 1.0
"""In nats. The tree has an answer for any photo, so it must be surer that someone is there."""

Step = Callable[[Embeddings, Terms, Logits], Logits]


@dataclass(frozen=True, slots=True)
class Names:
    logits: Callable[[Embeddings], Logits]
    commonness: Matrix
    """(actions,): a log prior for unselected footage, where most frames show plain actions."""
    meanings: Embeddings | None = None
    """The names' vectors, where they are in the default space."""
    frames: Callable[[Observations], Logits] | None = None
    """For a track with movement, in the default space."""


def read_names(
    actions: Sequence[Action], encoder: Encoder, progress: Progress = silent, recipe: int = RECIPE
) -> Names:
    if recipe > 1 and (misread := np.array([*map(is_misread, actions)], bool)).any():
        rest = [action for action, wrong in zip(actions, misread, strict=True) if not wrong]
        return _muted(read_names(rest, encoder, progress) if rest else None, misread)
    actions = [*map(as_read, actions)] if recipe > 1 else actions
    weights, bank = calibration(encoder.space, recipe), phrase_bank(encoder.space)
    if weights is None or bank is None:
        return _plain(actions, encoder, progress, recipe)
    model = everyday(encoder.space) if recipe > 1 else None
    if model and is_built_in(actions):
        return _built_in(actions, model, bank, encoder, progress)

    listed, steps = bank.prototypes(actions, encoder, progress), []
    if model:
        steps.append(_plain_words(model, listed, actions))
    if postures := Postures.of(listed, bank) if recipe > 1 else None:
        steps.append(lambda x, terms, z: replace(z, fit=np.maximum(z.fit, postures.fit(x, terms))))
    read, commonness = calibrated(Evidence(listed, bank, bank.background), weights, steps)
    names = Names(lambda photos: read(photos)[1], commonness)
    if encoder.space != DEFAULT_SPACE:
        return names
    frames = None
    if model:
        frames = Frames(actions, encoder, read, commonness, listed, model, bool(postures))
    return replace(names, meanings=listed.meanings, frames=frames)


def calibrated(
    evidence: Evidence | PlainEvidence, weights: Calibration, steps: Sequence[Step] = ()
) -> tuple[Callable[[Embeddings], tuple[Terms, Logits]], Matrix]:
    """What gives photos' evidence and logits, and the actions' commonness."""
    caution = caution_of(evidence)

    def read(photos: Embeddings) -> tuple[Terms, Logits]:
        terms = evidence(photos)
        choice = caution * log_odds(terms, weights.choice)
        logits = Logits(choice, log_odds(terms, weights.fit), log_odds(terms, weights.presence))
        for step in steps:
            logits = step(photos, terms, logits)
        return terms, logits

    breadth = evidence.of_list["breadth"]
    return read, BREADTH_PRIOR * caution * (breadth - breadth.mean())


def caution_of(evidence: Evidence | PlainEvidence) -> float:
    """Where a list draws fine distinctions, a lead of the same size is less often right."""
    return float(np.exp(-min(evidence.of_list["overlap"].mean(), 1) / 2))


def _plain_words(model: Everyday, listed: Prototypes, actions: Sequence[Action]) -> Step:
    """A word such as "running" matches a footballer weakly, but captions say it of one.

    So an action of the built-in tree is at least as likely on a list as it is there.
    """
    columns, places = model.synonyms(listed.meanings)
    # A description may narrow a name to less than the tree means by it.
    plain = np.array([not actions[column].description for column in columns], bool)
    columns, places = columns[plain], places[plain]
    under, branches = subtrees()[places].T, branch_of()[places]

    def step(photos: Embeddings, terms: Terms, logits: Logits) -> Logits:
        if len(columns):
            said = model.said(photos)
            main, totals = model.main(photos, said), said @ under
            known = np.maximum(logit(totals * main[:, branches]), model.present(totals))
            known = both(known, terms["peopled"])
            for own in (logits.fit, logits.presence):
                own[:, columns] = np.maximum(own[:, columns], known)
        return logits

    return step


def _built_in(
    actions: Sequence[Action],
    model: Everyday,
    bank: PhraseBank,
    encoder: Encoder,
    progress: Progress,
) -> Names:
    """The tree covers whatever anyone does. The user's own actions may follow it in the list."""
    rest = actions[len(vocabulary()) :]
    added = read_names(rest, encoder, progress) if rest else None
    background, under = Background(bank.background, bank.person), subtrees().T

    def read(photos: Embeddings) -> Logits:
        peopled, said = background(photos).peopled - SURER, model.said(photos)
        choice = np.log(said) + np.log(model.main(photos, said))[:, branch_of()]
        present = both(model.present(said @ under), peopled)
        tree = Logits(choice, np.broadcast_to(peopled, choice.shape), present)
        if added is None:
            return tree
        own = added.logits(photos)  # Its odds are against all else, which the tree's sum to.
        return Logits(
            np.hstack([tree.choice, own.presence]),
            np.hstack([tree.fit, np.maximum(own.fit, peopled)]),
            np.hstack([tree.presence, own.presence]),
        )

    names = Names(read, np.zeros(len(actions), np.float32))
    if encoder.space != DEFAULT_SPACE:
        return names
    meanings = np.pad(model.meanings, ((0, len(rest)), (0, 0)))
    if added and added.meanings is not None:
        meanings[len(under) :] = added.meanings
    return replace(names, frames=TreeFrames(actions, read, meanings))


def _muted(rest: Names | None, muted: Mask) -> Names:
    """The muted actions never win, and the rest score as if they alone were listed."""

    def widened(own: Matrix, filler: float) -> Matrix:
        whole = np.full((*own.shape[:-1], len(muted)), filler, np.float32)
        whole[..., ~muted] = own
        return whole

    def among_all(own: Logits) -> Logits:
        choice = own.choice - own.choice.max(axis=1, keepdims=True)
        return Logits(*(widened(x, NEVER) for x in (choice, own.fit, own.presence)))

    if rest is None:
        never = partial(np.full, fill_value=NEVER, dtype=np.float32)
        level = np.zeros(len(muted), np.float32)
        return Names(lambda photos: Logits(*never((3, len(photos), len(muted)))), level)
    logits, frames = rest.logits, rest.frames
    return Names(
        lambda photos: among_all(logits(photos)),
        widened(rest.commonness, 0),
        None if rest.meanings is None else widened(rest.meanings.T, 0).T,
        None if frames is None else lambda track: among_all(frames(track)),
    )


def _plain(actions: Sequence[Action], encoder: Encoder, progress: Progress, recipe: int) -> Names:
    logging.getLogger("gerund").info(
        "Scores are not calibrated for %s. `gerund eval` shows how far to trust them.", encoder.name
    )
    weights = calibration(PLAIN, recipe)
    assert weights is not None
    read, commonness = calibrated(PlainEvidence(actions, encoder, progress), weights)
    return Names(lambda photos: read(photos)[1], commonness)
