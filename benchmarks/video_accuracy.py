"""Timelines on GMDCSA-24: from names, after learning, and with each part taken away.

python benchmarks/video_accuracy.py --data DIR
"""

import argparse
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.special import softmax

from gerund.api.video_labels import LabelledVideo, read_labelled
from gerund.api.workspace import Workspace
from gerund.library.frames import Frames
from gerund.readers.labels import read_labels
from gerund.recognizers import motion
from gerund.recognizers.base import Scores
from gerund.recognizers.zero_shot import ZeroShotRecognizer
from gerund.results import Action
from gerund.timelines import smoothing
from gerund.timelines.measures import Agreement
from gerund.timelines.truth import Span, shares
from gerund.verbs.schema import VALUES
from gerund.verbs.shipped import predict_attributes


def report(name, people, actions, scorer_for):
    """`scorer_for(person, frames)` gives the scorer for one video."""
    total, each = Agreement(actions), {person: Agreement(actions) for person in people}
    for person, videos in people.items():
        for video in videos:
            for agreement in (total, each[person]):
                agreement.add(video.frames, video.spans, scorer_for(person, video.frames))
    found = total.measures()
    by_person = ", ".join(f"{p} {a.measures()['frame_accuracy']:.0%}" for p, a in each.items())
    print(
        f"{name:44} accuracy {found['frame_accuracy']:.1%} ({by_person}), "
        f"F1@25 {found['segment_f1_25']:.2f}, {total.predicted} segments"
    )


def learned(people, actions, encoder):
    """Each person is scored by a recognizer that learned from the others."""
    scorers = {}
    for person in people:
        videos = [video for other in people if other != person for video in people[other]]
        labelled = [shares(video.frames, video.spans, len(actions)) for video in videos]
        frames = [video.frames for video in videos]
        recognizer = motion.MotionRecognizer.fit(frames, labelled, actions, encoder)
        scorers[person] = recognizer.scorer(actions, encoder)
    return lambda person, _: scorers[person]


def compare_learning(name, people, actions, encoder):
    report(name, people, actions, learned(people, actions, encoder))
    with patch.object(motion, "features", lambda frames: iter([frames.vectors])):
        report("  without the change features", people, actions, learned(people, actions, encoder))


def falls_and_their_reverses(people, falling):
    """The two seconds after each fall starts, and the same frames backwards as "getting up"."""

    def both_ways(video):
        frames, end = video.frames, video.frames.end
        back = Frames(
            end - frames.stops[::-1], end - frames.starts[::-1], frames.vectors[::-1], end
        )
        for span in video.spans:
            if span.action == falling:
                stop = min(span.start + 2, span.end)
                yield LabelledVideo(frames, [Span(span.start, stop, 0)])
                yield LabelledVideo(back, [Span(end - stop, end - span.start, 1)])

    return {person: [x for v in videos for x in both_ways(v)] for person, videos in people.items()}


def expected_level(actions, group, levels):
    """Each verb's expected place among an attribute's ordered values, less the list's mean."""
    chances = predict_attributes([action.words for action in actions])
    chances = chances[:, [VALUES.index((group, level)) for level in levels]]
    level = chances @ np.arange(len(levels)) / chances.sum(axis=1)
    return level - level.mean()


def try_priors(people, actions, by_name):
    energy = expected_level(actions, "motion", ["none", "low", "medium", "high"])
    length = expected_level(actions, "duration", ["seconds", "minutes", "hours", "days"])

    def favouring(bonus):
        def scorer_for(_, frames):
            scores = by_name(frames.vectors)
            tilted = softmax(np.log(scores.probabilities + 1e-9) + bonus(frames), axis=1)
            return lambda _: replace(scores, probabilities=tilted)

        return scorer_for

    def speed(frames):  # about −1 when still, +1 when moving fast
        *_, lengths = motion.features(frames)
        return (lengths.mean(axis=1, keepdims=True) - 0.2) / 0.15

    def durable_path(evidence, costs, weight):
        """Viterbi in which a verb that lasts longer costs more to leave."""
        leaving = np.exp(weight * length)[:, None] * (1 - np.eye(len(actions)))
        totals, back = evidence[0], []
        for row, cost in zip(evidence[1:], costs, strict=True):
            moves = totals[:, None] - cost * leaving
            totals = moves.max(axis=0) + row
            back.append(moves.argmax(axis=0))
        path = [totals.argmax()]
        for origins in reversed(back):
            path.append(origins[path[-1]])
        return np.array(path[::-1])

    plain_path = smoothing.best_path
    for weight in (0.5, 1, 2):
        prior = favouring(lambda frames, w=weight: w * speed(frames) * energy)
        report(f"  with the motion prior × {weight}", people, actions, prior)
    for weight in (0.5, 1, 2):

        def path(evidence, costs, w=weight):
            of_actions = evidence.shape[1] == len(actions)
            return durable_path(evidence, costs, w) if of_actions else plain_path(evidence, costs)

        with patch.object(smoothing, "best_path", path):
            report(f"  with the duration prior × {weight}", people, actions, lambda *_: by_name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    labels = read_labels(parser.parse_args().data / "video" / "gmdcsa24" / "segments.csv")
    actions = tuple(Action(name) for name in sorted({label.action for label in labels}))
    with Workspace() as workspace:
        encoder = workspace.encoder
        people = {
            person: read_labelled(
                workspace, [x for x in labels if x.path.name.startswith(person)], actions
            )
            for person in ("s1", "s2", "s4")
        }

    texts = encoder.encode_phrases([f"this is a photo of {action.words}." for action in actions])
    by_name = ZeroShotRecognizer(actions).scorer(actions, encoder)

    def plain(vectors):
        return Scores(softmax(100 * vectors @ texts.T, axis=1))

    with patch.object(smoothing, "SWITCH_COST", 0):
        report("Plain prompt, no smoothing", people, actions, lambda *_: plain)
    report("From the names", people, actions, lambda *_: by_name)
    for cost in (0, 0.25, 1, 2):
        with patch.object(smoothing, "SWITCH_COST", cost):
            report(f"  with a switch cost of {cost}", people, actions, lambda *_: by_name)
    try_priors(people, actions, by_name)
    compare_learning("Learned from the other people", people, actions, encoder)
    reverses = falls_and_their_reverses(people, actions.index(Action("falling")))
    both = (Action("falling"), Action("getting up"))
    compare_learning("Falls against reversed falls", reverses, both, encoder)


if __name__ == "__main__":
    main()
