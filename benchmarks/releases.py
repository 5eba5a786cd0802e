"""Time the same commands in this version and in an earlier one, by turns.

    git worktree add OLD a1f0e55
    python benchmarks/releases.py --data DIR --old OLD --work DIR

The earlier version builds its own library of `--items` known photos, of which this one gets a copy.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from measuring import GERUND, hardware, run

LIST = ["--actions", "sitting, standing, walking, reading, cooking"]
BUILD = """
import sys, search_scale
from pathlib import Path
with search_scale.Workspace() as workspace:
    search_scale.build(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), workspace)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--data", "--old", "--work"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=[""], help="just the rows that hold these")
    options = parser.parse_args()
    data, work = options.data.resolve(), options.work.resolve()
    trees = {"old": options.old.resolve(), "new": Path(__file__).parents[1]}

    def settings(version, home=None):
        return os.environ | {
            "PYTHONPATH": f"{trees[version]}/src{os.pathsep}{trees[version]}/benchmarks",
            "GERUND_HOME": home or str(work / version),
            "GERUND_CACHE": str(work / f"cache-{version}"),
        }

    if not (work / "new").exists():
        run([sys.executable, "-c", BUILD, work, data, options.items], settings("old"))
        shutil.copytree(work / "old", work / "new")
    photos = sorted((data / "photos" / "stanford40" / "test").rglob("*.jpg"))[::4]
    cases = {
        f"{len(photos)} new photos": (["tag", *photos, *LIST], True),
        "new video": (["tag", data / "video" / "gmdcsa24", *LIST], True),
        f"{options.items:,} known photos": (["tag", work / "photos", *LIST, "--format=csv"], False),
        f"a search of {options.items:,}": (["search", "riding a horse"], False),
    }
    print(f"{hardware()}\n\n| Job | Earlier, s | Now, s | Ratio |\n|---|---|---|---|")
    for name, (arguments, new) in cases.items():
        if not any(text in name for text in options.only):
            continue
        seconds = {version: [] for version in trees}
        for _ in range(options.turns + 1):  # The first turn fills the caches.
            for version, times in seconds.items():
                home = tempfile.mkdtemp(dir=work) if new else None
                times.append(run([*GERUND, *arguments], settings(version, home)).seconds)
        old, now = (statistics.median(times[1:]) for times in seconds.values())
        print(f"| {name} | {old:.2f} | {now:.2f} | {now / old:.2f} |", flush=True)


if __name__ == "__main__":
    main()
