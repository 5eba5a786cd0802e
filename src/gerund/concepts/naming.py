"""Naming a group of concepts by its verb and its objects' lowest common hypernym."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

from gerund.concepts.extraction import Concept
from gerund.concepts.words import ancestors, is_concrete, noun_lemma, senses
from gerund.lexicon.senses import Sense, named

Context = Mapping[str, Collection[str]]
"""For an object, the nouns that the captions use beside it."""

_BROAD = (
    *("instrumentality.n.03", "device.n.01", "equipment.n.01", "implement.n.01", "structure.n.01"),
    *("covering.n.02", "consumer_goods.n.01", "conveyance.n.03", "surface.n.01", "creation.n.02"),
    *("way.n.06", "area.n.05", "facility.n.01", "support.n.10", "obstruction.n.01", "line.n.18"),
    *("organism.n.01", "vertebrate.n.01", "placental.n.01", "vascular_plant.n.01", "adult.n.01"),
    *("activity.n.01", "diversion.n.01", "motion.n.06", "change.n.03", "happening.n.01"),
    *("social_event.n.01", "action.n.01", "accomplishment.n.01", "group_action.n.01"),
    *("geographical_area.n.01", "area.n.01", "region.n.01", "point.n.02", "natural_object.n.01"),
    *("geological_formation.n.01", "material.n.01", "solid.n.01", "substance.n.07", "fluid.n.01"),
    *("body_part.n.01", "social_group.n.01", "representation.n.02", "mechanism.n.05"),
    *("athletic_game.n.01", "game.n.01", "sport.n.01", "game_equipment.n.01", "attire.n.01"),
    *("instrument.n.01", "structural_member.n.01", "machine.n.01", "mechanical_device.n.01"),
)
"""Too broad to picture. So is everything above them."""
_UNSEEN = {
    *("noun.attribute", "noun.cognition", "noun.feeling", "noun.motive", "noun.possession"),
    *("noun.process", "noun.quantity", "noun.relation", "noun.state", "noun.time", "noun.Tops"),
}
_LEAST_DEPTH = 3
_LEAST_LIKELY = 0.04
_DEPTH_WORTH = 0.25
"""How much less likely, in nats, senses may be for a hypernym that is one level lower."""


def names(concepts: Sequence[Concept], context: Context | None = None) -> Iterator[str]:
    """Names for a group, best first. Give the commonest concept first."""
    verbs = list(dict.fromkeys(concept.verb for concept in concepts))
    objects = list(dict.fromkeys(concept.object for concept in concepts))
    shared = "" if "" in objects else common_name(objects, context or {})
    if len(verbs) == 1:
        if shared:
            yield Concept(verbs[0], _link(concepts), shared).name
    elif shared and is_concrete(shared):
        yield f"interact with {shared}"
    elif shared and len(objects) == len({concept.link for concept in concepts}) == 1:
        yield Concept(" or ".join(verbs[:3]), concepts[0].link, shared).name
    # No one word covers them, so list the main ones, in as few words as tell the group apart.
    distinct = [next(each for each in concepts if each.verb == verb) for verb in verbs]
    listed = list(dict.fromkeys([*distinct, *concepts]))
    for count in (3, 2, *range(4, len(listed) + 1)):
        yield _either(listed[:count])
    # Where even that is taken, the parent holds these and more.
    yield f"only {_either(listed)}"


def _link(concepts: Sequence[Concept]) -> str:
    """The links, as in "sit in or on chair". Beside a direct object they add nothing."""
    links = list(dict.fromkeys(concept.link for concept in concepts))
    return "" if "" in links else " or ".join(links[:2])


def _either(concepts: Sequence[Concept]) -> str:
    """Such as "sit on bench or chair" and "ski, snowboard or ride sled"."""
    same = len({(each.verb, each.link, bool(each.object)) for each in concepts}) == 1
    *first, last = (concepts[0].name, *(c.object if same else c.name for c in concepts[1:]))
    return f"{', '.join(first)} or {last}"


def common_name(nouns: Sequence[str], context: Context) -> str:
    """The nouns' lowest common hypernym, or "" where all that they share is vague.

    Senses are chosen together: "pan" is first a utensil, but beside "dish" it is a container.
    """
    if len(nouns) == 1:
        return nouns[0]
    covers = [_cover(noun, context.get(noun, ())) for noun in nouns]
    worth = {
        above: _DEPTH_WORTH * above.depth + sum(math.log(each[above]) for each in covers)
        for above in covers[0]
        if not is_vague(above) and all(each.get(above, 0) >= _LEAST_LIKELY for each in covers)
    }
    if not worth:
        return ""
    lowest = [a for a in worth if not any(a != b and a in ancestors(b) for b in worth)]
    best = max(lowest, key=lambda above: (worth[above], above.name))
    words = [name.replace("_", " ").lower() for name in best.counts]
    return next((noun for noun in nouns if noun in words), words[0])


def _cover(noun: str, beside: Collection[str]) -> dict[Sense, float]:
    """For each hypernym, the chance that the noun is meant in a sense under it."""
    listed = senses(noun) or senses(noun.split()[-1])
    # The counts come from printed prose, so they are only a soft prior for what photos show.
    weights = {
        sense: share**0.5
        * (0.1 if sense.category in _UNSEEN else 1)
        * 3 ** min(3, len(_gloss(sense).intersection(beside) - {noun}))
        for sense, share in listed.items()
    }
    cover: dict[Sense, float] = {}
    for sense, weight in weights.items():
        for above in ancestors(sense):
            cover[above] = cover.get(above, 0) + weight / sum(weights.values())
    return cover


@cache
def _gloss(sense: Sense) -> frozenset[str]:
    texts = [f"{s.definition} {' '.join(s.counts)}" for s in (sense, *sense.hypernyms)]
    return frozenset(map(noun_lemma, re.findall(r"[a-z]{3,}", " ".join(texts).lower())))


def is_vague(sense: Sense) -> bool:
    if sense.name in {"person.n.01", "animal.n.01", "food.n.01", "body_of_water.n.01"}:
        return False
    return sense in _vague() or sense.depth < _LEAST_DEPTH or sense.category in _UNSEEN


@cache
def _vague() -> frozenset[Sense]:
    return frozenset().union(*(ancestors(named(name)) for name in _BROAD))
