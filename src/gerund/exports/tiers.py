"""A result taken apart: one tier of answers for each person and group."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gerund.model.actions import Action
from gerund.model.people import PersonId
from gerund.model.result import Result, Segment

PROBABLY_TRUE = 0.5


@dataclass(frozen=True, slots=True)
class Tier:
    subject: Result
    """A person, or the whole picture."""
    group: str
    """Empty for a list without groups."""
    answer: Result
    first: bool
    """Whether this is the subject's first group."""

    @property
    def person(self) -> PersonId | None:
        return self.subject.person

    @property
    def title(self) -> str:
        """Such as "person 2, posture". Empty for the whole picture without groups."""
        return ", ".join(filter(None, [person_name(self.person), self.group]))

    @property
    def spans(self) -> list[Segment]:
        """The segments that have an action, and last a millisecond or more."""
        named = (part for part in self.answer.segments or () if part.action is not None)
        return [part for part in named if milliseconds(part.end) > milliseconds(part.start)]


def tiers(result: Result) -> list[Tier]:
    """The whole picture's tiers, and then each person's."""
    return [tier for subject in (result, *(result.people or ())) for tier in own_tiers(subject)]


def own_tiers(subject: Result) -> list[Tier]:
    groups = subject.groups or {"": subject}
    return [Tier(subject, name, groups[name], not n) for n, name in enumerate(groups)]


def person_name(person: PersonId | None) -> str:
    return f"person {person}" if isinstance(person, int) else person or ""


def milliseconds(seconds: float) -> int:
    return round(1000 * seconds)


def answers(some: Iterable[Tier], least_score: float = 0.0) -> list[str]:
    """Every action that is said to be shown, with at least this score or by the user's word."""
    said = (each for tier in some for each in _said(tier.answer))
    return list(dict.fromkeys(name for name, score in said if name and score >= least_score))


def vocabulary(listed: Iterable[Action], results: Iterable[Result]) -> dict[str, str]:
    """Each action's group: those of the list in its order, then any others that occur."""
    found = {name: x.group for result in results for x in tiers(result) for name in answers([x])}
    groups = {action.name: action.group for action in listed}
    return groups | {name: found[name] for name in sorted(found) if name not in groups}


def _said(answer: Result) -> Iterator[tuple[str | None, float]]:
    score = answer.answer_score
    # A video counts as corrected if any part is, and those parts score 1 by themselves.
    users_own = answer.corrected and not answer.segments
    yield answer.action, 1.0 if users_own or score is None else score
    scores = {scored.name: scored.score for scored in answer.actions or ()}
    yield from ((name, scores.get(name, 1.0)) for name in answer.present or ())
    yield from ((part.action, part.score) for part in answer.segments or ())
