"""The corrections' file, damage to what is stored, and backups."""

import gc
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np
import pytest
from conftest import EXAMPLES
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from web.serving import command, correct, settled

import gerund
from gerund.api import upkeep
from gerund.collection import lists
from gerund.collection.project import Learned, Project
from gerund.library.corrections import Corrections
from gerund.library.store import Library
from gerund.model.actions import Action
from gerund.model.annotations import Annotation

SAID = Annotation(action="reading", content=b"d" * 16, among=frozenset({"reading", "cooking"}))
numbers = st.floats(0, 1e6) | st.integers(0, 99).map(np.float32) | st.integers(0, 99)
annotations = st.builds(
    Annotation,
    action=st.none() | st.text(),
    start=st.none() | numbers,
    end=st.none() | numbers,
    group=st.text(),
    person=st.none() | st.integers(1, 99).map(np.int64) | st.sampled_from(["Ada", "7"]),
    box=st.none() | st.tuples(*[st.floats(0, 1)] * 4),
    time=st.none() | numbers,
    content=st.binary(min_size=16, max_size=16),
    among=st.frozensets(st.text(), max_size=3),
)


@pytest.fixture
def photos(tmp_path, fake_encoder):
    (folder := tmp_path / "photos").mkdir()
    for name in ("red", "blue"):
        Image.new("RGB", (8, 8), name).save(folder / f"{name}.png")
    gerund.index(folder, encoder=fake_encoder)
    return folder


@given(st.lists(annotations, max_size=5))
def test_all_of_a_correction_comes_back(given):
    before = (store := Corrections()).read()
    stored = store.record(given)
    assert [replace(said, id=0) for said in stored] == given
    assert store.read() == before + stored


def test_undo_brings_back_the_correction_before():
    first, second = Corrections().record([SAID, replace(SAID, action="cooking")])
    Corrections().undo(second.id)
    assert Corrections().read() == [first]


def test_only_a_correction_makes_the_file(home, photos, fake_encoder):
    gerund.tag(photos, "red", encoder=fake_encoder)
    Corrections().undo(1)
    assert not list(home.glob("corrections*"))


def test_a_store_from_a_newer_version_is_refused():
    (store := Corrections()).record([SAID])
    store.query("PRAGMA user_version = 99")
    with pytest.raises(gerund.GerundError, match="newer"):
        Corrections()


def test_an_id_and_a_revision_are_never_used_twice():
    store = Corrections()
    [first] = store.record([SAID])
    revision, held = store.revision(), store.by_content()
    assert store.by_content() is held
    Corrections().undo(first.id)
    assert Corrections().record([SAID])[0].id > first.id
    assert store.revision() != revision
    assert store.by_content() != held


def test_threads_may_make_the_file_at_once(home):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: Corrections().record([SAID]), range(8)))
    assert len(Corrections().read()) == 8
    assert [path.name for path in home.iterdir()] == ["corrections.sqlite"]


def test_a_commit_asks_the_drive_itself_to_flush():
    (store := Corrections()).record([SAID])
    assert store.query("PRAGMA fullfsync") + store.query("PRAGMA synchronous") == [(1,), (3,)]


def test_closing_leaves_no_log_even_with_the_collector_off(home):
    gc.disable()
    try:
        with ThreadPoolExecutor(1) as pool, Library() as library:
            pool.submit(library.query, "INSERT INTO encoders VALUES (1, 'a', 'a')").result()
            library.close()
            assert [path.name for path in home.iterdir()] == ["library.sqlite"]
    finally:
        gc.enable()


def test_the_main_files_hold_everything_and_a_backup_works_while_the_app_runs(
    home, tmp_path, gerund_cli
):
    photo = shutil.copy(next(EXAMPLES.glob("*.jpg")), tmp_path / "a.jpg")
    with command(home, photo, "--actions", "reading, cooking") as (process, client):
        settled(client)
        correct(client, "a.jpg", "cooking")
        shutil.copy(home / "corrections.sqlite", alone := tmp_path / "alone.sqlite")
        gerund_cli("library", "backup", tmp_path / "copy")
        process.send_signal(signal.SIGINT)
        process.wait()
    assert not list(home.glob("*.sqlite-*"))
    for file in (alone, tmp_path / "copy" / "corrections.sqlite"):
        assert [said.action for said in Corrections(file).read()] == ["cooking"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"rubbish" * 999,
        lambda data: b"",
        lambda data: b"x",
        lambda data: data[:4096],
        lambda data: data.replace(b"dreading", b"dleading"),
        lambda data: data.replace(b"dreading", b"d\xffeading"),
        lambda data: data.replace(b"cooking", b"looking"),
    ],
)
def test_damaged_corrections_are_reported_and_left_alone(home, photos, fake_encoder, spoil):
    Corrections().record([SAID])
    file = home / "corrections.sqlite"
    file.write_bytes(spoiled := spoil(file.read_bytes()))
    found = upkeep.check(encoder=fake_encoder)
    assert [str(file) in fault for fault in found.faults] == [True]
    assert not found.needs_rebuild
    for use in (
        lambda: gerund.tag(photos, "red", encoder=fake_encoder),
        lambda: Corrections().read(),
        lambda: upkeep.backup(photos.parent / "copy"),
    ):
        with pytest.raises(gerund.GerundError, match="damaged"):
            use()
    assert file.read_bytes() == spoiled


