"""How well people are found, followed and named.

python benchmarks/people_accuracy.py DATA [coco stanford40 postures collages street pairs mixed]
"""

import argparse
import random
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.optimize import linear_sum_assignment

import gerund
from gerund.model.people import overlaps
from gerund.readers.boxes import read_boxes
from gerund.readers.labels import read_labels

TALL = 0.15
CELL = np.array([480, 400])


def boxes_of(people):
    return np.reshape([person.box for person in people], (-1, 4))


def matches(truth, found):
    """Pairs of rows at an IoU of 0.5, each row once."""
    shared = overlaps(truth, found)
    rows, columns = linear_sum_assignment(np.where(shared >= 0.5, -1 - shared, 0))
    return {row: x for row, x in zip(rows, columns, strict=True) if shared[row, x] >= 0.5}


def coco(data):
    """A box that matches a smaller person is no false alarm."""
    truth, recalled, precise = defaultdict(list), [], []
    for row in read_boxes(data / "people/coco/boxes.csv"):
        truth[row.path.name].append(row)
    for result in gerund.tag(data / "people/coco/images", ["standing"], people=True):
        true, found = boxes_of(truth[Path(result.path).name]), boxes_of(result.people)
        pairs = matches(true, found)
        recalled += [n in pairs for n, x in enumerate(true) if x[3] - x[1] >= TALL]
        precise += [n in pairs.values() for n, x in enumerate(found) if x[3] - x[1] >= TALL]
    print(f"COCO: recall {np.mean(recalled):.3f} of {len(recalled)}, ", end="")
    print(f"precision {np.mean(precise):.3f} of {len(precise)}")


def named(title, sources, labels, **options):
    """`labels` has a list for each source. A person who is not found counts as wrong."""
    actions = sorted({action for each in labels for action, _ in each})
    right, found = [], 0
    for result, each in zip(gerund.tag(sources, actions, **options), labels, strict=True):
        pairs = matches(np.array([box for _, box in each]), boxes_of(result.people))
        said = {row: result.people[x].actions[0].name for row, x in pairs.items()}
        right += [said.get(row) == action for row, (action, _) in enumerate(each)]
        found += len(pairs)
    print(f"{title}: top-1 {np.mean(right):.1%} of {len(right)}, found {found / len(right):.1%}")
    return np.array(right)


def from_table(table, **options):
    by_path = defaultdict(list)
    for label in read_labels(table):
        by_path[label.path].append((label.action, label.box))
    return named(f"{table.parent.name}/{table.name}", [*by_path], [*by_path.values()], **options)


def stanford40(data):
    from_table(table := data / "people/stanford40/test.csv", boxes=table)


def postures(data):
    right = from_table(table := data / "people/postures/labels.csv", boxes=table)
    print(f"  even rows, on which the crop was chosen, {right[::2].mean():.1%}; ", end="")
    print(f"odd rows {right[1::2].mean():.1%}")


