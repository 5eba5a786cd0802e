"""The things that people do in a caption, as verbs and their objects."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gerund.concepts.nouns import ADVERBS, NOUNS, Token, after, child, core, head_from, noun_of
from gerund.concepts.parsing import parser
from gerund.concepts.rewording import reworded
from gerund.concepts.subjects import doer, is_human, is_ing_noun, may_hide_a_name
from gerund.concepts.words import (
    gerund,
    is_garment,
    is_time,
    noun_lemma,
    senses,
    verb_lemma,
)

_STATES = {"be", "have", "seem", "appear", "let", "stay", "oppose", "match", "involve"}
_LEAD_INS = {
    *("try", "attempt", "prepare", "begin", "start", "get", "go", "help", "want", "continue"),
    *("stop", "pretend", "learn", "keep"),
}
_PARTICLES = {"up", "down", "out", "off", "away", "around", "over", "on", "in", "back", "along"}
_LINKS = ("in front of", "on top of", "next to", "out of", "off of", "close to", "away from")
_ARTICLES = {"a", "an", "the", "his", "her", "their"}


class Concept(NamedTuple):
    """A verb with an object ("ride bike"), with a linked one ("sit on bench"), or bare."""

    verb: str
    link: str = ""
    """A particle or preposition."""
    object: str = ""

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.verb, self.link, self.object)))


class Mention(NamedTuple):
    """A concept in one caption."""

    concept: Concept
    transitive: bool
    phrase: str
    """As a prompt would put it: "riding a bike"."""
    clause: str
    """The subject, the verb and the content words after it: "man riding bike dirt road"."""


def extract(captions: Sequence[str]) -> list[tuple[Mention, ...]]:
    """What each of a batch of captions says that people do."""
    texts = [text.lower() if text.isupper() or text.istitle() else text for text in captions]
    docs = list(parser().pipe(texts))
    again = {row: text for row, doc in enumerate(docs) if (text := reworded(doc))}
    for row, doc in zip(again, parser().pipe(again.values()), strict=True):
        docs[row] = doc
    named = [doc for doc in docs if any(map(may_hide_a_name, doc))]
    list(parser().get_pipe("ner").pipe(named))  # It marks the words in place.
    return [tuple({each.concept: each for each in _mentions(doc)}.values()) for doc in docs]


def _mentions(doc: Any) -> Iterator[Mention]:
    for token in doc:
        verb = _action(token)
        if verb is None or _is_negated(token):
            continue
        if _is_passive(token):
            by = next((word for word in token.rights if word.lower_ == "by"), None)
            agent = None if by is None else head_from(after(by))
            patient = child(token, "nsubjpass", "nsubj") or doer(token) or token.head
            if agent is not None and is_human(agent):
                yield _mention(agent, token, verb, "", patient, transitive=True)
        elif (subject := doer(token)) is not None and is_human(subject):
            yield from _active(subject, token, verb)


def _action(token: Token) -> str | None:
    """The lemma, if a word tells what someone does."""
    before = token.nbor(-1) if token.i else token
    following = after(token)
    progressive = token.lower_.endswith("ing") and before.lower_ in {"is", "are", "while"}
    verb = verb_lemma(token.lower_) if token.pos_ == "VERB" or progressive else None
    if verb is None or verb in _STATES or before.text == "-" or is_garment(token.lower_):
        return None
    if token.dep_ in {"amod", "compound"} and token.head.pos_ in NOUNS and not progressive:
        return verb if token.lower_.endswith("ing") and is_human(token.head) else None
    if before.pos_ == "DET" or before.tag_ == "PRP$" or is_ing_noun(token):
        return None
    if following is not None:
        is_compound = senses(f"{token.lower_} {noun_lemma(following.lower_)}")
        if is_compound and following.pos_ in NOUNS and before.pos_ not in {*NOUNS, "AUX"}:
            return None  # "In swimming trunks"
        leads = following.lower_ in {"to", "ready"} or following.pos_ == "VERB"
        if verb in _LEAD_INS and leads and (verb != "go" or child(token, "prep") is None):
            return None
    return verb


def _is_negated(verb: Token) -> bool:
    subject = doer(verb)
    denied = subject is not None and subject.left_edge.lower_ in {"no", "neither", "nobody", "none"}
    if denied or child(verb, "neg") is not None or verb.head.lower_ == "without":
        return True
    # "Not" reaches over "or" and "to", but not over "and" or "but".
    joiner = child(verb.head, "cc")
    joined = verb.dep_ == "conj" and joiner is not None and joiner.lower_ in {"or", "nor"}
    return (joined or verb.dep_ == "xcomp") and _is_negated(verb.head)


def _is_passive(verb: Token) -> bool:
    if verb.lower_.endswith("ing"):
        return False
    if verb.tag_ == "VBD":
        return child(verb, "nsubj") is None and verb.dep_ != "conj"
    return verb.tag_ == "VBN" and not any(w.lower_ in {"has", "have", "had"} for w in verb.lefts)


def _active(subject: Token, token: Token, verb: str) -> Iterator[Mention]:
    link, start = ("", None) if token.dep_ == "amod" else _link(token)
    if start is not None and start.lower_ == "no":
        return
    head = head_from(start)
    particle = child(token, "prt")
    transitive = not link or (particle is not None and particle.lower_ == link == "up")
    if head is None or is_time(noun_lemma(head.lower_)):
        link = link if link in _PARTICLES and head is None else ""
        yield _mention(subject, token, verb, link, None, child(token, "dobj") is not None)
        return
    if head.dep_ == "dative" and (given := head_from(after(head))) is not None:
        head = given
    if not link and particle is not None:
        link = particle.lower_
    yield _mention(subject, token, verb, link, head, transitive)
    for other in head.conjuncts if transitive else ():
        if other.i > head.i and other.pos_ in NOUNS and is_human(other) == is_human(head):
            yield _mention(subject, token, verb, link, other, transitive)


def _link(verb: Token) -> tuple[str, Token | None]:
    """The last particle or preposition in the run after a verb, and the word after that run."""
    link, word = "", after(verb)
    while word is not None:
        ahead = verb.doc[word.i : word.i + 3].text.lower() + " "
        if long := next((each for each in _LINKS if ahead.startswith(f"{each} ")), None):
            return long.replace("off of", "off"), after(word.nbor(long.count(" ")))
        if word.pos_ == "ADP" or word.lower_ in _PARTICLES:
            link = word.lower_
        elif word.lower_ == "and" and link and ahead.split()[1:2] in (["down"], ["over"]):
            pass  # "Up and down"
        elif word.dep_ == "amod" or not (word.pos_ == "ADV" or word.lower_ in ADVERBS):
            break
        word = after(word)
    return link, word


def _mention(
    subject: Token, token: Token, verb: str, link: str, head: Token | None, transitive: bool
) -> Mention:
    noun = article = said = ""
    if head is not None and (head := core(head)).text[0].isalpha():
        noun = noun_of(head)
        if head.i > 1 and head.nbor(-1).text == "-" and not senses(noun):
            noun = head.doc[head.i - 2 : head.i + 1].text.lower()
        said = " ".join([*noun.split()[:-1], head.lower_]) if "-" not in noun else noun
        article = next((w.lower_ for w in head.lefts if w.lower_ in _ARTICLES), "")
        if article in {"a", "an"}:
            article = "an" if said[0] in "aeiou" else "a"
    article = "their" if article in {"his", "her"} else article
    phrase = " ".join(filter(None, (gerund(verb), link, article, said)))
    rest = [w.lower_ for w in token.doc[token.i + 1 :] if w.pos_ in NOUNS and w.lower_ not in noun]
    rest = [word for word in rest if word != said]
    clause = " ".join(filter(None, (core(subject).lower_, gerund(verb), link, said, *rest[:4])))
    return Mention(Concept(verb, link, noun), transitive, phrase, clause)
