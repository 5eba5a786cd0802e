"""Time every route of `gerund serve`, its first screen in Chromium, and search during indexing.

    python benchmarks/web_routes.py --data DIR --work DIR --items 100000 build
    python benchmarks/web_routes.py --data DIR --work DIR --items 100000 measure exports trees

The library is that of search_scale.py: synthetic vectors around real ones. The first screen's files
are 12-megapixel JPEGs, and there is one real video. Times are over HTTP, and a median of nine where
a call is quick. Memory is the peak of the server and its workers meanwhile.

To compare with an older release, run its own `build`, copy the folder `home` that it makes to
`home-older`, and measure with and without `--older ITS_SRC`.
"""

import argparse
import json
import os
import re
import secrets
import shutil
import sqlite3
import statistics
import subprocess
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx2 as httpx
import numpy as np
import psutil
import search_scale
from measuring import GERUND, hardware, run
from PIL import Image
from playwright.sync_api import sync_playwright

from gerund.exports.kinds import KINDS
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.system.folders import cache_folder

QUERIES = ["riding a horse", "playing the violin", "a person cooking", "climbing", "brushing teeth"]
CAPTIONS = "captions/flickr8k/train.token.txt"
VISIBLE_PICTURES_SHOWN = """[...document.querySelectorAll(".card img")]
    .filter((image) => image.getBoundingClientRect().top < innerHeight)
    .every((image) => image.naturalWidth)"""


def build(work: Path, data: Path, items: int) -> None:
    with Workspace() as workspace:
        search_scale.build(work, data, items, workspace)
        first = search_scale.path_of(work, 0)
        source = min((data / "photos" / "stanford40" / "test").rglob("*.jpg"))
        grain = Image.effect_noise((4000, 3000), 40).convert("RGB")  # a camera's file size
        Image.blend(Image.open(source).resize(grain.size), grain, 0.1).save(first, quality=90)
        status = first.stat()
        with workspace.library.transaction() as database:
            database.executemany(
                "UPDATE files SET size = ?, modified = ?, changed = ? WHERE path = ?",
                [
                    (status.st_size, status.st_mtime_ns, status.st_ctime_ns, bytes(path))
                    for path in first.parent.iterdir()
                ],
            )
        video = shutil.copy(data / "video" / "gmdcsa24" / "s1-fall-13.mp4", work / "photos")
        list(workspace.entries(video))


class Bench:
    def __init__(self, server: psutil.Popen) -> None:
        self.server, self.routes, self.peak = server, set(), 0
        threading.Thread(target=self.watch_memory, daemon=True).start()
        address = next(found[0] for line in server.stderr if (found := re.search(r"http\S+", line)))
        self.client = httpx.Client(base_url=address, timeout=600, trust_env=False)

    def watch_memory(self):
        while self.server.returncode is None:
            with suppress(psutil.Error):
                processes = [self.server, *self.server.children(recursive=True)]
                for _ in range(25):
                    self.peak = max(self.peak, sum(x.memory_info().rss for x in processes))
                    time.sleep(0.02)

    def report(self, label: str, seconds: float, worst: float | None = None) -> None:
        peak, self.peak = max(self.peak, self.server.memory_info().rss), 0
        report(label, seconds, peak / 1e6, worst)

    def call(self, route, content=None, body=None, id=None, **query):
        method, path = route.split()
        self.routes.add(route)
        path = path.format(id=id)
        reply = self.client.request(method, path, params=query, json=body, content=content)
        return reply.raise_for_status()

    def time(self, route, note="", times=9, each=lambda turn: {}, **request):
        seconds = []
        for turn in range(times):
            varied = each(turn)
            start = time.perf_counter()
            reply = self.call(route, **request, **varied)
            seconds.append(time.perf_counter() - start)
        self.report(f"{route} {note}", statistics.median(seconds), max(seconds))
        return reply

    def busy(self):
        return self.call("GET /api/status").json()["jobs"]

    def settle(self, label=None, start=None):
        while self.busy():
            time.sleep(0.1)
        if label:
            self.report(label, time.perf_counter() - start)


