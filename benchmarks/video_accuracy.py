"""Timelines on GMDCSA-24: from names, after learning, and with each part taken away.

python benchmarks/video_accuracy.py --data DIR
"""

import argparse
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.special import softmax

from gerund.answering import smoothing
from gerund.evaluation.timelines import Agreement
from gerund.evaluation.videos import LabelledVideo, read_labelled
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.metrics import top_k_accuracy
from gerund.model.observations import Frames
from gerund.model.spans import Span, shares
from gerund.readers.labels import read_labels
from gerund.recognizers.base import Scores
from gerund.recognizers.temporal import motion, priors
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer


def report(name, people, actions, scorer_for):
    """`scorer_for(person)` gives the scorer for that person's videos."""
    total, each = Agreement(actions), {person: Agreement(actions) for person in people}
    for person, videos in people.items():
        for video in videos:
            for agreement in (total, each[person]):
                agreement.add(video.frames, video.spans, scorer_for(person))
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
    return scorers.get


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


def try_duration_prior(people, actions, by_name):
    length = priors.expected_level(actions, "duration", ("seconds", "minutes", "hours", "days"))
    plain_path = smoothing.best_path

    def durable_path(evidence, costs, weight):
        """Viterbi in which a verb that lasts longer costs more to leave."""
        if evidence.shape[1] != len(actions):  # the choice between some action and none
            return plain_path(evidence, costs)
        leaving = np.exp(weight * (length - length.mean()))[:, None] * (1 - np.eye(len(actions)))
        totals, back = evidence[0], []
        for row, cost in zip(evidence[1:], costs, strict=True):
            moves = totals[:, None] - cost * leaving
            totals = moves.max(axis=0) + row
            back.append(moves.argmax(axis=0))
        path = [totals.argmax()]
        for origins in reversed(back):
            path.append(origins[path[-1]])
        return np.array(path[::-1])

    for weight in (0.5, 1, 2):
        with patch.object(smoothing, "best_path", partial(durable_path, weight=weight)):
            report(
                f"  with a duration prior of weight {weight}", people, actions, lambda _: by_name
            )


def harm_of_priors(data, workspace):
    """The worst case: training photos scored as if a fast camera had passed over each."""
    for name in ("stanford40", "ucf101", "har15"):
        labels = read_labels(data / "photos" / name / "train")
        names, truth = np.unique([label.action for label in labels], return_inverse=True)
        actions = tuple(Action(str(name)) for name in names)
        _, vectors = workspace.embed(label.path for label in labels)
        scorer = ZeroShotRecognizer(actions).scorer(actions, workspace.encoder)
        still, frames = scorer(vectors), Frames(None, None, vectors, 0)
        with patch.object(priors, "speed", return_value=np.ones(len(truth))):
            moving = priors.score_with_priors(scorer, frames, actions)
        before, after = (top_k_accuracy(x.probabilities, truth) for x in (still, moving))
        print(
            f"{name} training photos: {before:.1%} still, {after:.1%} with the priors at their most"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    labels = read_labels(data / "video" / "gmdcsa24" / "segments.csv")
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

    halfway = patch.object(smoothing, "_REACH", 0)
    with (
        halfway,
        patch.object(smoothing, "SWITCH_COST", 0),
        patch.object(priors, "MOTION_WEIGHT", 0),
    ):
        report("Plain prompt on single frames", people, actions, lambda _: plain)
    report("From the names", people, actions, lambda _: by_name)
    with halfway:
        report("  with switches halfway between frames", people, actions, lambda _: by_name)
    for cost in (0, 0.25, 1, 2):
        with patch.object(smoothing, "SWITCH_COST", cost):
            report(f"  with a switch cost of {cost}", people, actions, lambda _: by_name)
    with patch.object(priors, "COMMONNESS_WEIGHT", 0):
        report("  without the commonness prior", people, actions, lambda _: by_name)
    for weight in (0, 1, 3):
        with patch.object(priors, "MOTION_WEIGHT", weight):
            report(f"  with a motion prior of weight {weight}", people, actions, lambda _: by_name)
    try_duration_prior(people, actions, by_name)
    compare_learning("Learned from the other people", people, actions, encoder)
    reverses = falls_and_their_reverses(people, actions.index(Action("falling")))
    both = (Action("falling"), Action("getting up"))
    compare_learning("Falls against reversed falls", reverses, both, encoder)
    with Workspace() as workspace:
        harm_of_priors(data, workspace)


if __name__ == "__main__":
    main()
