"""The labelled video sets, read through the library, each with the list that it is asked about."""

from dataclasses import dataclass, replace

from gerund.evaluation.labelled import gather
from gerund.model.actions import Action, words_of
from gerund.model.labelled import LabelledTrack
from gerund.readers.labels import read_labels

UPRIGHT = ("standing", "walking", "sitting", "bending over")


@dataclass
class VideoSet:
    actions: tuple[Action, ...]
    tracks: list[LabelledTrack]


def read_set(workspace, labelled, meaning=None):
    """`meaning` gives, for a label, the listed actions that are each right for it."""
    labels = [
        replace(label, action=action)
        for label in read_labels(labelled)
        for action in (meaning or {}).get(label.action, [label.action])
    ]
    actions = tuple(Action(name) for name in sorted({words_of(x.action) for x in labels}))
    return VideoSet(actions, gather(workspace, labels).tracks)


def read_sets(workspace, data, split="train"):
    video = data / "video"
    falls = video / "gmdcsa24" / "segments.csv"
    return {
        "hmdb10": read_set(workspace, video / "hmdb10" / split),
        "urfd": read_set(workspace, video / "urfd" / "segments.csv", {"upright": UPRIGHT}),
        "gmdcsa24": read_set(workspace, falls),
        # Its "falling" runs on to the clip's end.
        "gmdcsa24 with lying": read_set(workspace, falls, {"falling": ("falling", "lying down")}),
    }
