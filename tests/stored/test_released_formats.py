"""What a release stored still opens, whole.

`version-1` was written by Gerund 0.1.0 with the fake encoder. Never write it again: add a folder.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import gerund
from gerund.cluster.shards import from_shard
from gerund.collection.project import Project
from gerund.library.workspace import Workspace
from gerund.model.actions import Action
from gerund.model.observations import Observations
from gerund.readers.trees import read_tree
from gerund.recognizers.saving import load_recognizer

STORED = Path(__file__).parent / "version-1"
PHOTOS = [STORED / "media" / f"{name}.png" for name in ("reading", "running", "swimming")]


@pytest.fixture(autouse=True)
def restored(home):
    for name in ("library", "corrections"):
        with closing(sqlite3.connect(home / f"{name}.sqlite")) as database:
            database.executescript((STORED / f"{name}.sql").read_text())
    shutil.copytree(STORED / "projects", home / "projects")


def test_the_library_and_corrections_answer_without_encoding(fake_encoder):
    clip, *photos = gerund.tag(STORED / "media", "red, blue, green", encoder=fake_encoder)
    assert [(x.action, x.corrected) for x in photos] == [
        (None, True),
        ("green", True),
        ("blue", None),
    ]
    assert [x.action for x in clip.segments] == ["red", "green", "red", "blue"]
    assert (clip.segments[1].start, clip.segments[1].end, clip.segments[-1].end) == (1, 2, 6)
    [found] = gerund.search("green", STORED / "media", top=1, encoder=fake_encoder)
    assert Path(found.path).name == "reading.png"
    assert fake_encoder.photos_seen == 0


@pytest.mark.parametrize("kind", ["examples", "motion", "attributes", "captions"])
def test_a_recognizer_gives_the_scores_that_it_gave(kind, fake_encoder):
    expected = json.loads((STORED / "scores.json").read_text())[kind]
    recognizer = load_recognizer(STORED / f"{kind}.gerund").recognizer
    with Workspace(fake_encoder) as workspace:
        _, vectors = workspace.embed(PHOTOS)
    scores = recognizer.scorer(recognizer.actions, fake_encoder)(
        Observations.of(vectors)
    ).probabilities
    assert [action.name for action in recognizer.actions] == list(expected)
    assert np.allclose(scores.T, list(expected.values()), atol=1e-3)


def test_a_project_a_tree_and_a_shard_open():
    project = Project.of(["/media"])
    assert project.actions == (Action("red", "a warm colour"), Action("blue"))
    assert (project.strictness, project.things["learned/fake"]["accuracy"]) == (0.7, 0.75)
    moving, reading = read_tree(STORED / "tree.json").children
    assert [x.name for x in moving.children] == ["running", "swimming"]
    assert reading.images == ("reading.png",)
    files = from_shard((STORED / "shard.parquet").read_bytes(), "fake")
    assert len(files) == 4
    assert len(files["/media/clip.mp4"]) > 1
