"""Finding the verb, its particle and the other words of an English phrase, without a parser."""

import re
import unicodedata
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

from gerund.model.actions import Action

PARTICLES = (
    *("up", "down", "in", "out", "on", "off", "over", "back"),
    *("away", "around", "along", "across", "by", "through", "open"),
)
_PRONOUNS = {"it", "them", "him", "her", "me", "us", "you", "something", "someone", "somebody"}
_BEFORE_NOUNS = {
    *("a", "an", "the", "his", "her", "its", "their", "my", "your", "our", "some", "s"),
    *("at", "with", "of", "on", "in", "into", "from", "for"),
}
_AUXILIARIES = {"am", "is", "are", "was", "were", "be", "been", "being", "will", "can", "may"}
_NEGATIONS = {"not", "no", "never", "without", "cannot", "t"}
FUNCTION_WORDS = frozenset(
    _PRONOUNS | _BEFORE_NOUNS | _AUXILIARIES | _NEGATIONS | {"to", "and", "or", "while", "as"}
    | {"i", "he", "she", "we", "they", "one", "this", "that", "who", "don", "doesn", "didn", "isn"}
)  # fmt: skip
_SUBJECTS = {"person", "people", "man", "men", "woman", "women", "boy", "girl", "child", "kid"}
_NOUNS_IN_ING = {"evening", "wedding", "clothing", "icing"}
_PAST_FIRST = {"fell", "felt", "found"}
"""Verbs in their own right that are far more often the past of another."""
_SUFFIXES = (
    *(("ies", "y"), ("ied", "y"), ("s", ""), ("es", ""), ("eing", "e"), ("oing", "o")),
    *(("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""), ("ying", "ie")),
)
_PREFIXES = ("re", "un", "de", "mis", "pre", "co")


@dataclass(frozen=True, slots=True)
class Reading:
    verb: str | None
    """The base form, or None where the phrase has no known verb."""
    particle: str | None = None
    others: tuple[str, ...] = ()
    """Base forms of the other words that carry meaning, the object among them."""
    unknown: tuple[str, ...] = ()
    guessed_from: str | None = None
    """The unknown word that ends in `verb`: "doomscrolling" for "scroll"."""
    negated: bool = False

    @property
    def template(self) -> str | None:
        return f"{self.verb} {self.particle}" if self.particle else self.verb


@dataclass(frozen=True, slots=True)
class Vocabulary:
    verbs: Container[str]
    """Templates: verbs, and verbs with a particle."""
    words: Container[str]
    """Base forms of common words, in any part of speech."""
    mostly_verbs: Container[str]
    irregular: Mapping[str, str]
    """From a form to its base, wherever the suffix rules would go wrong."""

    def read(self, phrase: str) -> Reading:
        words = _split(phrase)
        head, verb, guessed = self._head(words)
        particle = self._particle(verb, words[head + 1 :]) if verb else None
        rest = [word for place, word in enumerate(words) if place != head]
        rest = [word for word in rest if word.removesuffix("s") != particle]
        others, unknown = self._content([word for word in rest if word not in _SUBJECTS])
        negated = not _NEGATIONS.isdisjoint(words[: max(head, 0)])
        return Reading(verb, particle, others, unknown, words[head] if guessed else None, negated)

    def content_words(self, text: str) -> tuple[str, ...]:
        return self._content(_split(text))[0]

    def base(self, word: str, known: Container[str]) -> str | None:
        return next((form for form in self._forms(word) if form in known), None)

    def _forms(self, word: str) -> Iterator[str]:
        if word not in _PAST_FIRST:
            yield word
        yield self.irregular.get(word, word)
        for suffix, ending in _SUFFIXES:
            if word.endswith(suffix) and len(stem := word.removesuffix(suffix) + ending) > 1:
                yield stem
        if doubled := re.fullmatch(r"(..+([b-z]))\2(?:ing|ed)", word):
            yield doubled[1]

    def _content(self, words: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        bases = {
            word: self.base(word, self.words) or self.base(word, self.verbs)
            for word in words
            if word not in FUNCTION_WORDS
        }
        unknown = tuple(word for word, base in bases.items() if base is None)
        return tuple(filter(None, bases.values())), unknown

    def _head(self, words: list[str]) -> tuple[int, str | None, bool]:
        """The place and base of the word most like a verb, and whether that base is a guess."""
        best: tuple[tuple[int, int], str | None, bool] = ((-9, 1), None, False)
        for place, word in enumerate(words):
            if word in FUNCTION_WORDS and word not in _AUXILIARIES:
                continue
            verb = self.base(word, self.verbs)
            guessed = verb is None and self.base(word, self.words) is None
            if guessed:
                verb = self._ending(word)
            if verb is None:
                continue
            before = words[place - 1] if place else ""
            score = (
                3 * (word.endswith("ing") and word != verb and word not in _NOUNS_IN_ING)
                + (verb in self.mostly_verbs and (word == verb or word not in self.words))
                + (before == "to" and word == verb)
                - 4 * (before in _BEFORE_NOUNS)
                - 6 * (word in _AUXILIARIES)
                - 2 * (word in _SUBJECTS)
                - guessed
            )
            if (score, -place) > best[0]:
                best = ((score, -place), verb, guessed)
        return -best[0][1], best[1], best[2]

    def _ending(self, word: str) -> str | None:
        """The longest verb that ends a compound or follows a prefix."""
        for cut in range(2, min(len(word) - 2, 15)):
            start = word[:cut]
            meaningful = start in _PREFIXES or (cut > 2 and start in self.words)
            if meaningful and (verb := self.base(word[cut:], self.verbs)) and len(verb) > 2:
                return verb
        return None

    def _particle(self, verb: str, after: list[str]) -> str | None:
        """It ends the phrase ("pick the box up"), or follows the verb and is no preposition."""
        if after and (last := after[-1].removesuffix("s")) in PARTICLES:  # As in "push ups".
            return last
        if after and after[0] in PARTICLES:
            adverb = after[0] in ("up", "down", "out", "off", "away", "back")
            dressing = f"{verb} {after[0]}" in ("put on", "try on", "turn on", "switch on")
            return after[0] if adverb or dressing else None
        return None


def _split(text: str) -> list[str]:
    """Lower-case words without accents."""
    letters = unicodedata.normalize("NFKD", Action(text).words)
    return re.findall(r"[^\W\d_]+", "".join(c for c in letters if not unicodedata.combining(c)))
