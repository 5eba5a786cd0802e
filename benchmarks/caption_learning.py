"""Accuracy, time and memory of `gerund discover` and `gerund learn --captions` on Flickr8k.

The photos should be in the library already (`gerund index --vectors`). With `--times N`, each photo
is copied N times and its captions reworded, so that no parse is shared. Parsed captions are cached,
so a second run is faster.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from gerund.readers.labels import read_labels

ENDINGS = ("", "today", "again", "here", "now", "there", "too", "as well", "at last", "once more")


def gerund(*arguments: object) -> str:
    """Run a command, print what it cost, and give its output."""
    start, cpu, peak = time.perf_counter(), 0.0, 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(
            [sys.executable, "-m", "gerund", *map(str, arguments)], stdout=output
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                memory = sum(each.memory_info().rss for each in (process, *process.children()))
                cpu, peak = sum(process.cpu_times()[:4]), max(peak, memory)
            time.sleep(0.05)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        took = time.perf_counter() - start
        print(f"{arguments[0]}: {took:.1f} s, {cpu:.1f} s of CPU, {peak / 1e9:.2f} GB", flush=True)
        output.seek(0)
        return output.read()


def multiplied(flickr: Path, times: int, folder: Path) -> tuple[Path, Path]:
    lines = (flickr / "train.token.txt").read_text(encoding="utf-8").splitlines()
    for copy in range(times):
        (folder / str(copy)).mkdir()
        for name in {line.split("#")[0] for line in lines}:
            shutil.copyfile(flickr / "images" / name, folder / str(copy) / name)
    reworded = (f"{n}/{x.rstrip(' .')} {ENDINGS[n]} .\n" for n in range(times) for x in lines)
    (folder / "captions.txt").write_text("".join(reworded), encoding="utf-8")
    return folder / "captions.txt", folder


def main(data: Path, times: int, jobs: list[str], scratch: Path) -> None:
    flickr = data / "captions/flickr8k"
    captions, images = flickr / "train.token.txt", flickr / "images"
    if times > 1:
        captions, images = multiplied(flickr, times, scratch)
    tests = {"flickr8k": flickr / "test-actions.csv", "stanford40": data / "photos/stanford40/test"}
    for job in jobs:
        if job == "discover":
            gerund("discover", captions, "--images", images, "--out", scratch / "tree.json")
            continue
        actions, out = scratch / "actions.txt", scratch / "learned.gerund"
        actions.write_text("\n".join(sorted({label.action for label in read_labels(tests[job])})))
        sources = ("--captions", captions, "--images", images, "--actions-file", actions)
        gerund("learn", *sources, "--out", out)
        for name, options in (("learned", ("--recognizer", out)), ("zero-shot", ())) * (times == 1):
            figures = json.loads(gerund("eval", tests[job], *options, "--format", "jsonl"))
            print(
                job,
                name,
                {key: round(100 * figures[key], 1) for key in ("map", "top1", "recall_at_5")},
            )


if __name__ == "__main__":
    every = ["discover", "flickr8k", "stanford40"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--times", type=int, choices=range(1, 11), default=1)
    parser.add_argument("--jobs", nargs="+", choices=every, default=every)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(given.data, given.times, given.jobs, Path(folder))
