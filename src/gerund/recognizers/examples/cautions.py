"""What in a set of examples would make the learned accuracy mislead."""

import logging
from collections.abc import Sequence

import numpy as np

from gerund.model.actions import Action
from gerund.model.arrays import Mask
from gerund.recognizers.examples.lesson import Truth

log = logging.getLogger("gerund")
FEW, UNEVEN = 3, 5


def warn_of_labels(actions: Sequence[Action], truth: Truth, also_none: Mask) -> None:
    """`also_none` marks the photos that were given as none of these too."""
    if also_none.any():
        log.warning(
            '%s under an action, such as "%s", and also under none. The action counts. '
            "Remove one of the two labels.",
            _photos_are(also_none.sum()),
            actions[truth[also_none].sum(axis=0).argmax()].name,
        )
    if (several := truth.sum(axis=1) > 1).any():
        first, second = np.flatnonzero(truth[several][0])[:2]
        log.warning(
            '%s under two or more actions, such as "%s" and "%s". Each is learned as true, and '
            "the accuracy leaves those photos out. If that is a slip, remove one label.",
            _photos_are(several.sum()),
            actions[first].name,
            actions[second].name,
        )
    counts = truth.sum(axis=0)
    rare = np.flatnonzero((counts > 0) & (counts <= min(FEW, counts.max() / UNEVEN)))
    if len(rare):
        log.warning(
            'There are far fewer examples of "%s" (%d) than of "%s" (%d), so the accuracy says '
            "little about it. Add some.",
            *(x for own in (rare[0], counts.argmax()) for x in (actions[own].name, counts[own])),
        )


def _photos_are(count: int) -> str:
    return "1 photo is" if count == 1 else f"{count:,} photos are"
