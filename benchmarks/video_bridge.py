"""Video from names, with classes and sets left out of the fit, and with each part taken away.

    python benchmarks/video_bridge.py --data DIR [--split test]

Settings are chosen with hmdb10's training clips. Its test clips are for reporting.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

sys.path.append(str(Path(__file__).parent.parent / "training"))
from movement_bridge import fit, read_table
from video_sets import read_sets

from gerund.answering.pipeline import Pipeline
from gerund.answering.questions import Question
from gerund.library.workspace import Workspace
from gerund.model.spans import pieces, spans_of
from gerund.recognizers.movement import priors
from gerund.recognizers.movement.bridge import bridge
from gerund.recognizers.movement.traits import TraitTable, attributes_of, traits_of
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer
from gerund.verbs.shipped import read_phrase


def figure(name, actions, tracks, scorers):
    """Top-1 of whole clips, the mean of urfd's three recalls, or the share of time right."""
    best, columns = [], []
    for track, scorer in zip(tracks, scorers, strict=True):
        pipeline = Pipeline({"": Question(actions, scorer)})
        result, spans = pipeline.video(track.footage, 1), spans_of(track.labels, actions)
        best.append(result.actions[0].name == actions[spans[0].action].name)
        starts = [segment.start for segment in result.segments]
        said = np.array([[x.name == s.action for x in actions] for s in result.segments])
        middles, seconds, true = pieces(spans, starts, len(actions))
        right = (said[np.searchsorted(starts, middles) - 1] & true).any(axis=1)
        columns.append((seconds * true.any(axis=1), right, true.argmax(axis=1)))
    seconds, right, kinds = map(np.concatenate, zip(*columns, strict=True))
    if name == "hmdb10":
        return 100 * np.mean(best)
    kinds *= name == "urfd"
    totals = np.bincount(kinds, seconds)
    return 100 * np.mean(np.bincount(kinds, seconds * right)[totals > 0] / totals[totals > 0])


def verb(action):
    return read_phrase(action.words).verb


def scorer_with(model, traits, actions, encoder):
    names = ZeroShotRecognizer(actions).scorer(actions, encoder)

    def score(seen):
        with patch.multiple(priors, bridge=lambda: model, traits_of=traits):
            return names(seen)

    return score


def left_out(training, tested, encoder, traits):
    """hmdb10 with each class's verb left out of every set, and each other set left out whole."""
    clips, figures = tested["hmdb10"], {}
    by_class = {
        action: scorer_with(
            fit(training, encoder, traits, lambda other, own=action: verb(other) == verb(own)),
            *(traits, clips.actions, encoder),
        )
        for action in clips.actions
    }
    own = [clips.actions[spans_of(x.labels, clips.actions)[0].action] for x in clips.tracks]
    figures["hmdb10 by class"] = figure(
        "hmdb10", clips.actions, clips.tracks, map(by_class.get, own)
    )
    for name, videos in tested.items():
        others = {x: part for x, part in training.items() if x.split()[0] != name.split()[0]}
        scorer = scorer_with(fit(others, encoder, traits), traits, videos.actions, encoder)
        figures[name] = figure(name, videos.actions, videos.tracks, [scorer] * len(videos.tracks))
    return figures


def as_it_is(tested, encoder, model, change=lambda seen: seen):
    figures = {}
    for name, videos in tested.items():
        scorer = scorer_with(model, traits_of, videos.actions, encoder)
        scorers = [lambda seen, scorer=scorer: scorer(change(seen))] * len(videos.tracks)
        figures[name] = figure(name, videos.actions, videos.tracks, scorers)
    return figures


def for_new_verbs(known, table, attributes=True, text=True):
    """Each action's traits, from a table without its verb."""
    verbs, found = np.array([str(verb(action)) for action in known]), {}

    def traits(actions, meanings):
        for action, meaning in zip(actions, meanings, strict=True):
            if action not in found:
                rows = verbs != verb(action)
                rest = TraitTable(
                    table.attributes[rows] * attributes, table.meanings[rows], table.traits[rows]
                )
                own = attributes_of((action,)) * attributes
                found[action] = rest(own, meaning[None] if text else None)[0]
        return np.stack([found[action] for action in actions])

    return traits


def show(title, figures):
    print(f"{title:42}", ", ".join(f"{name} {x:.1f}" for name, x in figures.items()), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("train", "test"), default="train")
    arguments = parser.parse_args()
    with Workspace() as workspace:
        encoder, training = workspace.encoder, read_sets(workspace, arguments.data)
        tested = read_sets(workspace, arguments.data, arguments.split)
        known, table = read_table(encoder)

    def unmeasured(seen):
        return replace(seen, movement=seen.movement[:, :0])

    show("No movement", as_it_is(tested, encoder, replace(bridge(), weights={})))
    show("The hand-set priors of 0.2", as_it_is(tested, encoder, bridge(), unmeasured))
    show("As shipped", as_it_is(tested, encoder, bridge()))
    show("Left out of the fit", left_out(training, tested, encoder, traits_of))
    for title, traits in {
        "  and its verbs out of the table": for_new_verbs(known, table),
        "    by text vectors alone": for_new_verbs(known, table, attributes=False),
        "    by verb attributes alone": for_new_verbs(known, table, text=False),
    }.items():
        show(title, left_out(training, tested, encoder, traits))
    for title, parts in {
        "both": (True, True), "text vectors": (False, True), "verb attributes": (True, False)
    }.items():  # fmt: skip
        errors = for_new_verbs(known, table, *parts)(known, table.meanings) - table.traits
        explained = np.mean(1 - np.square(errors).mean(axis=0) / table.traits.var(axis=0))
        print(f"Variance of a new verb's traits explained by {title}: {explained:.2f}")


if __name__ == "__main__":
    main()