def report(label: str, seconds: float, megabytes: float, worst: float | None = None) -> None:
    spread = f"  (worst {worst * 1000:.0f} ms)" if worst and worst > seconds else ""
    print(f"{label:66}{seconds * 1000:7.1f} ms{megabytes:6.0f} MB{spread}", flush=True)


def first_screen(bench: Bench, browser, note: str) -> None:
    page = browser.new_page(viewport={"width": 1280, "height": 800})  # with an empty cache
    page.goto(str(bench.client.base_url), wait_until="commit")
    for label, condition in [
        ("grid", "document.querySelector('.card')"),
        ("its pictures", VISIBLE_PICTURES_SHOWN),
    ]:
        shown = page.wait_for_function(f"() => {condition} && performance.now()")
        bench.report(f"First screen, {note}: {label}", shown.json_value() / 1000)
    page.close()


def reading(bench: Bench, work: Path) -> None:
    def words(turn):
        return {"q": QUERIES[turn % len(QUERIES)]}

    photos = bench.time("GET /api/items", limit=60).json()["items"]
    photo, video = (
        photos[-1]["id"],
        bench.call("GET /api/items", kind="video").json()["items"][0]["id"],
    )
    bench.time("GET /api/items", "by action", action="climbing")
    bench.time("GET /api/items", "by attribute", attribute="motion=high")
    for query in QUERIES:
        bench.call("GET /api/search", q=query)
    bench.time("GET /api/search", "known words", each=words, top=60)
    folder = str(work / "photos" / "0")
    bench.time("GET /api/search", "filtered", each=words, top=60, folder=folder, attribute="legs")
    bench.time("GET /api/search", "new words", each=lambda _: {"q": secrets.token_hex(4)}, top=60)
    for route in (
        "status",
        "unreadable",
        "filters",
        "actions",
        "actions/file",
        "review",
        "exports",
    ):
        bench.time(f"GET /api/{route}")
    bench.time("GET /api/items/{id}", "photo", id=photo)
    bench.time("GET /api/items/{id}", "video", id=video)
    bench.time("GET /api/items/{id}/picture", "12 megapixels", id=photo, size=321)
    bench.time("GET /api/items/{id}/picture", "video", id=video, size=960, at=2)
    bench.time("GET /api/items/{id}/file", id=video)
    bench.time("GET /api/items/{id}/explanation", times=3, id=photo)
    bench.time("GET /api/items/{id}/map", "attention", times=3, id=photo, kind="attention")
    bench.time("GET /api/items/{id}/map", "occlusion", times=1, id=photo, kind="occlusion")


@contextmanager
def distinct_pictures():
    """The synthetic files are links to a few photos, and so would share all their corrections.

    With another stamp, each is hashed when it is corrected, and taken for a picture of its own.
    """
    with closing(sqlite3.connect(Path(os.environ["GERUND_HOME"], "library.sqlite"))) as library:
        with library:
            library.execute("UPDATE files SET changed = changed + 1")
        try:
            yield
        finally:
            with library:
                library.execute("UPDATE files SET changed = changed - 1")


