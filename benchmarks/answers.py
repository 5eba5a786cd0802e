"""The default answers on the test photos, as mixed folders: with a list, and with none.

    python benchmarks/answers.py --data DIR

It goes through `gerund.tag`, so the first run encodes about 3,000 photos. It uses only what
release 0.2.0 has too, so the two can be compared.
"""

import argparse
import csv
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from nltk.stem import PorterStemmer
from sklearn.metrics import average_precision_score

import gerund

SETS = ("stanford40", "ucf101", "har15")
DRAWS = 10


def judged(folder, actions):
    """By photo: whether it is listed, is answered and has the right best action, and its score."""
    results = gerund.tag(folder, actions, top=1)
    labels = [Path(result.path).parent.name for result in results]
    return (
        np.isin(labels, actions),
        np.array([result.action is not None for result in results]),
        np.array([result.actions[0].name for result in results]) == labels,
        np.array([result.actions[0].score for result in results]),
    )


def calibration_error(scores, right):
    bins = np.minimum(10 * scores, 9).astype(int)
    return np.abs(np.bincount(bins, scores - right)).sum() / len(scores)


def with_lists(folder):
    actions = sorted(path.name for path in folder.iterdir())
    listed, answered, _, scores = map(
        np.concatenate, zip(*(judged(folder, [x]) for x in actions), strict=True)
    )
    precision, recall = listed[answered].mean(), answered[listed].mean()
    figures = {
        "one action: precision": precision,
        "one action: mean score of the answers": scores[answered].mean(),
        "one action: recall": recall,
        "one action: F1": 2 * precision * recall / (precision + recall),
    }
    random, halves = np.random.default_rng(0), []
    for _ in range(DRAWS):
        half = random.permutation(actions)[: (len(actions) + 1) // 2].tolist()
        listed, answered, right, scores = judged(folder, half)
        halves.append([answered[listed].mean(), 1 - answered[~listed].mean()])
        halves[-1].append(calibration_error(scores, right))
    names = ("half: listed photos answered", "half: unlisted photos null", "half: ECE")
    _, answered, right, scores = judged(folder, actions)
    return (
        figures
        | dict(zip(names, np.mean(halves, axis=0), strict=True))
        | {
            "all: top-1": right.mean(),
            "all: answered": answered.mean(),
            "all: answers right": right[answered].mean(),
            "all: ECE": calibration_error(scores, right),
        }
    )


def several_actions(flickr):
    true = defaultdict(set)
    with (flickr / "test-actions.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            true[flickr / row["path"]].add(row["action"])
    names = sorted(set().union(*true.values()))
    truth = np.array([[name in own for name in names] for own in true.values()])

    def scores(actions, **options):
        results = gerund.tag(list(true), actions, top=len(actions), **options)
        by_name = [{x.name: x.score for x in result.actions} for result in results]
        said = [result.present or [result.action] for result in results]
        return np.array(
            [
                [(own[x], x in given) for x in actions]
                for own, given in zip(by_name, said, strict=True)
            ]
        )

    print(f"\n{len(truth)} Flickr8k photos, {len(names)} model-labelled, incomplete actions")
    for title, table in [
        ("each alone", np.hstack([scores([name]) for name in names])),
        ("all", scores(names)),
        ("all, --multi", scores(names, multi=True)),
    ]:
        said = table[..., 1] > 0
        print(
            f"  {title:14}precision {truth[said].mean():.2f}, recall {said[truth].mean():.2f},",
            f"where several are true {said[truth & (truth.sum(1) > 1)[:, None]].mean():.2f},",
            f"mAP {average_precision_score(truth, table[..., 0]):.3f}",
        )


def built_in_list(flickr):
    stem, stems = PorterStemmer().stem, defaultdict(set)
    for line in (flickr / "test.token.txt").read_text("utf-8").splitlines():
        photo, caption = line.split("\t")
        stems[photo.split("#")[0]].update(map(stem, re.findall("[a-z]+", caption.lower())))
    given = [x for x in gerund.tag([flickr / "images" / name for name in stems]) if x.action]
    named = np.mean([stem(x.action.split()[0]) in stems[Path(x.path).name] for x in given])
    [(commonest, count)] = Counter(x.action for x in given).most_common(1)
    print(
        f"\nNo list, on Flickr8k: {len(given) / len(stems):.1%} answered, verb in a caption for",
        f'{named:.1%}, mean score {np.mean([x.answer_score for x in given]):.2f}, "{commonest}"',
        f"for {count / len(given):.1%}",
    )


def by_group(pairs):
    scenes, groups = defaultdict(set), defaultdict(list)
    for result in gerund.tag(pairs):
        path = Path(result.path)
        scenes[path.parent.name].add(result.action)
        groups[path.stem].append(result)
    differing = {name: said for name, said in scenes.items() if len(said - {None}) > 1}
    print(f"\nPAIRS: one answer in {len(scenes) - len(differing)} of {len(scenes)} scenes")
    print(*(f"  {name}: {said}" for name, said in differing.items()), sep="\n")
    for group, results in groups.items():
        given = [x for x in results if x.action]
        print(
            f"  {group:12} {len(given)} answered,",
            f"mean score {np.mean([x.answer_score for x in given]):.2f},",
            Counter(x.action for x in given).most_common(3),
        )


def without_people(coco):
    with (coco / "boxes.csv").open(encoding="utf-8") as file:
        peopled = {coco / row["path"] for row in csv.DictReader(file)}
    results = gerund.tag(coco / "images")
    for title, wanted in (("with people", True), ("with no one", False)):
        said = [x.action is not None for x in results if (Path(x.path) in peopled) == wanted]
        print(f"COCO photos {title}: {sum(said)} of {len(said)} answered")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data.resolve()
    built_in_list(data / "captions/flickr8k")
    by_group(data / "people/pairs")
    without_people(data / "people/coco")
    several_actions(data / "captions/flickr8k")
    figures = [with_lists(data / "photos" / name / "test") for name in SETS]
    print("\n" + " " * 40 + "".join(f"{name:>12}" for name in (*SETS, "mean")))
    for name in figures[0]:
        values = [row[name] for row in figures]
        print(f"{name:40}" + "".join(f"{x:12.3f}" for x in (*values, np.mean(values))))


if __name__ == "__main__":
    main()
