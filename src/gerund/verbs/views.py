"""Several views of a verb: its meaning, its use in text, its look in photos and its grammar."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gerund.encoders.base import Encoder
from gerund.lexicon.senses import Sense, counted_senses, lemmas
from gerund.model.arrays import Matrix
from gerund.system.progress import Progress, silent
from gerund.verbs.dataset import Definition, Verbs
from gerund.verbs.language_models import causal_states, sentence_vectors
from gerund.verbs.phrases import PARTICLES

PROMPTS = ('The action "to {}" involves', "When you {}, you", "What it means to {}")
DEFINITIONS = 3
_FRAMES = 36  # WordNet numbers its sentence frames from 1 to 35.


@dataclass(frozen=True, slots=True)
class View:
    features: Matrix
    """(verbs, dim)"""
    weight: float = 1.0
    """Its share of the squared distance between two verbs, chosen by cross-validation."""
    standardise: bool = False
    """Give each feature the same variance. A language model's few huge ones drown the rest."""


def all_views(verbs: Verbs, encoder: Encoder, progress: Progress = silent) -> dict[str, View]:
    """Everything that the most accurate model reads."""
    photos = [f"a person {participle(template)}" for template in verbs.templates]
    return {
        **text_views(verbs.templates, verbs.definitions, PROMPTS, progress),
        "photos": View(encoder.encode_phrases(photos, progress), 1.5),
        "usage": View(np.array([_usage(each) for each in verbs.definitions], np.float32), 0.1),
    }


def text_views(
    templates: Sequence[str],
    definitions: Sequence[Sequence[Definition]],
    prompts: Sequence[str],
    progress: Progress = silent,
) -> dict[str, View]:
    defined = [
        [f"to {template}: {' '.join(one.text.split())}" for one in each[:DEFINITIONS]]
        or [f"to {template}"]
        for template, each in zip(templates, definitions, strict=True)
    ]
    senses = sentence_vectors([text for each in defined for text in each], progress)
    ends = np.cumsum([len(each) for each in defined])[:-1]
    uses = [causal_states([*map(prompt.format, templates)], progress) for prompt in prompts]
    particles = np.array([template.partition(" ")[2] for template in templates])
    return {
        "name": View(sentence_vectors([f"to {template}" for template in templates], progress)),
        "definitions": View(np.stack([each.mean(0) for each in np.split(senses, ends)])),
        "use": View(np.hstack(uses), 1.5 + len(prompts) / 2, standardise=True),
        "frames": View(np.stack([_frames(template) for template in templates]), 0.25),
        "particle": View((particles[:, None] == ["", *PARTICLES]).astype(np.float32), 0.1),
    }


def senses_of(template: str) -> tuple[str, list[Sense]]:
    """WordNet's word for a template, or else for its bare verb, and its senses, commonest first."""
    word = template.replace(" ", "_") if counted_senses(template, "v") else template.split()[0]
    return word, [sense for sense, _ in counted_senses(word, "v")]


def participle(template: str) -> str:
    """The -ing form: "sit down" gives "sitting down"."""
    verb, space, particle = template.partition(" ")
    if lemmas(f"{verb}{verb[-1]}ing", "v")[:1] == [verb]:
        verb += verb[-1]
    elif verb.endswith("ie"):
        verb = verb[:-2] + "y"
    elif verb.endswith("e") and not verb.endswith(("ee", "oe", "ye")) and verb != "be":
        verb = verb[:-1]
    return f"{verb}ing{space}{particle}"


def _frames(template: str) -> Matrix:
    """How much of a verb's use fits each frame, such as "Somebody ----s something"."""
    word, senses = senses_of(template)
    shares = 1 / np.arange(1, len(senses) + 1)
    frames = np.zeros(_FRAMES, np.float32)
    for sense, share in zip(senses, shares, strict=True):
        frames[sense.frames(word)] += share / shares.sum()
    return frames


def _usage(definitions: Sequence[Definition]) -> list[float]:
    """What the dictionary's labels say of transitivity, and how many senses it has."""
    labels = [definition.usage for definition in definitions] or ["verb"]
    with_object, without = labels.count("verb-transitive"), labels.count("verb-intransitive")
    return [
        (with_object + 0.5) / (with_object + without + 1),
        with_object > 0,
        without > 0,
        labels[0] == "verb-transitive",
        labels[0] == "verb-intransitive",
        np.log(len(labels)) / 3,
    ]
