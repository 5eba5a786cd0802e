"""All that 0.2.0 stored opens whole, however its migration is interrupted or raced.

`0.2.0` was written by that release with the fake encoder, for the folder /media. Its project was
served with the list "red, green" and tree.json; then both were edited, and it was retrained.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import gerund
from gerund.api import upkeep
from gerund.cluster.shards import from_shard
from gerund.collection.concepts import root_of
from gerund.collection.project import Project
from gerund.library.corrections import Corrections
from gerund.library.project_files import fingerprint
from gerund.library.store import Library
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.observations import Observations
from gerund.readers.actions import to_actions
from gerund.readers.trees import read_tree
from gerund.recognizers.saving import load_recognizer

STORED = Path(__file__).parent / "0.2.0"
CORRECTED = ["blue.png", "clip.mp4", "green.png", "red.jpg", "red.png"]


@pytest.fixture(autouse=True)
def media(home, tmp_path):
    """The stored folders, as if 0.2.0 had seen the media at this test's path."""
    media = shutil.copytree(STORED / "media", tmp_path / "media")
    for name in ("library", "corrections"):
        script = (STORED / f"{name}.sql").read_text()
        script = script.replace(b"/media".hex().upper(), os.fsencode(media).hex())
        with closing(sqlite3.connect(home / f"{name}.sqlite")) as database:
            database.executescript(f"PRAGMA journal_mode = WAL; {script}")
    [project] = (STORED / "projects").iterdir()
    shutil.copytree(project, home / "projects" / fingerprint(ascii([str(media)])))
    return media


def require_whole(media, encoder):
    results = gerund.tag(media, "red, green, blue", encoder=encoder)
    assert [x.action for x in results[:2] + results[3:]] == [
        "blue", "blue", "green", None, "green", "red",
    ]  # fmt: skip
    assert [Path(x.path).name for x in results if x.corrected] == CORRECTED
    assert [x.action for x in results[2].segments] == ["red", "green", "red", "blue"]
    assert [said.id for said in Corrections().read()] == [1, 2, 3, 4, 5]
    assert encoder.photos_seen == 0


def test_the_library_and_corrections_answer_without_encoding(media, fake_encoder):
    require_whole(media, fake_encoder)
    assert upkeep.check(encoder=fake_encoder).faults == []
    assert len(from_shard((STORED / "shard.parquet").read_bytes(), "fake")) == 7


@pytest.mark.parametrize("moved", [False, True])
def test_the_project_keeps_its_edits_when_the_command_is_repeated(media, fake_encoder, moved):
    project = Project.of([str(media.rename(media.with_name("moved")) if moved else media)])
    project.save()
    for opened in (project, Project.of([str(next(media.parent.iterdir()))])):
        assert opened.actions == (Action("red", "a warm colour"), Action("green"), Action("blue"))
        assert (opened.strictness, opened.training(fake_encoder).examples) == (0.6, 5)
        assert [x.name for x in root_of(opened).node.children] == ["warm", "cold"]
        assert opened.taking("actions", to_actions("red, green")) is None
        assert opened.taking("tree", read_tree(STORED / "tree.json")) is None
        assert opened.taking("actions", (Action("red", group="colour"), Action("green")))


@pytest.mark.parametrize("kind", ["examples", "motion", "attributes", "captions", "project"])
def test_a_recognizer_gives_the_scores_that_it_gave(kind, fake_encoder):
    [file] = STORED.glob("projects/*/recognizer-*" if kind == "project" else f"{kind}.gerund")
    expected = json.loads((STORED / "scores.json").read_text())[kind]
    recognizer = load_recognizer(file).recognizer
    with Workspace(fake_encoder) as workspace:
        _, vectors = workspace.embed(sorted(STORED.glob("media/*g")))
    scores = recognizer.scorer(recognizer.actions, fake_encoder)(Observations.of(vectors))
    assert [action.name for action in recognizer.actions] == list(expected)
    assert np.allclose(scores.probabilities.T, list(expected.values()), atol=1e-3)


@pytest.mark.parametrize("upgraded_first", [False, True])
def test_its_corrections_outlive_an_edit_of_metadata(media, fake_encoder, upgraded_first):
    if upgraded_first:
        gerund.tag(media / "blue.jpg", "red", encoder=fake_encoder)
    with Image.open(media / "red.png") as photo:
        photo.putpixel((0, 0), (0, 0, 0))
        photo.save(media / "next.png")
    for name in CORRECTED:
        with (media / name).open("ab") as file:
            file.write(b"\0\0\0\x0dfreeRated")
    (media / "red.jpg").rename(media / "red.jpeg")
    results = gerund.tag(media, "red, green, blue", encoder=fake_encoder)
    corrected = [Path(result.path).name for result in results if result.corrected]
    assert corrected == [name.replace("jpg", "jpeg") for name in CORRECTED]


OPENER = """
import os, signal, sqlite3, sys
from gerund.library.corrections import Corrections
from gerund.library.store import Library

def opened_until(statement):
    def connect(*arguments, **options):
        connection = real(*arguments, **options)
        connection.set_trace_callback(count)
        return connection

    def count(text):
        seen.append(text)
        if len(seen) == statement:
            os.kill(os.getpid(), signal.SIGKILL)

    real, seen, sqlite3.connect = sqlite3.connect, [], connect
    Library(), Corrections()

homes = []
for home in sys.argv[2:]:
    if not (child := os.fork()):
        os.environ["GERUND_HOME"] = home
        opened_until(len(homes) * int(sys.argv[1]))
        os._exit(0)
    homes.append(child)
print(*(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in homes))
"""


def open_in_processes(homes, step):
    """The nth is killed as its statement n × `step` starts. Gives their exit codes."""
    command = [sys.executable, "-c", OPENER, str(step), *homes]
    return list(map(int, subprocess.check_output(command).split()))


def dump(home):
    with Library(home) as library, Corrections(home / "corrections.sqlite") as corrections:
        corrections.check()
        with library.transaction() as one, corrections.transaction() as other:
            return [*one.iterdump(), *other.iterdump()]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
def test_a_kill_at_any_point_of_the_migrations_loses_nothing(home, tmp_path):
    homes = [shutil.copytree(home, tmp_path / f"home{number}") for number in range(45)]
    codes = open_in_processes(homes, step=2)
    assert (codes[0], codes[1], codes[-1]) == (0, -9, 0)
    assert codes.count(-9) > 20
    expected = dump(home)
    assert all(dump(killed) == expected for killed in homes)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
def test_several_processes_may_migrate_at_once(home, media, fake_encoder):
    assert open_in_processes([home] * 8, step=0) == [0] * 8
    require_whole(media, fake_encoder)


def test_corrections_left_in_the_log_by_a_kill_are_taken_over(home, tmp_path):
    with closing(sqlite3.connect(home / "corrections.sqlite", isolation_level=None)) as running:
        running.execute("INSERT INTO corrections VALUES (6, x'01', 'red', 1, NULL, NULL, 0)")
        killed = shutil.copytree(home, tmp_path / "killed")
    assert Corrections(killed / "corrections.sqlite").read()[-1].id == 6
    assert [x.name for x in killed.glob("corrections*")] == ["corrections.sqlite"]