def teaching(bench: Bench, names: list[str]) -> None:
    queue = bench.call("GET /api/review", limit=109).json()["items"]

    def answer(turn):
        return {"body": {"item": queue[turn]["id"], "action": queue[turn]["actions"][0]["name"]}}

    def again(turn):
        bench.call("POST /api/corrections", **answer(turn))
        return {}

    stored = [bench.call("POST /api/corrections", **answer(x)).json()["id"] for x in range(9, 109)]
    bench.time("POST /api/corrections", each=answer)
    bench.time("GET /api/status", "after a correction", each=lambda turn: again(turn + 9))
    bench.time("DELETE /api/items/{id}/corrections", each=lambda turn: {"id": queue[turn]["id"]})

    def retag(route, **request):
        start = time.perf_counter()
        bench.call(route, **request)
        bench.settle(f"{route}, until all is tagged again", start)

    retag("POST /api/recognizer")
    bench.time("GET /api/recognizer")
    retag("DELETE /api/recognizer")
    bench.time("DELETE /api/corrections/{id}", times=100, each=lambda turn: {"id": stored[turn]})
    retag("PUT /api/actions", body={"actions": [{"name": name} for name in names[::-1]]})
    retag("PUT /api/actions/strictness", body={"strictness": 0.5 + secrets.randbelow(999) / 1e5})
    retag("POST /api/actions/file", content="\n".join(names), name="actions.txt")

    leaves = [
        {"name": name, "images": [f"0/0/{25 * place + x}.jpg" for x in range(25)], "children": []}
        for place, name in enumerate(names)
    ]
    tree = {
        "name": "all",
        "images": [x for leaf in leaves for x in leaf["images"]],
        "children": leaves,
    }
    bench.time("POST /api/tree/file", content=json.dumps(tree), name="tree.json")
    bench.time("GET /api/tree")
    bench.time("GET /api/tree/file")
    bench.time("GET /api/tree/nodes/{id}/items", id="0")
    bench.time("PATCH /api/tree/nodes/{id}", id="0", body={"name": "everything"})
    bench.time("DELETE /api/tree/nodes/{id}", id="0.0")
    bench.time("POST /api/tree/undo")
    retag("POST /api/actions/concepts", body={"node": "0"})
    exported = bench.time("POST /api/exports", "CSV", times=1, body={"kind": "csv"}).json()
    bench.time("GET /api/exports/{id}", id=exported["download"].rpartition("/")[2])


def first_answers(bench: Bench, names: list[str]) -> None:
    """From an edit of the list until the first screen has its new answers."""
    seconds = []
    for turn in range(1, 4):
        start = time.perf_counter()
        bench.call("PUT /api/actions", body={"actions": [{"name": x} for x in names[turn:]]})
        bench.busy()
        while not all("action" in x for x in bench.call("GET /api/items").json()["items"]):
            time.sleep(0.02)
        seconds.append(time.perf_counter() - start)
        bench.settle()
    bench.report(
        "An edit of the list, until its first answers", statistics.median(seconds), max(seconds)
    )


def indexing(bench: Bench, work: Path, data: Path) -> None:
    """Search once every 0.3 s, through a rescan of everything and the encoding of 40 photos."""
    new = work / "photos" / "new"
    new.mkdir(exist_ok=True)
    for path in sorted((data / "photos" / "har15" / "test").rglob("*.jpg"))[:40]:
        (new / path.name).write_bytes(path.read_bytes() + secrets.token_bytes(8))  # unseen content
    began, seconds = time.perf_counter(), []
    bench.time("POST /api/scan", times=1)
    while bench.busy():
        start = time.perf_counter()
        bench.call("GET /api/search", q=secrets.token_hex(4), top=60)
        seconds.append(time.perf_counter() - start)
        time.sleep(0.3)
    bench.report("Rescan and 40 new photos", time.perf_counter() - began)
    bench.report("GET /api/search new words, meanwhile", statistics.median(seconds), max(seconds))
    shutil.rmtree(new)


def action_names(data: Path) -> list[str]:
    folders = sorted((data / "photos" / "stanford40" / "test").iterdir())
    return [Action(folder.name).words for folder in folders]


@contextmanager
def serving(work: Path, data: Path, cache: Path | None = None):
    actions = ", ".join(action_names(data))
    options = ["--port", "0", "--exports", work / "exports", "--actions", actions]
    server = psutil.Popen(
        [*GERUND, "serve", work / "photos", *options],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"GERUND_CACHE": str(cache or cache_folder())},
    )
    try:
        yield Bench(server)
    finally:
        server.kill()
        server.wait()
        shutil.rmtree(work / "exports", ignore_errors=True)


def launch(work: Path, data: Path, items: int, then=None) -> None:
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        browser.new_page()  # as a browser that is already open
        time.sleep(1)
        start = time.perf_counter()
        with serving(work, data) as bench:
            bench.busy()
            bench.report("From the command to its first reply", time.perf_counter() - start)
            first_screen(bench, browser, "while starting")
            if then:
                bench.settle("From the command until all is checked and tagged", start)
                first_screen(bench, browser, "opened again")
                then(bench)


