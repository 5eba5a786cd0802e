"""The labelled video sets, read through the library, each with the list that it is asked about."""

import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from gerund.evaluation.labelled import gather
from gerund.model.actions import Action, words_of
from gerund.model.labelled import LabelledTrack
from gerund.readers.labels import read_labels

UPRIGHT = ("standing", "walking", "sitting", "bending over")
NIGHT = "hue=s=0,lutyuv=y=16+(val-16)*0.15,noise=c0s=7:c0f=t"
AT_NIGHT = " at night"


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


def night_copies(video, folder):
    """urfd and gmdcsa24 as a dark, grey and grainy camera would see them. It needs ffmpeg."""
    for name in ("urfd", "gmdcsa24"):
        (folder / name).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(video / name / "segments.csv", folder / name / "segments.csv")
        for clip in (video / name).glob("*.mp4"):
            if not (copy := folder / name / clip.name).exists():
                settings = ["-an", "-vf", NIGHT, "-preset", "ultrafast", "-crf", "20"]
                subprocess.check_call(["ffmpeg", "-v", "error", "-i", clip, *settings, copy])
    return folder


def fall_sets(workspace, video):
    falls = video / "gmdcsa24" / "segments.csv"
    return {
        "urfd": read_set(workspace, video / "urfd" / "segments.csv", {"upright": UPRIGHT}),
        "gmdcsa24": read_set(workspace, falls),
        # Its "falling" runs on to the clip's end.
        "gmdcsa24 with lying": read_set(workspace, falls, {"falling": ("falling", "lying down")}),
    }


def read_sets(workspace, data):
    """Those to train on. The first word of a set's name is its source."""
    video = data / "video"
    with TemporaryDirectory() as folder:
        dark = fall_sets(workspace, night_copies(video, Path(folder)))
    sets = {"hmdb10": read_set(workspace, video / "hmdb10" / "train")} | fall_sets(workspace, video)
    return sets | {name + AT_NIGHT: videos for name, videos in dark.items()}