def test_no_changed_byte_passes_for_other_corrections(home):
    stored = Corrections().record([SAID, replace(SAID, start=1.5, box=(0, 0, 1, 1), person=2)])
    whole = (file := home / "corrections.sqlite").read_bytes()
    noticed = 0
    for place in np.flatnonzero(np.frombuffer(whole, np.uint8)):
        file.write_bytes(
            whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        )
        try:
            assert Corrections().read() == stored
        except gerund.GerundError:
            noticed += 1
    assert noticed > 300


@pytest.mark.parametrize("name", ["project.json", "tree.json", "recognizer-1.safetensors", None])
def test_the_check_covers_projects(photos, fake_encoder, name):
    things = {} if name else {"learned/fake": asdict(Learned(1, None, None))}
    (project := Project.of([str(photos)]).having(things)).save()
    if name:
        (project.folder / name).write_text("{")
    [fault] = upkeep.check(encoder=fake_encoder).faults
    assert str(project.folder / (name or "recognizer")) in fault


def test_the_command_reports_a_damaged_library_and_corrections_together(home, gerund_cli):
    for name in ("library", "corrections"):
        (home / f"{name}.sqlite").write_text("rubbish" * 99)
    done = gerund_cli("library", "check", status=1)
    assert done.stdout.count("It is damaged") == 2
    assert "rebuild" not in done.stderr


@pytest.mark.parametrize("vector", [b"\0\x7e" * 12, b"\0\x7c" * 12, b"\0\x38", b"\0", bytes(24)])
@pytest.mark.parametrize("alone", [False, True])
def test_a_damaged_vector_is_an_error_until_the_rebuild(photos, fake_encoder, vector, alone):
    source = photos / "blue.png" if alone else photos
    Library().query("UPDATE vectors SET vector = ? WHERE id = 1", [vector])
    with pytest.raises(gerund.GerundError, match="library rebuild"):
        gerund.tag(source, "red, blue", encoder=fake_encoder)
    assert upkeep.check(encoder=fake_encoder).needs_rebuild
    upkeep.rebuild(encoder=fake_encoder)
    assert gerund.tag(source, "red, blue", encoder=fake_encoder)[0].action == "blue"


def test_forgetting_a_file_forgets_its_people(photos):
    (library := Library()).query(
        "INSERT INTO people_vectors (encoder, digest, finder, subject, start, box, vector)"
        " SELECT encoder, digest, '', 1, 0, x'', vector FROM vectors"
    )
    upkeep.forget([photos / "red.png"])
    assert library.query("SELECT count(*) FROM people_vectors") == [(1,)]


def test_a_backup_among_writers_works_as_a_home(photos, tmp_path, fake_encoder, monkeypatch):
    def write():
        while not done.wait(0.01):
            Corrections().record([SAID, SAID])

    project = Project.of([str(photos)])
    (project := project.having(lists.add(project, [Action("red", group="colour")]).things)).save()
    Corrections().record([SAID, SAID])
    done = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        try:
            upkeep.backup(tmp_path / "copy")
            upkeep.backup(tmp_path / "copy")
        finally:
            done.set()
    writing.result()
    monkeypatch.setenv("GERUND_HOME", str(tmp_path / "copy"))
    assert len(Corrections().read()) % 2 == 0 < len(Corrections().read())
    assert Project.of([str(photos)]).actions == project.actions
    assert upkeep.check(encoder=fake_encoder).faults == []
    assert gerund.index(photos, encoder=fake_encoder).encoded == 0


@pytest.mark.parametrize("case", ["a note", "another home", "used since", "added since"])
def test_a_backup_replaces_only_its_own_files(home, photos, tmp_path, case):
    Corrections().record([SAID])
    (target := tmp_path / "target").mkdir()
    if case.endswith("since"):
        upkeep.backup(target)
    if case in ("another home", "used since"):
        Corrections(target / "corrections.sqlite").record([SAID])
    else:
        (target / "notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in target.iterdir()}
    with pytest.raises(gerund.GerundError, match="nothing was replaced"):
        upkeep.backup(target)
    assert {path: path.read_bytes() for path in target.iterdir()} == before
    with pytest.raises(gerund.GerundError, match="inside the library"):
        upkeep.backup(home / "copy")


@pytest.mark.parametrize("moves", range(6))
def test_a_renewal_that_stops_midway_can_be_run_again(photos, tmp_path, monkeypatch, moves):
    def replace_some(source, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return real(source, target)

    Corrections().record([SAID])
    copy = upkeep.backup(tmp_path / "copy")
    Corrections().record([SAID])
    real, allowed = type(copy).replace, iter(range(moves))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(type(copy), "replace", replace_some)
        upkeep.backup(copy)
    assert Corrections(copy / "corrections.sqlite").read()
    upkeep.backup(copy)
    assert len(Corrections(copy / "corrections.sqlite").read()) == 2
