"""A real Ray cluster of two nodes on loopback, against a local run."""

import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
import pytest
from cluster.loopback import running
from conftest import EXAMPLES, need
from PIL import Image

import gerund
from gerund.errors import GerundError
from gerund.library.store import Library, unpack

need(find_spec("ray"), "needs the 'cluster' extra")


@pytest.fixture
def cluster():
    with running() as (address, top):
        yield address, psutil.Process(top)


@pytest.fixture
def media(tmp_path, shared_data):
    """A folder on disk and a "bucket", with a video, twins, a broken photo and a text file."""
    for folder in ("disk", "bucket/2024", "bucket/.thumbnails"):
        (tmp_path / "in" / folder).mkdir(parents=True)
    for photo in EXAMPLES.glob("*.jpg"):
        shutil.copy(photo, tmp_path / "in" / "disk")
        Image.open(photo).rotate(20).save(tmp_path / "in/bucket/2024" / f"{photo.stem} é.png")
    shutil.copy(EXAMPLES / "cat.jpg", tmp_path / "in/bucket/twin.jpg")
    shutil.copy(EXAMPLES / "cat.jpg", tmp_path / "in/bucket/.thumbnails/hidden.jpg")
    shutil.copy(shared_data / "video/clips/v_Basketball_g01_c01.avi", tmp_path / "in/bucket")
    (tmp_path / "in/disk/broken.jpg").write_text("no photo")
    (tmp_path / "in/bucket/notes.md").write_text("no photo")
    return tmp_path / "in"


def stored(home: Path):
    with Library(home) as library:
        files = library.query("SELECT path, digest, kind, round(taken) FROM files")
        rows = library.query("SELECT digest, start, stop, vector FROM vectors ORDER BY 1, 2")
        videos = library.query("SELECT digest, read_until, finished, warning FROM videos")
        people = library.query("SELECT digest, person, sightings FROM people_tracks ORDER BY 1, 2")
    assert people
    files = sorted((path.removeprefix(b"local://"), *rest) for path, *rest in files)
    return (files, videos, [row[:2] for row in people], [row[:3] for row in rows]), np.array(
        [unpack(row[3]) for row in rows]
    )


def kill_a_busy_worker(top: psutil.Process, shards: Path, run) -> None:
    while not run.done():
        for process in top.children(recursive=True) if any(shards.glob("*.parquet")) else ():
            with suppress(psutil.Error, IndexError):
                if process.cmdline()[0].startswith("ray::Map"):
                    return process.kill()
        time.sleep(0.05)
    pytest.fail(f"The run ended before a worker could be killed: {run.result().stderr}")


def test_a_run_that_loses_a_worker_equals_a_local_one(
    cluster, media, gerund_cli, home, tmp_path, monkeypatch
):
    address, top = cluster
    # fsspec's name for the local disk, so that this half goes the way of s3:// and gs://.
    sources, shards = [media / "disk", f"local://{media / 'bucket'}"], tmp_path / "shards"
    with ThreadPoolExecutor() as pool:
        options = ("--people", "--cluster", address, "--shards", shards)
        run = pool.submit(gerund_cli, "index", *sources, *options, status=1)
        kill_a_busy_worker(top, shards, run)
    said = run.result().stderr
    assert "11 photos, 1 video, 1 unreadable file, 1 file of other types" in said
    assert "broken.jpg: not a photo" in said
    assert gerund.search("a rocket", sources[1])[0].path == f"{sources[1]}/2024/rocket é.png"

    monkeypatch.setenv("GERUND_HOME", str(tmp_path / "local"))
    gerund.index(media, people=True)
    (rows, vectors), (local_rows, local_vectors) = stored(home), stored(tmp_path / "local")
    assert rows == local_rows
    assert (vectors * local_vectors).sum(axis=1).min() > 0.999

    # A new library takes the same shards in, each file once, however often they are there.
    (media / "disk" / "broken.jpg").unlink()
    shutil.copytree(shards, shards / "again")
    (shards / "cut off.parquet").write_bytes(b"PAR1")
    monkeypatch.setenv("GERUND_HOME", str(tmp_path / "new"))
    for _ in range(2):
        summary = gerund.index(sources, cluster=address, shards=shards, people=True)
        assert (summary.photos, summary.videos, summary.encoded) == (11, 1, 0)
    assert stored(tmp_path / "new")[0] == rows


def test_an_address_without_a_cluster_is_refused():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(GerundError, match="No Ray cluster answers"):
            gerund.index(EXAMPLES, cluster=f"127.0.0.1:{unused.getsockname()[1]}")
    with pytest.raises(GerundError, match="HOST:PORT"):
        gerund.index(EXAMPLES, cluster="no port")
