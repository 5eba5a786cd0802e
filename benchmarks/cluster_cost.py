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
from gerund.cluster.shards import from_shard, merge, to_shard
from gerund.library.store import Library
from gerund.model.arrays import unit

running = runpy.run_path(str(Path(__file__).parents[1] / "tests/cluster/loopback.py"))["running"]


def seconds_to_index(photos: list[Path], work: Path, **options) -> tuple[float, float]:
    """To start, and for each photo: the line through two whole runs, after one to warm up."""
    few, seconds = len(photos) // 4, []
    for some in (photos[:8], photos[:few], photos):
        os.environ["GERUND_HOME"] = tempfile.mkdtemp(dir=work)
        started = time.perf_counter()
        gerund.index(some, **options)
        seconds.append(time.perf_counter() - started)
    each = (seconds[2] - seconds[1]) / (len(photos) - few)
    return seconds[1] - each * few, each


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
            runs = {"Cluster": seconds_to_index(photos, Path(name), cluster=address)}
        runs["Local"] = seconds_to_index(photos, Path(name))
        for label, (start, each) in runs.items():
            print(
                f"{label}: {1 / each:.1f} photos/s on {os.cpu_count()} cores, after {start:.1f} s"
            )
        merging(Path(name, "c"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--count", type=int, default=800)
    given = parser.parse_args()
    main(given.data, given.count)
