"""Names that say what is absent. An encoder reads "no helmet" much as it reads "helmet"."""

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


def is_negated(text: str) -> bool:
    return _NEGATION.search(words_of(text)) is not None


def as_read(action: Action) -> Action:
    """A negated name gives way to a description of what is there instead."""
    described = action.description and not is_negated(action.description)
    return Action(action.description) if described and is_negated(action.name) else action


def is_misread(action: Action) -> bool:
    return is_negated(as_read(action).name)


def refuse_negated(actions: Iterable[Action]) -> None:
    for action in actions:
        if is_misread(action):
            raise GerundError(
                f'"{action.name}" says what is absent, which the encoder would read as present. '
                'Name or describe what can be seen instead, such as "bare-headed" for "no '
                'helmet". Or leave it out and take the null answers, or teach it from examples '
                "with `gerund learn`."
            )
