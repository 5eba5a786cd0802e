"""A caption's noun phrases."""

from typing import Any

from gerund.concepts.words import is_colour, is_person, is_thing, noun_lemma, senses, uses

Token = Any
"""One of spaCy's words."""

STAND_INS = {"they", "one", "another", "other", "others", "both", "each", "all", "some", "those"}
NOUNS = {"NOUN", "PROPN"}
ADVERBS = {
    *("outside", "inside", "outdoors", "indoors", "upside", "downhill", "uphill", "underwater"),
    *("together", "barefoot", "nearby", "high", "outwards", "backwards", "midair", "alone"),
}
_MODIFIERS = {"amod", "compound"}
_PASS_THROUGH = {
    *("group", "bunch", "couple", "pair", "set", "lot", "number", "line", "row", "trio", "pack"),
    *("team", "crowd", "family", "herd", "flock", "piece", "slice", "body", "sort", "kind"),
    *("type", "collection", "top", "middle", "front", "back", "side", "edge", "base", "bottom"),
    *("end", "center", "centre", "rest", "part", "handful", "flight", "patch", "game"),
}


def child(token: Token, *roles: str) -> Token | None:
    return next((each for each in token.children if each.dep_ in roles), None)


def after(token: Token) -> Token | None:
    return token.nbor() if token.i + 1 < len(token.doc) else None


def noun_of(token: Token) -> str:
    """A noun's lemma, with the word before it where WordNet lists the two ("ice cream")."""
    head = noun_lemma(token.lower_)
    if token.i and (before := token.nbor(-1)).pos_ in {*NOUNS, "ADJ", "VERB"}:
        pair = f"{before.lower_} {head}"
        modifies = before.dep_ in {"compound", "amod"} and not is_colour(before.lower_)
        if modifies and senses(pair) and not is_person(pair):
            return pair
    return head


def core(token: Token) -> Token:
    """The noun that matters: "people" in "a group of people", "hill" in "the top of a hill"."""
    counts = token.lower_ in STAND_INS or token.like_num
    link = after(token)
    if link is not None and link.lower_ == "of":
        passes = counts or noun_lemma(token.lower_) in _PASS_THROUGH
        if passes and (inner := head_from(after(link))) is not None:
            return core(inner)
    return token


def head_from(start: Token | None) -> Token | None:
    """The head of the noun phrase that starts at a word, if one does.

    The parser hangs a caption's phrases on the wrong word far more often than it mistakes where
    they end, so this reads along the words.
    """
    if start is None or start.lower_ == "each":
        return None
    head = None
    for word in start.doc[start.i :]:
        following = after(word)
        before_noun = following is not None and following.pos_ in {*NOUNS, "ADJ"}
        listed = following is not None and following.lower_ in {"and", ","}
        if head is None and listed and is_colour(word.lower_) and word.i > start.i:
            continue
        if word.pos_ in NOUNS and word.lower_ not in ADVERBS:
            if head is not None and _is_trailing_verb(word):
                break
            head = word
        elif "-" in (word.text, following and following.text) or word.tag_ == "POS":
            head = None if word.tag_ == "POS" else head
        elif head is not None:
            # "A snow covered hill", "a rock climbing wall"
            inner = word.tag_ != "VBG" or head.dep_ in {"compound", "npadvmod", "nmod"}
            if not (before_noun and (word.is_quote or (inner and word.dep_ in _MODIFIERS))):
                break
        elif word.pos_ in {"VERB", "ADJ"} and word.i > start.i and not before_noun:
            joined = following is not None and following.pos_ in {"CCONJ", "PUNCT", "VERB"}
            if not (joined and word.pos_ == "ADJ") and uses(noun_lemma(word.lower_), "n"):
                return word  # A noun that the tagger mistook: "on a red slide".
        elif not _modifies(word, first=word.i == start.i):
            break
    return head


def _modifies(word: Token, first: bool) -> bool:
    if word.pos_ in {"DET", "ADJ", "NUM"} or word.tag_ == "PRP$":
        return True
    if first:
        return word.dep_ == "amod"
    before = word.nbor(-1)
    joins = word.lower_ in {"and", ","} and (
        before.pos_ == "ADJ" or before.text == "," or is_colour(before.lower_)
    )
    return joins or word.is_quote or word.pos_ in {"VERB", "ADV"}


def _is_trailing_verb(word: Token) -> bool:
    """As in "lying in the grass reading"."""
    stem = word.lower_.removesuffix("ing")
    is_noun = is_thing(word.lower_) or word.dep_ == "compound"
    return stem != word.lower_ and len(stem) > 2 and not is_noun
