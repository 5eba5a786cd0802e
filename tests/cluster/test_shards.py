"""Shards and batches, without a cluster."""

from importlib.util import find_spec
from itertools import pairwise

import numpy as np
from conftest import need
from people.figures import BLUE, RED, BlockDetector, at, crossing, drawn, entries_of, filmed

from gerund.cluster.shards import from_shard, merge, rows_of, to_shard
from gerund.library.store import Library, Stamp
from gerund.library.videos import stored_footage
from gerund.model.arrays import unit

VECTOR = unit(np.random.default_rng(0).normal(size=768)).astype("<f2")


def video_shard(path, edges, identity):
    file = {"path": path, "size": 1, "modified": 1, "changed": 1, "digest": b"v", "taken": 0.0}
    file |= {"kind": "video", "read_until": edges[-1], "vector": VECTOR}
    spans = pairwise(edges)
    return to_shard([file | {"start": start, "stop": stop} for start, stop in spans], identity)


def test_two_readings_of_one_video_never_mix(fake_encoder):
    with Library() as library:

        def take(path, edges):
            files = from_shard(video_shard(path, edges, "encoder"), "encoder")
            merge(library, library.encoder_id(fake_encoder), files.values())
            frames = stored_footage(library, fake_encoder, b"v").seen
            return [*frames.starts, frames.stops[-1]]

        take(b"/a.mp4", [0, 0.5, 1.5])
        library.query("UPDATE videos SET finished = 0")  # as a killed local run leaves it
        assert take(b"/a.mp4", [0, 1, 2, 3]) == [0, 1, 2, 3]
        assert take(b"/copy.mp4", [0, 1.25, 3]) == [0, 1, 2, 3]
        assert library.query("SELECT count(*) FROM files") == [(2,)]


def test_a_shard_with_a_flipped_bit_is_passed_over():
    shard = bytearray(video_shard(b"/a.mp4", [0, 1], "encoder"))
    assert list(from_shard(bytes(shard), "encoder")) == ["/a.mp4"]
    assert from_shard(bytes(shard), "another") == {}
    shard[shard.index(VECTOR[:2].tobytes())] ^= 1
    assert from_shard(bytes(shard), "encoder") == {}


def test_long_videos_go_first_and_alone_and_clips_go_together():
    need(find_spec("fsspec"), "needs the 'cluster' extra")
    from gerund.cluster.running import _batches
    from gerund.cluster.storage import Listed

    sizes = [10**6] * 100 + [10**8, 10**9]
    files = [Listed(f"{n}.mp4", "video", Stamp(size, 0, 0)) for n, size in enumerate(sizes)]
    found = _batches([Listed("a.jpg", "photo", Stamp(1, 0, 0)), *files], nodes=1)
    assert found[:2] == [[files[-1]], [files[-2]]]
    assert [len(batch) for batch in found[2:]] == [16] * 6 + [4, 1]


def test_people_and_movement_arrive_as_a_local_run_stores_them(tmp_path, fake_encoder):
    drawn((RED, at(0.1)), (BLUE, at(0.6))).save(tmp_path / "a.png")
    drawn().save(tmp_path / "b.png")
    filmed(tmp_path / "c.mp4", 3, crossing)
    entries = entries_of([tmp_path], fake_encoder, detector=BlockDetector())
    with Library() as worker, Library(tmp_path / "home") as library:
        shard = to_shard([x for entry in entries for x in rows_of(worker, entry, entry.path)], "a")
        for _ in range(2):
            merge(library, library.encoder_id(fake_encoder), from_shard(shard, "a").values())
        for table in ("vectors", "videos", "people", "people_tracks", "people_vectors"):
            # Rows come in another order, and so under other ids.
            here, there = (
                {x[1:] for x in db.query(f"SELECT * FROM {table}")} for db in (library, worker)
            )
            assert here == there != set()
        assert library.query("SELECT count(*) FROM people_tracks") == [(4,)]
