"""What WordNet knows of a caption's words."""

from functools import cache

from gerund.lexicon.senses import Sense, counted_senses, irregular_forms, lemmas

_PEOPLE = {"person.n.01", "people.n.01", "social_group.n.01", "homo.n.02"}
_ANIMALS = {"animal.n.01", "animal_group.n.01"}


@cache
def ancestors(sense: Sense) -> frozenset[Sense]:
    """A sense and all its hypernyms."""
    return frozenset([sense]).union(*map(ancestors, sense.hypernyms + sense.classes))


@cache
def senses(word: str, pos: str = "n") -> dict[Sense, float]:
    """A lemma's senses, each with its share of the uses that WordNet's makers counted."""
    listed = enumerate(counted_senses(word, pos), 1)
    # Senses are listed most common first, which orders those that were never counted.
    counts = {sense: count + 1 / rank for rank, (sense, count) in listed}
    return {sense: count / sum(counts.values()) for sense, count in counts.items()}


@cache
def uses(word: str, pos: str) -> int:
    """How often WordNet's makers counted a lemma, plus one a sense."""
    return sum(count + 1 for _, count in counted_senses(word, pos))


@cache
def verb_lemma(word: str) -> str | None:
    """The verb that a lower-case word is a form of, if any."""
    forms = lemmas(word, "v")
    if not forms and word.endswith("ing") and (gear := word.removesuffix("ing")):
        # New sports are named for their gear faster than WordNet lists them.
        return gear if gear.endswith(("board", "surf", "ski", "sail")) else None
    stem = word.removesuffix("ing")
    # "Staring" and "taping" lost an e, where "starring" and "swinging" lost nothing.
    if stem != word and {stem, f"{stem}e"} <= set(forms) and gerund(stem) != word:
        return f"{stem}e"
    if forms:
        return max(forms, key=lambda form: (form == word, uses(form, "v")))
    return None


@cache
def gerund(verb: str) -> str:
    """The -ing form."""
    if listed := _listed_gerunds().get(verb):
        return listed
    silent_e = verb.endswith("e") and not verb.endswith(("ee", "oe", "ye")) and len(verb) > 2
    return (verb[:-1] if silent_e else verb) + "ing"


@cache
def _listed_gerunds() -> dict[str, str]:
    irregular = irregular_forms("v")
    return {verb: form for form, verbs in irregular.items() if form[-3:] == "ing" for verb in verbs}


@cache
def noun_lemma(word: str) -> str:
    """The singular, unless the plural means something else ("glasses", "shorts")."""
    forms = lemmas(word, "n")
    singulars = [form for form in forms if form != word and not word.endswith("ss")]
    if not singulars:
        return word
    if word in forms and any(_is_worn_or_held(sense) for sense in list(senses(word))[:1]):
        return word
    return max(singulars, key=lambda form: uses(form, "n"))


def _is_worn_or_held(sense: Sense) -> bool:
    return sense.category == "noun.artifact" and any(
        above.name in {"clothing.n.01", "optical_instrument.n.01", "hand_tool.n.01"}
        for above in ancestors(sense)
    )


def _share(noun: str, kinds: set[str]) -> float:
    return sum(
        share
        for sense, share in senses(noun).items()
        if any(above.name in kinds for above in ancestors(sense))
    )


@cache
def is_person(noun: str) -> bool:
    """Whether a noun, as the subject of an action, most likely means one or more people."""
    if not senses(noun):
        # WordNet lacks newer words for people, such as "biker" and "kayaker".
        return noun.endswith(("er", "ist", "man", "woman", "boy", "girl", "person"))
    if noun in {"white", "black", "red"}:
        return False
    people = _share(noun, _PEOPLE)
    # WordNet's first "male" and "female" are animals, but captions use them of people.
    return noun in {"male", "female"} or people >= max(0.2, 0.6 * _share(noun, _ANIMALS))


@cache
def is_garment(word: str) -> bool:
    return _share(noun_lemma(word), {"clothing.n.01", "footwear.n.02", "spectacles.n.01"}) >= 0.3


@cache
def is_colour(word: str) -> bool:
    return _share(word, {"color.n.01"}) >= 0.2


@cache
def is_thing(word: str) -> bool:
    return _share(word, {"artifact.n.01", "time_period.n.01"}) >= 0.4


@cache
def is_time(word: str) -> bool:
    return _share(word, {"time_period.n.01", "time_unit.n.01", "clock_time.n.01"}) >= 0.6


@cache
def is_animal(noun: str) -> bool:
    return not is_person(noun) and _share(noun, _ANIMALS) >= 0.3


@cache
def is_concrete(noun: str) -> bool:
    """Whether a noun is likely a physical thing or a game."""
    kinds = {"object.n.01", "matter.n.03", "body_part.n.01", "game.n.01", "sport.n.01"}
    return noun not in {"thing", "object", "something"} and _share(noun, kinds) >= 0.2
