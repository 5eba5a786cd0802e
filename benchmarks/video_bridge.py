"""Video from names, with classes and sets left out of the fit, and with each part taken away.

    python benchmarks/video_bridge.py --data DIR [--split test]

Settings are chosen with hmdb10's training clips. Its test clips are for reporting.
"""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

sys.path.append(str(Path(__file__).parent.parent / "training"))
from action_sets import load_sets
from frames import CHOICE, fit
from movement_traits import read_table
from video_sets import read_set, read_sets

from gerund.answering.pipeline import Pipeline
from gerund.answering.questions import Question
from gerund.evaluation.videos import judge
from gerund.library.workspace import Workspace
from gerund.model.spans import pieces, spans_of
from gerund.recognizers.movement.traits import TraitTable, attributes_of, traits_of
from gerund.recognizers.zero_shot.frames import frame_weights
from gerund.recognizers.zero_shot.recognizer import name_scorer
from gerund.system.threads import sparing_cores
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
    kinds *= name.startswith("urfd")
    totals = np.bincount(kinds, seconds)
    return 100 * np.mean(np.bincount(kinds, seconds * right)[totals > 0] / totals[totals > 0])


def figures_of(name, videos, scorers):
    """For hmdb10, also `eval`'s top-1, which weighs each clip by its length."""
    found = {name: figure(name, videos.actions, videos.tracks, scorers)}
    if name == "hmdb10":
        own = {id(x.footage.seen): scorer for x, scorer in zip(videos.tracks, scorers, strict=True)}
        pipeline = Pipeline({"": Question(videos.actions, lambda seen: own[id(seen)](seen))})
        found["in eval"] = 100 * judge(pipeline, videos.tracks)[""].measures()["top1"]
    return found


def verb(action):
    return read_phrase(action.words).verb


def left_out(training, tested, photos, encoder, traits=traits_of, choice=CHOICE):
    """hmdb10 with each class's verb left out of every set, and each other set left out whole."""

    def scorer(videos, sets, unseen=lambda action: False):
        weights = fit(sets, photos, encoder, traits, unseen, choice)
        frames = name_scorer(videos.actions, encoder).frames
        with patch("gerund.recognizers.zero_shot.frames.traits_of", traits):
            assert len(frames.traits) == len(videos.actions)  # They are kept from here on.
        return lambda seen: frames(seen, weights).scores()

    clips = tested["hmdb10"]
    by_class = [
        scorer(clips, training, lambda other, own=action: verb(other) == verb(own))
        for action in clips.actions
    ]
    own = [by_class[spans_of(track.labels, clips.actions)[0].action] for track in clips.tracks]
    figures = figures_of("hmdb10", clips, own)
    for name, videos in tested.items():
        others = {x: part for x, part in training.items() if x.split()[0] != name.split()[0]}
        if videos is not clips:
            figures |= figures_of(name, videos, [scorer(videos, others)] * len(videos.tracks))
    return figures


def as_it_is(tested, encoder, score):
    figures = {}
    for name, videos in tested.items():
        scorer = partial(score, name_scorer(videos.actions, encoder))
        figures |= figures_of(name, videos, [scorer] * len(videos.tracks))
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
        clips = read_set(workspace, arguments.data / "video" / "hmdb10" / arguments.split)
        tested = training | {"hmdb10": clips}
        known, table = read_table(encoder)

    photos = load_sets(arguments.data, "train")

    def unmeasured(names, seen):
        return names(replace(seen, movement=seen.movement[:, :0]))

    def motionless(names, seen):
        weights = frame_weights()
        weights = replace(weights, bridge=replace(weights.bridge, weights={}))
        return names.frames(seen, weights).scores()

    for title, score in {
        "As photos": lambda names, seen: names.logits(seen.vectors).scores(),
        "As 0.2 scored them": unmeasured,
        "As shipped, without movement": motionless,
        "As shipped": lambda names, seen: names(seen),
    }.items():
        show(title, as_it_is(tested, encoder, score))
    for title, changes in {
        "Left out of the fit": {},
        "  without captions": {"choice": CHOICE[:-1]},
        "  without captions and places": {"choice": CHOICE[:1]},
        "  its verbs out of the table": {"traits": for_new_verbs(known, table)},
        "    by text vectors alone": {"traits": for_new_verbs(known, table, attributes=False)},
        "    by verb attributes alone": {"traits": for_new_verbs(known, table, text=False)},
    }.items():
        show(title, left_out(training, tested, photos, encoder, **changes))
    for title, parts in {
        "both": (True, True), "text vectors": (False, True), "verb attributes": (True, False)
    }.items():  # fmt: skip
        errors = for_new_verbs(known, table, *parts)(known, table.meanings) - table.traits
        explained = np.mean(1 - np.square(errors).mean(axis=0) / table.traits.var(axis=0))
        print(f"Variance of a new verb's traits explained by {title}: {explained:.2f}")


if __name__ == "__main__":
    with sparing_cores():
        main()
