"""Gerund beside its peers, on the same photos in one run.

    python benchmarks/tagging.py LABELLED [--photos 320]

LABELLED has a folder for each action. Every row is a whole command, from the start of Python to
its last answer, with an empty library. Gerund has chosen its precision before and, in all rows
but one, met the action list. ONNX Runtime gets its labels ready-made. "Steady" leaves out
everyone's start-up.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import GERUND, hardware, run

from gerund.encoders.openvino.runtime import float_precision
from gerund.model.actions import Action
from gerund.readers.labels import read_labels
from gerund.system.folders import cache_folder

PEERS = [sys.executable, Path(__file__).with_name("peers.py")]
BASELINE = "transformers, batched, fp32"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled")
    parser.add_argument("--photos", type=int, default=320)
    options = parser.parse_args()
    labels = read_labels(options.labelled)
    chosen = random.Random(0).sample(labels, options.photos)

    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        os.environ["GERUND_CACHE"] = str(work / "cache")
        actions = work / "actions.txt"
        actions.write_text("\n".join(sorted({Action(label.action).words for label in labels})))
        truth = {}
        for folder, some in (("all", chosen), ("few", chosen[:3])):
            (work / folder).mkdir()
            for number, label in enumerate(some):
                copy = shutil.copy(label.path, work / folder / f"{number:05}{label.path.suffix}")
                truth[str(copy)] = Action(label.action).words

        def gerund(*extra, new_list=False, **settings):
            tag = [*GERUND, "tag", "--actions-file", actions, "--format", "jsonl", *extra]
            for folder in ("few", "all"):
                for phrases in cache_folder().glob("phrases-*") if new_list else ():
                    phrases.unlink()
                home = {"GERUND_HOME": tempfile.mkdtemp(dir=work)}
                done = run([*tag, work / folder], os.environ | settings | home)
            return done

        def peer(name, folder="all"):
            return run([*PEERS, name, work / folder, actions])

        peer("export-onnx")
        rows = {
            BASELINE: lambda: peer("fp32"),
            "transformers, batched, bf16": lambda: peer("bf16"),
            "transformers, pipeline (3 photos)": lambda: peer("pipeline", "few"),
            "ONNX Runtime, fp32": lambda: peer("onnx"),
            "Gerund": gerund,
            "Gerund, with a new list": lambda: gerund(new_list=True),
            "Gerund --fast": lambda: gerund("--fast"),
            "Gerund, held to fp32": lambda: gerund(GERUND_PRECISION="fp32"),
            "Gerund --fast, held to fp32": lambda: gerund("--fast", GERUND_PRECISION="fp32"),
        }
        if float_precision() != "bf16":
            del rows["transformers, batched, bf16"]
        if "ONEDNN_MAX_CPU_ISA" in os.environ:  # It has no such switch, so would not be held back.
            del rows["ONNX Runtime, fp32"]
        print(f"{hardware()}; {len(chosen)} photos\n")
        print("| Way | Photos/s | Ratio | Steady photos/s | Top-1 | Peak MB |\n" + "|---" * 6 + "|")
        rates = {}
        for name, measure in rows.items():
            done = measure()
            records = done.records
            rates[name] = rate = len(records) / done.seconds
            warm = sum(arrival < done.arrivals[0] + 0.05 for arrival in done.arrivals)
            steady = (len(records) - warm) / (done.arrivals[-1] - done.arrivals[warm - 1])
            right = sum(x["actions"][0]["name"] == truth[x["path"]] for x in records) / len(records)
            print(
                f"| {name} | {rate:.2f} | {rate / rates[BASELINE]:.2f} | {steady:.2f} "
                f"| {100 * right:.1f} | {done.megabytes:,.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