def measure(work: Path, data: Path, items: int) -> None:
    def routes(bench: Bench) -> None:
        reading(bench, work)
        first_answers(bench, action_names(data))
        with distinct_pictures():
            teaching(bench, action_names(data))
        indexing(bench, work, data)
        paths = bench.client.get("/openapi.json").json()["paths"]
        every = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
        print("Not timed in this step:", ", ".join(sorted(every - bench.routes)))

    # A rescan finds that the last run's corrected files are one picture after all.
    for file in Path(os.environ["GERUND_HOME"]).glob("corrections.sqlite*"):
        file.unlink()
    launch(work, data, items, routes)


def exports(work: Path, data: Path, items: int) -> None:
    """The kinds from the app, then the command. Sidecars and copies take the disk's time."""
    left_out = {"copies", "drawn", "lightroom", "coco", "yolo", "cvat", *["xmp"] * (items > 10_000)}
    with serving(work, data) as bench:
        bench.settle()
        for kind in (kind for kind in KINDS if kind not in left_out):
            bench.time("POST /api/exports", kind, times=1, body={"kind": kind})
    options = ["--actions", ", ".join(action_names(data)), "--overwrite"]
    done = run([*GERUND, "export", work / "photos", "--to=csv", "--out", work / "a.csv", *options])
    report("gerund export --to csv", done.seconds, done.megabytes)


def captions(work: Path, data: Path, items: int) -> dict[Path, str]:
    """One real caption for each item that was made from a captioned photo, while they last."""
    files = sorted((data / "embeddings").glob("*.npz"))
    real = [Path(path).name for file in files for path in np.load(file)["paths"]]
    written: dict[str, list[str]] = {}
    for line in (data / CAPTIONS).read_text("utf-8").splitlines():
        name, caption = line.split("\t")
        written.setdefault(name.partition("#")[0], []).append(caption)
    chosen = {}
    for row in range(items):
        if unused := written.get(real[row * len(real) // items]):
            chosen[search_scale.path_of(work, row)] = unused.pop()
    return chosen


def trees(work: Path, data: Path, items: int) -> None:
    """Both ways to build a tree, each from captions that the cache has never seen."""
    pairs = list(captions(work, data, items).items())[::2]
    lines = [f"{path.relative_to(work / 'photos').as_posix()}#0\t{text}" for path, text in pairs]
    sent = {"content": "\n".join(lines), "name": "captions.txt"}
    try:
        for path, text in pairs:
            path.with_suffix(".txt").write_text(text, "utf-8")
        for route, request in [("captions", sent), ("own-captions", {})]:
            with models_only(work / "cache") as cache, serving(work, data, cache) as bench:
                bench.settle()
                bench.time(f"POST /api/tree/{route}", f"{len(pairs):,} captions", 1, **request)
    finally:
        for path, _ in pairs:
            path.with_suffix(".txt").unlink(missing_ok=True)


@contextmanager
def models_only(cache: Path):
    """A cache with the compiled models, and with no parsed caption or encoded phrase."""
    shutil.copytree(cache_folder(), cache, ignore=shutil.ignore_patterns("*.sqlite*"))
    try:
        yield cache
    finally:
        shutil.rmtree(cache)


if __name__ == "__main__":
    steps = {step.__name__: step for step in (build, launch, measure, exports, trees)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="+", choices=steps)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--items", type=int, default=100_000, help="a multiple of 1,000")
    parser.add_argument("--older", help="another release's src, to run as the server")
    arguments = parser.parse_args()
    work = arguments.work.resolve() / str(arguments.items)
    os.environ["GERUND_HOME"] = str(work / ("home-older" if arguments.older else "home"))
    if arguments.older:
        os.environ["PYTHONPATH"] = arguments.older
    print(f"{arguments.items:,} items; {hardware()}")
    for name in arguments.steps:
        steps[name](work, arguments.data, arguments.items)
