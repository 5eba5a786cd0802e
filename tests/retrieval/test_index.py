"""The index against exact search, on a library whose blocks are small enough to be many."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gerund.api import upkeep
from gerund.api.searching import Searcher
from gerund.errors import GerundError
from gerund.library.corrections import Corrections
from gerund.library.store import FileRecord, Stamp, pack, unpack
from gerund.library.workspace import Workspace
from gerund.model.annotations import Annotation
from gerund.model.arrays import unit
from gerund.retrieval import blocks
from gerund.retrieval.bloom import BloomFilter
from gerund.retrieval.index import TraitFilter, Traits
from gerund.retrieval.ranking import rank
from gerund.retrieval.scanning import estimate, quantise
from gerund.retrieval.scope import Scope

FOLDERS = ("a", "a/deep", "a b", "ab", "c")
DIMENSIONS = 48


class Collection:
    """Empty files that the library knows under random vectors."""

    def __init__(self, root: Path, workspace: Workspace, seed: int = 0):
        self.root, self.workspace, self.searcher = root, workspace, Searcher(workspace)
        self.random = np.random.default_rng(seed)
        self.vectors, self.years, self.digests = {}, {}, {}
        for folder in FOLDERS:
            (root / folder).mkdir(parents=True, exist_ok=True)

    def direction(self):
        return unit(self.random.normal(size=DIMENSIONS))

    def add(self, count: int):
        records, packed = [], []
        for number in range(len(self.digests), len(self.digests) + count):
            (path := self.root / self.random.choice(FOLDERS) / f"{number}.jpg").touch()
            name, digest, vector = str(path), self.random.bytes(16), pack(self.direction())
            year = int(self.random.integers(2015, 2025))
            self.vectors[name], self.years[name], self.digests[name] = unpack(vector), year, digest
            taken = datetime(year, 12, 31, 23).timestamp()
            records.append(FileRecord(name, Stamp.of(path.stat()), digest, "photo", taken))
            packed.append((digest, vector))
        library = self.workspace.library
        library.keep(library.encoder_id(self.workspace.encoder), records, packed)

    def exact(self, query, keep=lambda path: True, top=10):
        return sorted(filter(keep, self.vectors), key=lambda path: -self.vectors[path] @ query)[
            :top
        ]

    def found(self, query, top=10, **filters):
        return [hit.path for hit in self.searcher.hits(query, top=top, **filters)]

    def under(self, folder):
        return lambda path: Path(path).is_relative_to(self.root / folder)


@pytest.fixture
def collection(tmp_path, fake_encoder, monkeypatch):
    monkeypatch.setattr(blocks, "SPAN", 256)
    with Workspace(fake_encoder) as workspace:
        made = Collection(tmp_path, workspace)
        made.add(1100)
        yield made


@given(st.integers(0, 2**32), st.integers(1, 50))
def test_estimates_are_close_to_exact_scores(seed, count):
    random = np.random.default_rng(seed)
    vectors = unit(random.normal(size=(count, 768)) + 2 * random.normal(size=768))
    query = unit(random.normal(size=768))
    block, rows = quantise(vectors), np.flatnonzero(random.random(count) < 0.3)
    assert np.abs(estimate(block, query) - vectors @ query).max() < 0.003
    assert not len(rows) or np.array_equal(
        estimate(block, query, rows), estimate(block, query)[rows]
    )


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.95])
def test_the_bloom_filter_keeps_every_member_and_few_others(share):
    keys = np.random.default_rng(0).integers(2**32, size=(200_000, 2), dtype=np.uint32)
    count = int(share * len(keys))
    # Some content is both inside and outside, as a photo with a copy in another folder is.
    bloom = BloomFilter([keys[:count]], [keys[max(count - 50, 0) :]], len(keys) - count)
    passing = bloom.passing(keys)
    assert np.array_equal(passing[:count], np.arange(count))
    assert len(passing) - count < 3000


def test_every_filter_gives_the_exact_top_ten(collection):
    root, years = collection.root, collection.years
    one = next(iter(years))
    for filters, keep in [
        ({}, lambda path: True),
        ({"within": root / "a"}, collection.under("a")),
        ({"within": [one, root / "c"]}, lambda path: path == one or collection.under("c")(path)),
        ({"within": one}, lambda path: path == one),
        ({"since": "2018", "until": "2019-12"}, lambda path: years[path] in (2018, 2019)),
        ({"until": "2015-12-31"}, lambda path: years[path] == 2015),
        ({"files": [1, 700]}, lambda path: Path(path).stem in ("0", "699")),
        ({"files": []}, lambda path: False),
        ({"kind": "video"}, lambda path: False),
    ]:
        query = collection.direction()
        assert collection.found(query, **filters) == collection.exact(query, keep), filters


def test_a_filter_that_opposes_the_query_still_fills_the_top(collection):
    signs = Traits("signs", lambda vectors: np.where(vectors[:, 0] < -0.1, 1, 2).astype(np.uint64))
    query = np.eye(DIMENSIONS, dtype=np.float32)[0]
    hits = rank(collection.searcher.index, query, 10, Scope(), TraitFilter(signs, (1,))).hits
    expected = collection.exact(query, lambda path: collection.vectors[path][0] < -0.1)
    assert [hit.path for hit in hits] == expected


def test_threads_search_while_vectors_arrive(collection):
    query = collection.direction()
    with ThreadPoolExecutor(4) as pool:
        searches = []
        for _ in range(12):
            searches += [pool.submit(collection.found, query) for _ in range(3)]
            collection.add(37)
        assert all(len(search.result()) == 10 for search in searches)
    assert collection.found(query, top=2000) == collection.exact(query, top=2000)


def test_files_that_are_gone_are_left_out_and_named(collection, caplog):
    query = collection.direction()
    for folder in ("a", "a b", "ab"):
        shutil.rmtree(collection.root / folder)
    os.unlink(collection.exact(query, collection.under("c"))[0])
    assert collection.found(query, top=100) == collection.exact(query, os.path.exists, top=100)
    assert f"no longer on disk: {collection.root / 'a'} and 3 more" in caplog.text
    assert len(upkeep.forget(missing=True)) == sum(
        not os.path.exists(x) for x in collection.vectors
    )


def test_forgetting_a_folder_removes_it_and_keeps_corrections(collection, home):
    private = next(filter(collection.under("a/deep"), collection.vectors))
    digest, query = collection.digests[private], collection.vectors[private]
    Corrections().record(
        [Annotation(action="reading", content=digest, among=frozenset(["reading"]))]
    )
    assert collection.found(query)[0] == private

    assert upkeep.forget([collection.root / "a"], dry_run=True)
    assert collection.found(query)[0] == private
    gone = upkeep.forget([collection.root / "a"])

    assert set(gone) == set(filter(collection.under("a"), collection.vectors))
    assert collection.found(query) == collection.exact(query, lambda path: path not in gone)
    assert collection.workspace.library.query("SELECT count(*) FROM vectors") == [
        (1100 - len(gone),)
    ]
    assert not any(os.fsencode(private) in path.read_bytes() for path in home.rglob("*.npy"))
    assert [correction.content for correction in Corrections().read()] == [digest]
    assert [Path(each.folder).name for each in upkeep.contents().folders] == ["a b", "ab", "c"]
    with pytest.raises(GerundError, match="holds nothing under"):
        upkeep.forget([collection.root / "a"])


@pytest.mark.parametrize("damage", ["cut", "flipped", "vector"])
def test_check_finds_damage_and_rebuild_mends_it(damage, collection, home, fake_encoder):
    collection.searcher.refresh()
    assert upkeep.check(encoder=fake_encoder).faults == []
    block = min(home.glob("search/*vectors*/*.npy"))
    if damage == "vector":
        collection.workspace.library.query("UPDATE vectors SET vector = x'00' WHERE id = 5")
        del collection.vectors[list(collection.vectors)[4]]
    else:
        block.write_bytes(block.read_bytes()[:-500] + b"\x80" * 500 * (damage == "flipped"))
    assert len(upkeep.check(encoder=fake_encoder).faults) == 1
    upkeep.rebuild(encoder=fake_encoder)
    assert upkeep.check(encoder=fake_encoder).faults == []
    query = collection.direction()
    assert collection.found(query) == collection.exact(query)


def test_a_block_that_cannot_be_deleted_is_reported(collection, home, fake_encoder, monkeypatch):
    def in_use(path, missing_ok=False):  # as on Windows, while `gerund serve` has it mapped
        raise PermissionError(13, "Access is denied")

    collection.searcher.refresh()
    with monkeypatch.context() as windows:
        windows.setattr(Path, "unlink", in_use)
        with pytest.raises(GerundError, match=r"gerund serve.*library rebuild"):
            upkeep.forget([collection.root / "c"])
        with pytest.raises(GerundError, match="Access is denied"):
            upkeep.rebuild(encoder=fake_encoder)
        query, in_c = collection.direction(), collection.under("c")
        assert collection.found(query) == collection.exact(query, lambda path: not in_c(path))
    upkeep.rebuild(encoder=fake_encoder)
    forgotten = os.fsencode(collection.root / "c") + os.sep.encode()
    assert not any(forgotten in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_file_that_may_not_be_looked_at_is_not_missing(collection, monkeypatch):
    def locked(path, stat=os.stat, **options):
        if str(path).endswith(".jpg"):
            raise PermissionError(13, "Permission denied")
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", locked)
    assert upkeep.forget(missing=True) == []


def test_a_new_database_does_not_use_the_old_ones_index(collection, home, fake_encoder):
    collection.searcher.refresh()
    collection.workspace.library.close()
    for path in home.glob("library.sqlite*"):
        path.unlink()
    with Workspace(fake_encoder) as workspace:
        other = Collection(collection.root, workspace, seed=1)
        other.add(1100)
        query = other.direction()
        assert other.found(query, since="2020") == other.exact(
            query, lambda x: other.years[x] > 2019
        )


def test_a_video_gives_one_hit_for_each_scene(tmp_path, fake_encoder):
    room, street, wave, noise = np.eye(4, dtype=np.float32)
    waving, waving_less = room + 0.3 * wave, room + 0.29 * wave + 0.1 * noise
    frames = [room] * 3 + [waving, waving_less, room, waving] + [room] * 50 + [waving_less] * 2
    frames += [street + 0.2 * wave] * 40
    (path := tmp_path / "a.mp4").touch()
    with Workspace(fake_encoder) as workspace:
        library = workspace.library
        number = library.encoder_id(fake_encoder)
        library.keep(number, [FileRecord(str(path), Stamp.of(path.stat()), b"v" * 16, "video", 0)])
        with library.transaction() as database:
            database.executemany(
                "INSERT INTO vectors (encoder, digest, start, stop, vector) VALUES (?, ?, ?, ?, ?)",
                [
                    (number, b"v" * 16, n, n + 1, pack(unit(frame)))
                    for n, frame in enumerate(frames)
                ],
            )
        hits = Searcher(workspace).hits(wave)
    assert [(hit.start, hit.end) for hit in hits] == [(3, 7), (57, 59), (59, 99)]