def collages(data):
    """Every second collage stretches its photos, and the rest pad them."""
    labels = read_labels(data / "people/stanford40/test.csv")
    random.Random(0).shuffle(labels)
    paths, truth = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(len(labels) // 4):
            image, own = Image.new("RGB", tuple(2 * CELL), "grey"), []
            for place, label in enumerate(labels[4 * number : 4 * number + 4]):
                photo = Image.open(label.path).convert("RGB")
                fitted = np.multiply(photo.size, (CELL / photo.size).min()).astype(int)
                size = fitted if number % 2 else CELL
                corner = CELL * divmod(place, 2) + (CELL - size) // 2
                image.paste(photo.resize(size.tolist()), corner.tolist())
                box = np.tile(corner, 2) + np.tile(size, 2) * label.box
                own.append((label.action, box / np.tile(2 * CELL, 2)))
            paths.append(Path(scratch, f"{number}.jpg"))
            image.save(paths[-1], quality=90)
            truth.append(own)
        named("Collages", paths, truth, people=True)


def mixed(data):
    """COCO photos in which people do different things, model-labelled before any output."""
    by_path, boxes = defaultdict(list), read_boxes(data / "people/coco/boxes.csv")
    for line in Path(__file__).with_name("people_mixed.csv").read_text().splitlines()[1:]:
        photo, x, y, action = line.split(",")
        own = [row for row in boxes if int(row.path.stem) == int(photo)]
        centres = boxes_of(own).reshape(-1, 2, 2).mean(axis=1)
        row = own[np.linalg.norm(centres - [float(x), float(y)], axis=1).argmin()]
        by_path[row.path].append((action, row.box))
    labels = [*by_path.values()]
    named("Mixed", [*by_path], labels, people=True)
    scenes = gerund.tag([*by_path], sorted({action for each in labels for action, _ in each}))
    pairs = zip(scenes, labels, strict=True)
    right = [x.actions[0].name == action for x, each in pairs for action, _ in each]
    print(f"  giving each person the whole photo's answer: {np.mean(right):.1%}")


def street(data):
    """IDF1 (Ristani et al., 2016) over every frame, with boxes moving evenly between sightings."""
    frames = defaultdict(dict)
    for row in read_boxes(data / "video/mot15/tracks.csv"):
        frames[row.time][row.person] = row.box
    (result,) = gerund.tag(data / "video/mot15/adl-rundle-6.mp4", ["walking"], people=True)
    tracks = [np.array([(x.time, *x.box) for x in person.track]).T for person in result.people]
    names = sorted({person for people in frames.values() for person in people})
    together, boxes = np.zeros((len(names), len(tracks))), 0
    for time, people in frames.items():
        here = [n for n, track in enumerate(tracks) if track[0, 0] <= time <= track[0, -1]]
        found = [[np.interp(time, tracks[n][0], side) for side in tracks[n][1:]] for n in here]
        shared = overlaps(np.array([*people.values()]), np.reshape(found, (-1, 4)))
        together[np.ix_([names.index(person) for person in people], here)] += shared >= 0.5
        boxes += len(people) + len(here)
    idf1 = 2 * together[linear_sum_assignment(-together)].sum() / boxes
    print(f"Street: IDF1 {idf1:.3f}, with {len(tracks)} tracks for {len(names)} people")


def pairs(data):
    """Each clip beside the next. The shorter one holds its last frame."""
    spans = defaultdict(list)
    for label in read_labels(data / "video/gmdcsa24/segments.csv"):
        spans[label.path].append(label)
    clips, actions = [*spans], sorted({x.action for each in spans.values() for x in each})

    def hits(result, clip):
        def said(time):
            return next((x.action for x in result.segments if x.start <= time < x.end), None)

        times = np.arange(0.05, max(x.end for x in spans[clip]), 0.1)
        true = [(t, {x.action for x in spans[clip] if x.start <= t < x.end}) for t in times]
        return [said(time) in each for time, each in true if each]

    def main_person(people):
        return max(people, key=lambda person: len(person.track))

    alone = dict(zip(clips, gerund.tag(clips, actions, people=True), strict=True))
    rows, counts = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for pair in zip(clips, clips[1:] + clips[:1], strict=True):
            path = Path(scratch, pair[0].name)
            stack = "[0]fps=30,scale=640:360[a];[1]fps=30,scale=640:360[b];[a][b]hstack"
            command = ["-i", pair[0], "-i", pair[1], "-lavfi", stack, "-preset", "veryfast", path]
            subprocess.run(["ffmpeg", "-v", "error", *command], check=True)
            (both,) = gerund.tag(path, actions, people=True)
            counts.append(len(both.people))
            for side, clip in enumerate(pair):
                own = [x for x in both.people if (sum(x.track[0].box[::2]) > 1) == side]
                ways = (alone[clip], main_person(alone[clip].people), main_person(own))
                rows.append([hits(way, clip) for way in ways])
                print(f"  {clip.name}: " + ", ".join(f"{np.mean(x):.0%}" for x in rows[-1]))
    each = np.array([[np.mean(way) for way in row] for row in rows])
    scene, single, beside = (np.concatenate(way).mean() for way in zip(*rows, strict=True))
    print(f"Pairs: tracks {counts}; frame accuracy {beside:.1%} side by side,")
    for title, column, total in (("the person", 1, single), ("the whole picture", 0, scene)):
        close = np.sum(each[:, 2] >= each[:, column] - 0.05)
        print(f"  {total:.1%} for {title} alone; {close} of {len(each)} tracks lose at most 5")


def main():
    parts = {x.__name__: x for x in (coco, stanford40, postures, collages, mixed, street, pairs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options.data)


if __name__ == "__main__":
    main()
