"""A project follows its folder, and no other folder takes it."""

import shutil

import pytest
from PIL import Image

from gerund.collection import lists
from gerund.collection.project import Project
from gerund.model.actions import Action


def fill(folder, shade, count=20):
    folder.mkdir(exist_ok=True)
    for number in range(count):
        Image.new("RGB", (8, 8), (shade, number, 0)).save(folder / f"{number}.png")
    return folder


def strictness(*folders):
    return Project.of([str(folder) for folder in folders]).strictness


@pytest.fixture
def folders(tmp_path):
    """Two folders with the same file names, each with a project."""
    made = [fill(tmp_path / name, shade) for shade, name in enumerate("ab")]
    for folder, value in zip(made, (0.11, 0.22), strict=True):
        project = Project.of([str(folder)])
        added = lists.add(project, [Action(folder.name, group="g")]).things
        project.having({"strictness": value, **added}).save()
        (project.folder / "tree.json").write_text(folder.name)
    return made


def test_it_follows_a_move_even_after_edits_and_additions(folders, tmp_path):
    moved = shutil.copytree(folders[0], tmp_path / "elsewhere" / "c")
    shutil.rmtree(folders[0])
    for photo in moved.iterdir():
        photo.write_bytes(photo.read_bytes() + b"rated")
    fill(moved / "new", 9)
    project = Project.of([str(moved)])
    assert (project.actions, project.strictness) == ((Action("a", group="g"),), 0.11)
    assert (project.folder / "tree.json").read_text() == "a"
    assert strictness(moved.rename(folders[0])) == 0.11


def test_two_folders_may_swap_names(folders, tmp_path):
    a, b = folders
    a.rename(tmp_path / "c"), b.rename(a), (tmp_path / "c").rename(b)
    assert (strictness(a), strictness(b), strictness(a)) == (0.22, 0.11, 0.22)


def test_a_new_folder_under_the_old_name_leaves_it_for_the_moved_one(folders, tmp_path):
    moved = folders[0].rename(tmp_path / "c")
    assert strictness(fill(folders[0], 9)) not in (0.11, 0.22)
    assert strictness(moved) == 0.11


def test_neither_a_copy_nor_a_few_shared_photos_take_it(folders, tmp_path):
    assert strictness(shutil.copytree(folders[0], tmp_path / "copy")) != 0.11
    unplugged = folders[0].rename(tmp_path / "unplugged")
    assert strictness(fill(fill(tmp_path / "other", 9), 0, count=3)) != 0.11
    assert strictness(unplugged.rename(folders[0])) == 0.11


def test_a_folder_that_is_emptied_and_filled_again_keeps_it(folders):
    for photo in list(folders[0].iterdir()):
        photo.unlink()
    assert strictness(folders[0]) == 0.11
    assert strictness(fill(folders[0], 9)) == 0.11


@pytest.mark.parametrize("text", ["", "[]", '{"version": 1, "paths": 1, "marks": []}'])
def test_a_damaged_note_of_its_place_is_written_again(folders, tmp_path, text):
    (Project.of([str(folders[0])]).folder / "whereabouts.json").write_text(text)
    assert strictness(folders[0]) == strictness(folders[0].rename(tmp_path / "c")) == 0.11


def test_several_paths_may_move_together(folders, tmp_path):
    Project.of(list(map(str, folders))).having({"strictness": 0.33}).save()
    (tmp_path / "drive").mkdir()
    moved = [folder.rename(tmp_path / "drive" / folder.name) for folder in folders]
    assert (strictness(moved[0]), strictness(*moved), strictness(moved[1])) == (0.11, 0.33, 0.22)
