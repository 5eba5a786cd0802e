"""Who does a verb, from a caption's parse."""

from gerund.concepts.nouns import STAND_INS, Token, after, child, core, noun_of
from gerund.concepts.words import is_animal, is_person, is_thing, senses

_HUMAN = {
    *("he", "she", "i", "we", "you", "who", "someone", "somebody", "everyone", "everybody"),
    *("me", "us"),
}
FINITE = {"VBZ", "VBP", "VBD", "MD"}


def is_human(token: Token) -> bool:
    return any(_names_a_person(core(each)) for each in (token, *token.conjuncts))


def _names_a_person(token: Token) -> bool:
    if (token.lower_ in _HUMAN and token.text != "US") or token.ent_type_ == "PERSON":
        return True
    if token.lower_ in STAND_INS or token.like_num:
        # It stands for whoever the caption is about.
        nouns = [noun_of(core(each)) for each in token.doc if each.pos_ in {"NOUN", "PROPN"}]
        return next((is_person(n) for n in nouns if is_person(n) or is_animal(n)), False)
    noun = noun_of(token)
    # A name is a capitalised word that WordNet has as no common noun.
    return is_person(noun) or noun == "group" or (token.pos_ == "PROPN" and not senses(noun))


def may_hide_a_name(token: Token) -> bool:
    """To WordNet, "Anna" is a coin and "Bill" a statute."""
    return token.pos_ == "PROPN" and token.is_title and not _names_a_person(token)


def is_ing_noun(token: Token) -> bool:
    """Whether "building" or "railing" is a thing here: no one leads to it, and it has no object."""
    if not (token.i and token.lower_.endswith("ing") and is_thing(token.lower_)):
        return False
    before, following = token.nbor(-1), after(token)
    led = before.pos_ in {"AUX", "SCONJ"} or _names_a_person(before)
    return not led and (following is None or following.pos_ != "DET")


def doer(verb: Token) -> Token | None:
    """The noun that does an active verb, which a participle or a joined verb may only imply."""
    subjects = [word for word in verb.children if word.dep_ in {"nsubj", "nsubjpass"}]
    subject = next((word for word in subjects if word.pos_ != "VERB"), None)
    if subject is not None and verb.dep_ == "relcl" and subject.lower_ in {"that", "which"}:
        return verb.head
    if subject is None:
        found = None if verb.dep_ == "ROOT" else _owner(verb.head)
        return found if found is not None else _opener(verb)
    # The parser takes the shirt for the subject of "a man in a hat and a red shirt sits".
    attire = any(word.lower_ in {"in", "with", "wearing"} for word in verb.doc[: subject.i])
    first = not any(word.tag_ in FINITE for word in verb.doc[: subject.i])
    if attire and first and not _is_alive(subject) and (opener := _opener(verb)) is not None:
        return opener
    return subject


def _owner(token: Token) -> Token | None:
    """The nearest living thing up the parse: "riding" hangs on the shirt in "a man in a shirt
    riding a bike"."""
    if token.pos_ in {"VERB", "AUX"} and token.dep_ not in {"amod", "compound"}:
        return doer(token) if child(token, "expl") is None else child(token, "attr")
    if _is_alive(token):
        return token
    return None if token.dep_ == "ROOT" else _owner(token.head)


def _opener(verb: Token) -> Token | None:
    """The first living thing before a verb."""
    return next((word for word in verb.doc[verb.sent.start : verb.i] if _is_alive(word)), None)


def _is_alive(token: Token) -> bool:
    is_noun = token.pos_ in {"NOUN", "PROPN", "PRON", "NUM", "INTJ"} or token.dep_ == "nsubj"
    modifies = token.dep_ in {"nummod", "poss"}
    return is_noun and not modifies and (is_human(token) or is_animal(noun_of(core(token))))
