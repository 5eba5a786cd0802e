"""Search at a million vectors: time and recall against exact search, and rescanning time.

    python benchmarks/search_scale.py --data DIR --work DIR build truth measure commands

The vectors are synthetic. Each is a real photo's vector plus noise with the covariance of real
photos. The queries are real: the names of the test sets' actions. The files are links to one photo.
It needs 3 GB of disk, and 5 GB of memory for the exact search.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import numpy as np
from PIL import Image

from gerund.api.searching import Searcher
from gerund.library.store import FileRecord, Stamp, pack
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.arrays import unit
from gerund.retrieval.filters import attribute_masks, verb_traits
from gerund.retrieval.queries import split_terms, to_query

PER_FOLDER = 1000
NOISE = 0.6  # gives a cosine of about 0.93 to the real vector
FIRST_DAY, LAST_DAY = datetime(2005, 1, 1).timestamp(), datetime(2025, 1, 1).timestamp()


def real_vectors(data: Path) -> tuple[np.ndarray, list[str]]:
    files = [np.load(path) for path in sorted((data / "embeddings").glob("*.npz"))]
    paths = [Path(path) for file in files for path in file["paths"]]
    names = {Action(path.parent.name).words for path in paths if path.parts[0] == "photos"}
    return unit(np.concatenate([file["vectors"] for file in files])), sorted(names)


def path_of(work: Path, row: int) -> Path:
    return work / "photos" / str(row // 100_000) / str(row // PER_FOLDER) / f"{row}.jpg"


def build(work: Path, data: Path, count: int, workspace: Workspace) -> None:
    real, _ = real_vectors(data)
    random = np.random.default_rng(0)
    variances, axes = np.linalg.eigh(np.cov(real.T))
    colouring = (NOISE * axes * np.sqrt(variances.clip(0))).T.astype(np.float32)
    encoder_id = workspace.library.encoder_id(workspace.encoder)
    workspace.library.query("PRAGMA cache_size = -500000")
    for first in range(0, count, 20 * PER_FOLDER):
        rows = np.arange(first, min(first + 20 * PER_FOLDER, count))
        # Neighbours share a subject, as in real folders, so a filter can exclude all good matches.
        centres = real[rows * len(real) // count]
        vectors = unit(centres + random.standard_normal(centres.shape, np.float32) @ colouring)
        records = []
        for start in rows[::PER_FOLDER]:
            paths = [path_of(work, row) for row in range(start, start + PER_FOLDER)]
            paths[0].parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (8, 8)).save(paths[0])
            for path in paths[1:]:
                os.link(paths[0], path)
            stamp = Stamp.of(paths[0].stat())
            records += [
                FileRecord(str(path), stamp, random.bytes(16), "photo", taken)
                for path, taken in zip(
                    paths, random.uniform(FIRST_DAY, LAST_DAY, PER_FOLDER), strict=True
                )
            ]
        packed = [(each.digest, pack(v)) for each, v in zip(records, vectors, strict=True)]
        workspace.library.keep(encoder_id, records, packed)
    started = time.process_time()
    Searcher(workspace).refresh()
    print(f"Built the index in {time.process_time() - started:.1f} s of CPU")


def cases(work: Path) -> dict[str, dict]:
    photos = work / "photos"
    return {
        "no filter": {},
        "but not": {"but_not": ["children"]},
        "a folder of 0.1%": {"within": [str(photos / "0" / "50")]},
        "folders of 50%": {"within": [str(photos / str(n)) for n in range(5)]},
        "one year, 5%": {"since": "2020", "until": "2020"},
        "19 years, 95%": {"since": "2006"},
        "high motion": {"attributes": ["motion=high"]},
        "folders, dates and social": {
            "within": [str(photos / str(n)) for n in range(5)],
            "since": "2015",
            "attributes": ["social"],
        },
    }


def truth(work: Path, data: Path, count: int, workspace: Workspace) -> None:
    """Exact search: float32 products with every stored vector, and filters in plain NumPy."""
    library, words = workspace.library, real_vectors(data)[1][::2]
    index = Searcher(workspace).index
    parts = [index.read(span)[2] for span in index.vectors.spans()]
    facts = index.traits(verb_traits(workspace.encoder)).get(index.vectors.spans())
    traits = np.concatenate([block["bits"] for block in facts])
    stored, taken = zip(*library.query("SELECT path, taken FROM files ORDER BY id"), strict=True)
    paths, years = np.array(stored), np.array([datetime.fromtimestamp(t).year for t in taken])
    scores, best = {}, {}
    for name, options in cases(work).items():
        avoided = tuple(options.get("but_not", ()))
        if avoided not in scores:
            terms = [split_terms(each, avoided) for each in words]
            queries = np.stack([to_query(workspace, t, parts[0].shape[1]).direction for t in terms])
            scores[avoided] = np.hstack([queries @ part.T for part in parts])
        keep = (years >= int(options.get("since", 0))) & (years <= int(options.get("until", 9999)))
        if "within" in options:
            folders = [os.fsencode(folder + os.sep) for folder in options["within"]]
            keep &= np.any([np.strings.startswith(paths, folder) for folder in folders], axis=0)
        for mask in attribute_masks(options.get("attributes", ())):
            keep &= traits & np.uint64(mask) != 0
        rows = np.flatnonzero(keep)
        best[name] = {
            each: [os.fsdecode(path) for path in paths[rows[np.argpartition(row[rows], -10)[-10:]]]]
            for each, row in zip(words, scores[avoided], strict=True)
        }
        print(f"{name}: {len(rows):,} of {count:,} pass")
    (work / "truth.json").write_text(json.dumps(best))


def measure(work: Path, data: Path, count: int, workspace: Workspace) -> None:
    searcher, best = Searcher(workspace), json.loads((work / "truth.json").read_text())
    searcher.hits("warming up", since="2000", attributes="legs")
    print("| Filter | Median, ms | Slowest, ms | Recall of the top 10 |\n|---|---|---|---|")
    for name, options in cases(work).items():
        times, recalls = [], []
        for words, exact in best[name].items():
            started = time.perf_counter()
            hits = searcher.hits(words, **options)
            times.append(1000 * (time.perf_counter() - started))
            recalls.append(len({hit.path for hit in hits[:10]} & set(exact)) / 10)
        print(f"| {name} | {np.median(times):.0f} | {max(times):.0f} | {np.mean(recalls):.3f} |")


def commands(work: Path, data: Path, count: int, workspace: Workspace) -> None:
    def timed(label: str, *arguments: str) -> None:
        times = []
        for _ in range(3):
            # A number makes the words new, so that the text encoder has to run.
            given = [each.replace("#", str(time.time_ns() % 10**6)) for each in arguments]
            started = time.perf_counter()
            subprocess.run(
                [sys.executable, "-m", "gerund", *given], check=True, capture_output=True
            )
            times.append(time.perf_counter() - started)
        print(f"{label}: {np.median(times):.2f} s (slowest {max(times):.2f} s)")

    timed("Rescanning 100,000 files", "index", str(work / "photos" / "0"))
    timed("A new process, words seen before", "search", "riding a horse")
    timed("A new process, new words", "search", "riding horse number #")
    filters = ("--since", "2015", "--attribute", "social", "--folder", str(work / "photos"))
    timed("A new process, new words and filters", "search", "riding horse number #", *filters)


if __name__ == "__main__":
    steps = {step.__name__: step for step in (build, truth, measure, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="+", choices=steps)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--count", type=int, default=1_000_000)
    given = parser.parse_args()
    os.environ["GERUND_HOME"] = str(given.work.absolute() / "home")
    with Workspace() as opened:
        for name in given.steps:
            steps[name](given.work.absolute(), given.data, given.count, opened)
