"""Video through the real command: from names, after learning, with groups, and at night.

    python benchmarks/video_accuracy.py --data DIR --work SCRATCH [PART...]

Night needs the ffmpeg command. The library keeps the vectors, so a second run is quick.
"""

import argparse
import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parent.parent / "training"))
from action_sets import SETS, load
from video_sets import UPRIGHT, night_copies, read_sets

from gerund.library.workspace import Workspace
from gerund.readers.labels import read_labels
from gerund.recognizers.zero_shot.calibration import log_odds
from gerund.recognizers.zero_shot.frames import frame_weights
from gerund.recognizers.zero_shot.recognizer import name_scorer
from gerund.recognizers.zero_shot.vocabulary import subtrees, vocabulary

POSTURES = ("standing", "walking", "sitting", "falling", "sleeping")
ACTIVITIES = ("reading", "eating", "drinking")


def gerund(*arguments):
    command = [sys.executable, "-m", "gerund", *map(str, arguments), "--format", "jsonl"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def write(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def said_and_true(records, labels):
    """Every hundredth of a second that is labelled: the answer, and the set of labels."""
    for record in records:
        own = [x for x in labels if x.path.name == Path(record["path"]).name]
        for segment in record["segments"]:
            for step in range(round(100 * segment["start"]), round(100 * segment["end"])):
                yield segment["action"], {x.action for x in own if x.start <= step / 100 < x.end}


def recalls(records, labels):
    pairs = [("upright" if a in UPRIGHT else a, true) for a, true in said_and_true(records, labels)]
    found = {
        name: np.mean([said == name for said, true in pairs if name in true])
        for name in ("upright", "falling", "lying down")
    }
    return (
        f"{np.mean(list(found.values())):.1%} ("
        + ", ".join(f"{x} {y:.0%}" for x, y in found.items())
        + ")"
    )


def share_right(records, labels):
    pairs = said_and_true(records, labels)
    right = [("falling" if a == "lying down" else a) in true for a, true in pairs if true]
    return f"{np.mean(right):.1%}"


def held_out(labels, fold_of, work):
    """Each video tagged by a recognizer that learned from the other folds."""
    records = []
    for fold in sorted({fold_of(x.path) for x in labels}):
        rows = [(x.path, x.action, x.start, x.end) for x in labels if fold_of(x.path) != fold]
        table = write(work / "fold.csv", [("path", "action", "start", "end"), *rows])
        gerund("learn", table, "--out", work / "fold.gerund")
        paths = sorted({x.path for x in labels if fold_of(x.path) == fold})
        records += gerund("tag", *paths, "--recognizer", work / "fold.gerund")
    return records


def falls_by_name(video, folder):
    urfd, home = (read_labels(video / name / "segments.csv") for name in ("urfd", "gmdcsa24"))
    listed = ", ".join([*UPRIGHT, "falling", "lying down"])
    print("urfd:", recalls(gerund("tag", folder / "urfd", "--actions", listed), urfd))
    for more in ([], ["lying down"]):
        listed = ", ".join([*POSTURES, *ACTIVITIES, *more])
        print(
            "gmdcsa24",
            *more,
            share_right(gerund("tag", folder / "gmdcsa24", "--actions", listed), home),
        )


def names(video, work):
    [found] = gerund("eval", video / "hmdb10" / "test")
    print(f"hmdb10: top-1 {found['top1']:.1%}, of the time {found['frame_accuracy']:.1%}")
    falls_by_name(video, video)


def learning(video, work):
    gerund("learn", video / "hmdb10" / "train", "--out", work / "hmdb10.gerund")
    [found] = gerund("eval", video / "hmdb10" / "test", "--recognizer", work / "hmdb10.gerund")
    print(f"hmdb10: top-1 {found['top1']:.1%}, of the time {found['frame_accuracy']:.1%}")
    urfd, home = (read_labels(video / name / "segments.csv") for name in ("urfd", "gmdcsa24"))
    clips = sorted({label.path for label in urfd})
    print("urfd:", recalls(held_out(urfd, lambda path: clips.index(path) % 4, work), urfd))
    print("gmdcsa24:", share_right(held_out(home, lambda path: path.name[:2], work), home))


def groups(video, work):
    rows = [*((x, "posture") for x in POSTURES), *((x, "activity") for x in ACTIVITIES)]
    table = write(work / "groups.csv", [("action", "group"), *rows])
    labels = read_labels(video / "gmdcsa24" / "segments.csv")
    for options in ([], ["--people"]):
        for strictness in (0.5, 0.7):
            asking = ["--actions-file", table, "--strictness", strictness, *options]
            records = [
                (record["people"][0] if options else record)["groups"]["activity"]
                | {"path": record["path"]}
                for record in gerund("tag", video / "gmdcsa24", *asking)
                if not options or record["people"]
            ]
            pairs = list(said_and_true(records, labels))
            right = sum(said in true for said, true in pairs) / 100
            labelled = sum(x.end - x.start for x in labels if x.action in ACTIVITIES)
            said = sum(said is not None for said, _ in pairs) / 100
            found = f"recall {right / labelled:.0%}, precision {right / max(said, 0.01):.0%}"
            print(*options, f"strictness {strictness}: {found}", flush=True)


def no_list(video, work):
    """An answer is right if it is the label, or above or under it in the built-in tree."""
    names, related = [action.name for action in vocabulary()], (subtrees() + subtrees().T) > 0
    meant = {"upright": UPRIGHT, "falling": ("falling", "lying down")}
    for name in ("urfd", "gmdcsa24"):
        labels = read_labels(video / name / "segments.csv")
        right = [
            said and any(related[names.index(said), names.index(x)] for x in wanted)
            for said, true in said_and_true(gerund("tag", video / name), labels)
            if (wanted := [x for label in true for x in meant.get(label, [label])])
        ]
        shares = (right.count(outcome) / len(right) for outcome in (True, False))
        print(name, "right {:.0%}, wrong {:.0%}".format(*shares))


def false_alarms(video, work):
    """How much of other footage gets one of three activities, in a plain list and in a group."""
    for folder in ("urfd", "hmdb10/test"):
        for title in ("", "activity: "):
            groups = ["--actions", "posture: standing, sitting"] * bool(title)
            records = gerund(
                "tag", video / folder, "--actions", title + ", ".join(ACTIVITIES), *groups
            )
            said = [said is not None for said, _ in said_and_true(records, [])]
            print(folder, title, f"{np.mean(said):.0%}")


def night(video, work):
    falls_by_name(video, night_copies(video, work / "night"))


def harm(video, work):
    """The worst case: photos whose scene tells the action, with an unrelated stretch's movement."""
    with Workspace() as workspace:
        sets, encoder = read_sets(workspace, video.parent), workspace.encoder
    tracks = [track.footage.seen for each in sets.values() for track in each.tracks]
    weights, random = frame_weights(), np.random.default_rng(0)
    evidence = np.vstack([*map(weights.bridge.evidence, tracks)])
    for name in SETS:
        photos = load(video.parent, name, "test")
        frames = name_scorer(photos.actions, encoder).frames
        terms, still = frames.terms(photos.photos)
        placed = log_odds(terms, weights.choice)
        moved = placed + weights.bridge.nats(random.choice(evidence, len(placed)), frames.traits)
        right = (np.mean(x.argmax(axis=1) == photos.labels) for x in (still.choice, placed, moved))
        print(name, "as photos {:.1%}, as frames {:.1%}, and moved {:.1%}".format(*right))


def main():
    parts = {
        part.__name__: part
        for part in (names, learning, groups, no_list, false_alarms, night, harm)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in arguments.parts or parts:
        print(f"# {name}", flush=True)
        parts[name](arguments.data / "video", arguments.work)


if __name__ == "__main__":
    main()
