"""Make the tables behind `gerund verb`: python training/verb_tables.py [--data DIR]

The test verbs are dropped on the first line of `main`. Those that WordNet lists get a row as any
other WordNet verb does, by prediction. Needs the `torch` and `captions` extras.
"""

import argparse
from functools import cache
from pathlib import Path

import numpy as np

from gerund.encoders.hub import model_file
from gerund.lexicon import senses
from gerund.lexicon.dictionary import words_of
from gerund.recognizers.zero_shot.vocabulary import glossary
from gerund.verbs.dataset import Definition, Verbs, read_verbs
from gerund.verbs.download import verb_folder
from gerund.verbs.kernel import predict_from_views
from gerund.verbs.language_models import SENTENCE_MODEL, sentence_vectors
from gerund.verbs.linear import fit_logistic
from gerund.verbs.phrases import FUNCTION_WORDS, PARTICLES, Vocabulary
from gerund.verbs.schema import one_hot, to_logits
from gerund.verbs.shipped import STEP, SWAYED_BY_SENSE, TABLES
from gerund.verbs.views import PROMPTS, participle, senses_of, text_views

NEWER_VERBS = ("text", "vlog", "livestream", "kitesurf", "wakeboard", "paddleboard", "breakdance")
"""WordNet 3.0 lacks these."""


def list_templates(labelled: Verbs) -> list[str]:
    """The labelled templates, then WordNet's other verbs, bare or with a particle."""
    names = (name.partition("_") for name in senses.all_lemmas("v"))
    listed = [
        f"{verb} {particle}".strip()
        for verb, _, particle in names
        if verb.isalpha() and particle in ("", *PARTICLES)
    ]
    bare = [template.split()[0] for template in (*labelled.templates, *listed)]
    return list(dict.fromkeys([*labelled.templates, *sorted(listed + bare), *NEWER_VERBS]))


def list_words(verbs: set[str]) -> list[str]:
    """WordNet's words that are in use, name an activity, or are in Gerund's own list of actions."""
    tokens = set(model_file(SENTENCE_MODEL, "vocab.txt").read_text("utf-8").split())
    activities = ("sport.n.01", "game.n.01", "exercise.n.01", "dancing.n.01", "martial_art.n.01")
    kinds = [kind for name in activities for kind in senses.named(name).related("~")]
    for kind in kinds:  # The list grows as it is read.
        kinds += kind.related("~")
    words = {name for kind in kinds for name in kind.counts}
    words |= {
        name.lower()
        for sense in senses.all_senses()
        for name, count in sense.counts.items()
        if count or name.lower() in tokens
    }
    for word in (word for action in glossary() for word in words_of(action.words)):
        if not (word.endswith("ing") and verbs.intersection(senses.lemmas(word, "v")[:1])):
            words.add(next((x for pos in "nvar" for x in senses.lemmas(word, pos)), word))
    words -= FUNCTION_WORDS | set(map(participle, NEWER_VERBS))
    return sorted(word for word in words if word.isalpha() and word.islower() and len(word) > 1)


@cache
def uses(word: str, part_of_speech: str) -> int:
    return sum(count for _, count in senses.counted_senses(word, part_of_speech))


def irregular_forms(verbs: list[str], known: set[str]) -> dict[str, str]:
    """WordNet's exceptions, and forms that two verbs share: "singing" is not of "singe"."""
    forms = {}
    for pos in "nv":
        for form, bases in senses.irregular_forms(pos).items():
            if form.isalpha() and (bases := [base for base in bases if base in known]):
                forms[form] = max(bases, key=lambda base: uses(base, "v"))
    listed = set(verbs)
    for short in (verb for verb in verbs if f"{verb}e" in listed):
        if participle(short) == f"{short}ing" and uses(short, "v") >= uses(f"{short}e", "v"):
            forms |= {f"{short}ing": short, f"{short}ed": short}
    return forms


def verb_logits(templates: list[str], labelled: Verbs) -> np.ndarray:
    """The best model, cut down to what WordNet and one prompt can give for ten thousand verbs."""
    glosses = [[Definition(s.definition) for s in senses_of(t)[1][:1]] for t in templates]
    views = text_views(templates, glosses, PROMPTS[:1])
    return to_logits(predict_from_views(views.values(), np.arange(len(labelled)), labelled))


