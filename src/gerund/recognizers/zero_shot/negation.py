"""Names that an encoder misreads. It reads "no helmet" much as it reads "helmet"."""

import logging
import re
from collections.abc import Iterable

from gerund.errors import GerundError
from gerund.model.actions import Action, words_of

_WORDS = (
    r"not|without|never|neither|cannot|\w+n['’]t|sans|ne|pas de|ohne|nicht|keine?[mnr]?|sin|senza"
    r"|sem|não|zonder|niet|geen|utan|inte|без|не"
    # In Portuguese, "no" after a participle is "in the". "No one" is a kind of scene.
    r"|(?<!ndo )(?<!ado )no(?! (?:one|persons?|people|humans?)\b)"
)
_NEGATION = re.compile(rf"(?<![\w-])(?:(?:{_WORDS}) |non[ -])\w|^[不没未]|没有|[不没未][戴穿]")
_CODE = re.compile(
    r"[a-z]{1,2}|[b-df-hj-np-tv-xz]+|([a-z]{0,3}|class|label|action|code) ?\d+[a-z]?"
)
_WHY = (
    "The encoder would read what a name says is absent as present. Name or describe what can be "
    'seen instead, such as "bare-headed" for "no helmet", or teach it with `gerund learn`.'
)


def is_negated(text: str) -> bool:
    return _NEGATION.search(words_of(text)) is not None


def as_read(action: Action) -> Action:
    """A negated name or a code, such as "c1", gives way to a description of what is there."""
    unread = is_negated(action.name) or _CODE.fullmatch(action.words)
    described = action.description and not is_negated(action.description)
    return Action(action.description) if unread and described else action


def is_misread(action: Action) -> bool:
    return is_negated(as_read(action).name)


def warn_of_negated(untaught: Iterable[Action]) -> None:
    """Such actions stay listed, for corrections and labels, but their names give no answer."""
    if misread := [action for action in untaught if is_misread(action)]:
        names = ", ".join(f'"{action.name}"' for action in misread[:3])
        more = f" and {len(misread) - 3:,} more" if len(misread) > 3 else ""
        logging.getLogger("gerund").warning("Never given as an answer: %s%s. %s", names, more, _WHY)


def refuse_negated(actions: Iterable[Action]) -> None:
    """Refuse a list that nothing could answer, and otherwise warn."""
    actions = list(actions)
    if actions and all(map(is_misread, actions)):
        raise GerundError(f'"{actions[0].name}" cannot be scored. {_WHY}')
    warn_of_negated(actions)
