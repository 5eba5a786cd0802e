"""What a photo costs on a two-node Ray cluster on loopback, and what merging its shard costs.

python benchmarks/cluster_cost.py --data DIR
"""

import argparse
import os
import runpy
import tempfile
import time
from pathlib import Path

import numpy as np

import gerund
from gerund.library.shards import from_shard, merge, to_shard
from gerund.library.store import Library
from gerund.results import unit

running = runpy.run_path(str(Path(__file__).parents[1] / "tests/cluster/loopback.py"))["running"]


def seconds_to_index(photos: list[Path], home: Path, **options) -> tuple[float, float]:
    """Until the first photos are stored, and for each photo after those."""
    os.environ["GERUND_HOME"] = str(home)
    started, marks = time.perf_counter(), []

    def note(stage: str, done: int, total: int | None) -> None:
        if stage == "Reading files" and done:
            marks.append((done, time.perf_counter()))

    gerund.index(photos, progress=note, **options)
    # Two nodes end their first batches together, so the steady part starts a quarter of the way in.
    first = next(mark for mark in marks if mark[0] >= len(photos) / 4)
    last = next(mark for mark in marks if mark[0] == len(photos))
    each = (last[1] - first[1]) / (last[0] - first[0])
    return last[1] - started - each * len(photos), each


def merging(home: Path, shards: int = 100, size: int = 256) -> None:
    random, spent, length = np.random.default_rng(0), 0.0, 0
    file = {"size": 1, "modified": 1, "changed": 1, "kind": "photo", "taken": 0.0, "start": 0.0}
    with Library(home) as library:
        for _ in range(shards):
            rows = [
                file
                | {"path": random.bytes(30).hex().encode(), "digest": random.bytes(16), "vector": v}
                for v in unit(random.normal(size=(size, 768))).astype(np.float16)
            ]
            length += len(shard := to_shard(rows, "any"))
            started = time.perf_counter()
            merge(library, 1, from_shard(shard, "any").values())
            spent += time.perf_counter() - started
    print(
        f"Merging: {shards * size / spent:,.0f} photos/s; {length / shards / size:,.0f} bytes each"
    )


def main(data: Path, count: int) -> None:
    photos = sorted((data / "photos" / "stanford40" / "test").rglob("*.jpg"))[:count]
    with tempfile.TemporaryDirectory() as name:
        with running() as (address, _):
            runs = {"Cluster": seconds_to_index(photos, Path(name, "a"), cluster=address)}
        runs["Local"] = seconds_to_index(photos, Path(name, "b"))
        for label, (start, each) in runs.items():
            print(
                f"{label}: {1 / each:.1f} photos/s on {os.cpu_count()} cores, after {start:.1f} s"
            )
        merging(Path(name, "c"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--count", type=int, default=240)
    given = parser.parse_args()
    main(given.data, given.count)