def particle_shifts(templates: list[str], logits: np.ndarray) -> np.ndarray:
    """What each particle adds to a bare verb, on average."""
    of = dict(zip(templates, logits, strict=True))
    shifts = [
        [of[f"{verb} {particle}"] - of[verb] for verb in of if f"{verb} {particle}" in of]
        for particle in PARTICLES
    ]
    return np.stack([np.sum(each, 0) / (len(each) + 3) for each in shifts])


def objects_and_shares(templates: list[str], words: list[str], reader: Vocabulary, labelled: Verbs):
    """Each word's logits as an action's name, and how far each verb yields to its object.

    No labelled phrase has an object. So a sentence model reads whole phrases, and the shares are
    those that best give its answers from its answers for the verb and the object apart.
    """
    names = [*labelled.templates, *(f"to {template}" for template in labelled.templates)]
    teacher = fit_logistic(sentence_vectors(names), np.tile(labelled.codes, (2, 1)), strength=1.5)

    def logits(texts: list[str]) -> np.ndarray:
        return to_logits(teacher.predict(sentence_vectors(texts)))

    def vagueness(verbs: list[str]) -> np.ndarray:
        return np.array([[1, np.log1p(len(senses_of(verb)[1]))] for verb in verbs])

    objects = dict(zip(words, logits(words), strict=True))
    readings = [reader.read(action.words) for action in glossary()]
    pairs = [r for r in readings if r.verb and len(r.others) == 1 and r.others[0] in objects]
    alone = logits([f"to {pair.verb}" for pair in pairs])
    moved = logits([f"to {pair.verb} {pair.others[0]}" for pair in pairs]) - alone
    towards = np.stack([objects[pair.others[0]] for pair in pairs]) - alone
    design = towards[:, SWAYED_BY_SENSE, None] * vagueness([p.verb for p in pairs])[:, None]
    target = moved[:, SWAYED_BY_SENSE].ravel()
    line, missed, *_ = np.linalg.lstsq(design.reshape(-1, 2), target)
    print(f"{len(pairs)} phrases: share {line}, explaining {1 - missed[0] / (target @ target):.0%}")
    return np.stack(list(objects.values())), (vagueness(templates) @ line).clip(0, 1)


def definition_logits(words: list[str], reader: Vocabulary, labelled: Verbs) -> np.ndarray:
    """A neural bag of words is linear, so it reduces to the mean of a row of logits a word."""
    vectors = dict(zip(words, sentence_vectors(words), strict=True))
    bags, owners, shares = [], [], []
    for owner, definitions in enumerate(labelled.definitions):
        for definition in definitions[:5]:
            if known := [w for w in reader.content_words(definition.text) if w in vectors]:
                bags.append(np.mean([vectors[word] for word in known], 0))
                owners.append(owner)
                shares.append(1 / len(definitions[:5]))
    model = fit_logistic(np.stack(bags), labelled.codes[owners], 10.0, np.float32(shares))
    return model.logits(np.stack(list(vectors.values())))


def main(data: Path | None) -> None:
    labelled = read_verbs(verb_folder(data)).split("train", "val")
    templates = list_templates(labelled)
    words = list_words(set(templates))
    bare = [template for template in templates if " " not in template]
    mostly_verbs = [verb for verb in bare if uses(verb, "v") >= uses(verb, "n") + uses(verb, "a")]
    forms = irregular_forms(bare, {*bare, *words})
    reader = Vocabulary(set(templates), set(words), set(mostly_verbs), forms)

    verbs = verb_logits(templates, labelled)
    objects, shares = objects_and_shares(templates, words, reader, labelled)
    tables = {
        "verbs": verbs,
        "particles": particle_shifts(templates, verbs),
        "objects": objects,
        "definitions": definition_logits(words, reader, labelled),
    }
    lists = {
        "templates": templates,
        "words": words,
        "particle_names": PARTICLES,
        "mostly_verbs": mostly_verbs,
        "forms": forms.keys(),
        "bases": forms.values(),
    }
    np.savez_compressed(
        TABLES,
        **{name: (t / STEP).round().clip(-127, 127).astype(np.int8) for name, t in tables.items()},
        **{name: np.frombuffer("\n".join(each).encode(), np.uint8) for name, each in lists.items()},
        object_shares=shares.astype(np.float16),
        base_rates=to_logits(one_hot(labelled.codes).mean(0)),
    )
    print(f"{len(templates)} templates and {len(words)} words in {TABLES.stat().st_size} bytes")
    print({name: float((abs(t) > 127 * STEP).mean()) for name, t in tables.items()}, "clipped")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    main(parser.parse_args().data)
