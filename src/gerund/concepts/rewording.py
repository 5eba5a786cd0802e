"""Rewording the captions that have no subject, or whose verb the parser took for a noun.

The parser learned from whole sentences, and reads "a couple kisses" or "a snowboarder jumping" as
one noun phrase. It reads "a couple is kissing" well.
"""

from itertools import pairwise
from typing import Any

from gerund.concepts.nouns import NOUNS, Token, after, child
from gerund.concepts.subjects import FINITE, is_ing_noun
from gerund.concepts.words import (
    gerund,
    is_animal,
    is_colour,
    is_garment,
    is_person,
    is_thing,
    noun_lemma,
    senses,
    uses,
    verb_lemma,
)

_OPENERS = {"while", "whilst", "as"}
_PLURALS = {"people", "couple", "group", "family", "crowd"}
_FOLLOWERS = {"DET", "ADP", "ADV", "PRON", "SCONJ", "PART", "NUM"}


def reworded(doc: Any) -> str | None:
    """The caption with each clause's hidden verb made plain, or None if it hides none."""
    if _leaves_out_the_doer(doc):
        return f"Someone is {doc[0].lower_}{doc.text[len(doc[0]) :]}"
    starts = [0, *(word.i for word in doc[1:] if _opens_clause(word)), len(doc)]
    words = [word.text_with_ws for word in doc]
    for start, end in pairwise(starts):
        clause = doc[start:end]
        if len(clause) < 2 or any(_is_main_verb(word) for word in clause):
            continue
        evidence, verb = max((_verbness(word, clause), word) for word in clause[1:])
        if evidence >= 0.9:
            words[verb.i] = f"is {gerund(verb_lemma(verb.lower_) or '')}{verb.whitespace_}"
    return text if (text := "".join(words)) != doc.text else None


def _leaves_out_the_doer(doc: Any) -> bool:
    """As an album does: "Feeding the ducks". Not "Building on fire" or "Flying birds"."""
    if len(doc) < 2 or (doc[0].tag_, doc[0].dep_) != ("VBG", "ROOT") or doc[1].lower_ == "of":
        return False
    target = child(doc[0], "dobj")
    noun = "" if target is None else noun_lemma(target.lower_)
    names_a_thing = is_thing(doc[0].lower_) or is_person(noun) or is_animal(noun)
    is_sentence = any(word.tag_ in FINITE or word.dep_ == "nsubj" for word in doc)
    return not is_sentence and (doc[1].pos_ == "DET" or not names_a_thing)


def _opens_clause(word: Token) -> bool:
    return word.lower_ in _OPENERS or word.nbor(-1).text == "."


def _is_main_verb(word: Token) -> bool:
    if (word.tag_, word.dep_) == ("VBG", "ROOT") and child(word, "nsubj") and child(word, "dobj"):
        return word.lower_ != "wearing"
    sure = word.tag_ != "VBD" or word.dep_ == "ROOT"
    return word.tag_ in FINITE and sure and not is_garment(word.lower_)


def _verbness(word: Token, clause: Any) -> float:
    """The evidence that a word is its clause's verb, though the parser says otherwise."""
    text, before, following = word.lower_, word.nbor(-1), after(word)
    mistaken = word.pos_ in {*NOUNS, "ADJ"} or (word.tag_, word.dep_) == ("VBG", "amod")
    verb, noun = verb_lemma(text), noun_lemma(text)
    if not mistaken or verb is None or text.endswith("ed") or is_garment(text) or is_person(noun):
        return 0
    if is_ing_noun(word):
        return 0
    people = [each for each in clause if each.i < word.i and _may_be_subject(each)]
    ends_subject = before.pos_ in NOUNS or is_colour(before.lower_) or before.text == ","
    after_person = bool(people) and before.i == people[-1].i
    if not people or not (ends_subject or after_person or is_garment(before.lower_)):
        return 0
    first = people[0].lower_
    plural = len(people) > 1 or noun_lemma(first) != first or first in _PLURALS
    if (text == verb and not plural) or senses(f"{before.lower_} {noun}"):
        return 0
    next_kind = None if following is None or following.text == "of" else following.pos_
    return (
        (uses(verb, "v") + 1) / (uses(verb, "v") + uses(noun, "n") + 1)
        + 0.5 * (after_person or is_garment(before.lower_))
        + 0.3 * (next_kind in _FOLLOWERS)
        + 0.3 * (next_kind == "DET")
        + 0.2 * (text != verb)
    )


def _may_be_subject(word: Token) -> bool:
    # Whether a name is a person's is told better from the reworded caption.
    if word.lower_ in {"one", "other", "another", "others"} or (word.i, word.pos_) == (0, "PROPN"):
        return True
    return word.pos_ in {*NOUNS, "INTJ"} and is_person(noun_lemma(word.lower_))
