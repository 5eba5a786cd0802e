"""Gerund beside its peers, on the same photos in one run.

    python benchmarks/tagging.py LABELLED... [--photos 1000] [--ways gerund bf16 ...]

LABELLED has a folder for each action. Every row is a whole command, from the start of Python to
its last answer, with an empty library. Gerund has compiled its models before and, but for a "new
list", met the actions. ONNX Runtime gets its graph and labels ready-made. "Steady" leaves out
everyone's start-up, and the ratio is to the first row.
"""

import argparse
import hashlib
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import GERUND, hardware, run

from gerund.model.actions import Action
from gerund.readers.labels import read_labels
from gerund.system.folders import cache_folder

HERE = Path(__file__).parent
PEERS = {
    "bf16": "transformers, bf16",
    "fp32": "transformers, fp32",
    "pipeline": "transformers' pipeline",
    "large": "transformers, large model, bf16",
    "onnx-fp32": "ONNX Runtime, fp32",
    "onnx-int8": "ONNX Runtime, with Gerund's int8",
}
OWN = {"gerund": [], "fast": ["--fast"], "best": ["--best"]}
NEW_LIST = "-new-list"
WAYS = [*PEERS, *OWN, *(way + NEW_LIST for way in OWN)]
WARM_UP = 40  # photos: enough for one to be doubtful


class Bench:
    def __init__(self, work, labels, chosen):
        self.work, self.truth = work, {}
        self.actions = work / "actions.txt"
        self.actions.write_text("\n".join(sorted({Action(x.action).words for x in labels})))
        for folder, some in (("all", chosen), ("few", chosen[:WARM_UP])):
            (work / folder).mkdir()
            for number, label in enumerate(some):
                copy = shutil.copy(label.path, work / folder / f"{number:05}{label.path.suffix}")
                self.truth[str(copy)] = Action(label.action).words
        key = hashlib.sha256(self.actions.read_bytes()).hexdigest()[:16]
        self.graphs = cache_folder() / "onnx" / key

    def warm_up(self, way):
        if way.startswith("onnx") and not (self.graphs / "int8.onnx").exists():
            run([sys.executable, HERE / "onnx_graphs.py", self.actions, self.graphs])
        elif way not in PEERS:
            self.run(way.removesuffix(NEW_LIST), "few")

    def run(self, way, folder="all"):
        photos = self.work / folder
        if way in PEERS:
            return run([sys.executable, HERE / "peers.py", way, photos, self.actions, self.graphs])
        settings = {"GERUND_HOME": tempfile.mkdtemp(dir=self.work)}
        if way.endswith(NEW_LIST):
            settings["GERUND_CACHE"] = cache = tempfile.mkdtemp(dir=self.work)
            for kept in ("compiled", "precision", "models.sqlite"):
                Path(cache, kept).symlink_to(cache_folder() / kept)
        tag = ["tag", photos, "--actions-file", self.actions, "--format", "jsonl"]
        return run([*GERUND, *tag, *OWN[way.removesuffix(NEW_LIST)]], os.environ | settings)

    def figures(self, way):
        """Photos a second, the same when steady, top-1, and megabytes."""
        done = self.run(way)
        records, arrivals = done.records, done.arrivals
        warm = min(sum(arrival < arrivals[0] + 0.05 for arrival in arrivals), len(records) - 1)
        steady = (len(records) - warm) / (arrivals[-1] - arrivals[warm - 1])
        right = sum(x["actions"][0]["name"] == self.truth[x["path"]] for x in records)
        return len(records) / done.seconds, steady, 100 * right / len(records), done.megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", nargs="+")
    parser.add_argument("--photos", type=int, default=1000, help="earlier folders' come first")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=["bf16", "onnx-int8", *OWN])
    parser.add_argument("--only", choices=["warm-up", "timing"], help="do one of the two steps")
    options = parser.parse_args()
    folders = [read_labels(folder) for folder in options.labelled]
    labels = [x for some in folders for x in random.Random(0).sample(some, len(some))]
    chosen = labels[: options.photos]

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), labels, chosen)
        for way in options.ways if options.only != "timing" else ():
            bench.warm_up(way)
        if options.only == "warm-up":
            return
        print(f"{hardware()}; {len(chosen)} photos\n")
        print("| Way | Photos/s | Ratio | Steady photos/s | Top-1 | Peak MB |\n" + "|---" * 6 + "|")
        first = None
        for way in options.ways:
            rate, steady, top1, megabytes = bench.figures(way)
            first = first or rate
            print(
                f"| {PEERS.get(way, way)} | {rate:.2f} | {rate / first:.2f} | {steady:.2f} "
                f"| {top1:.1f} | {megabytes:,.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
