"""Folders of links and copies, which never cost the user a file."""

import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from exports.samples import AWKWARD, photo, picture, said, shot, two_people
from hypothesis import given, settings
from hypothesis import strategies as st

from gerund.api.exporting import export_results
from gerund.errors import GerundError
from gerund.exports.names import folder_name


@pytest.mark.parametrize("kind", ["folders", "copies"])
def test_each_action_gets_its_own_folder_inside_the_destination(kind, tmp_path):
    names = [*AWKWARD, "a/b", "a:b", "A_B", "..", None]
    results = [photo(tmp_path / "in" / f"{n}" / "x.jpg", name) for n, name in enumerate(names)]
    results.append(photo(tmp_path / "in" / "X.JPG", "a/b"))
    export_results(results, kind, tmp_path / "deep" / "out")
    made = list((tmp_path / "deep" / "out").glob("*/*"))
    assert {path.read_text() for path in made} == {result.path for result in results}
    assert len({path.parent.name.casefold() for path in made}) == len(names)
    assert len({str(path).casefold() for path in made}) == len(results)
    assert all(path.is_symlink() == (kind == "folders") for path in made)
    assert sorted(path.name for path in tmp_path.iterdir() if path.name in ("up", "deep")) == [
        "deep"
    ]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(max_size=300))
def test_any_name_makes_one_visible_path_component(action):
    name = folder_name(action)
    assert Path(name).parts == (name,) and "\\" not in name and "\0" not in name
    assert not name.startswith(".") and len(name.encode()) <= 255


def test_overwriting_never_costs_a_photo(tmp_path):
    sorted_already = photo(tmp_path / "out" / "run" / "a.jpg", "run")
    namesake = photo(tmp_path / "in" / "a.jpg", "run")
    for results in ([sorted_already], [namesake]):
        with pytest.raises(GerundError, match="never replaces"):
            export_results(results, "folders", tmp_path / "out", overwrite=True)
    with pytest.raises(GerundError, match="photo or video"):
        export_results([namesake], "csv", namesake.path, overwrite=True)
    assert [Path(each.path).read_text() for each in (sorted_already, namesake)] == [
        sorted_already.path,
        namesake.path,
    ]


def sorted_into(folder: Path) -> dict[str, str]:
    return {x.relative_to(folder).as_posix(): x.read_text() for x in folder.glob("*/*")}


@pytest.mark.parametrize("kind", ["folders", "copies"])
def test_a_rerun_inside_the_exported_folder_sorts_afresh(kind, tmp_path):
    moving, staying = photo(tmp_path / "a.jpg", "sit"), photo(tmp_path / "c" / "b.jpg", "run")
    first = export_results([moving, staying], kind, out := tmp_path / "sorted").files
    (out / "mine").mkdir()
    shutil.copy2(moving.path, out / "mine")
    namesake = photo(tmp_path / "b.jpg", "run")  # it takes the name that `staying` had
    found_again = [replace(staying, path=str(path)) for path in first]
    again = [replace(moving, action="run"), staying, namesake, *found_again]
    export_results(again, kind, out, overwrite=True)
    assert sorted_into(out) == {
        "mine/a.jpg": moving.path,
        "run/a.jpg": moving.path,
        "run/b.jpg": namesake.path,
        "run/b (2).jpg": staying.path,
    }
    assert not (out / "sit").exists()


def test_a_copy_that_was_edited_or_is_the_last_one_stays(tmp_path):
    edited, deleted = photo(tmp_path / "a.jpg", "sit"), photo(tmp_path / "b.jpg", "sit")
    export_results([edited, deleted], "copies", out := tmp_path / "sorted")
    (out / "sit" / "a.jpg").write_text("retouched")
    os.remove(deleted.path)
    export_results([replace(edited, action="run")], "copies", out, overwrite=True)
    assert sorted_into(out) == {
        "sit/a.jpg": "retouched",
        "sit/b.jpg": deleted.path,
        "run/a.jpg": edited.path,
    }


both = pytest.mark.parametrize("kind", ["folders", "copies"])


@both
def test_the_users_own_links_and_folders_stay(kind, tmp_path):
    result, out = photo(tmp_path / "a.jpg", "sit"), tmp_path / "albums"
    for folder in ("favourites", "sit", "empty"):
        (out / folder).mkdir(parents=True)
    (out / "favourites" / "a.jpg").symlink_to(result.path)
    export_results([result], kind, out, overwrite=True)
    export_results([replace(result, action="run")], kind, out, overwrite=True)
    assert sorted_into(out) == {"favourites/a.jpg": result.path, "run/a.jpg": result.path}
    assert (out / "sit").is_dir() and (out / "empty").is_dir()


@both
def test_what_the_user_put_in_the_place_of_an_exported_file_stays(kind, tmp_path):
    result, other = photo(tmp_path / "a.jpg", "sit"), photo(tmp_path / "b.jpg", "sit")
    (made,) = export_results([result], kind, out := tmp_path / "sorted").files
    made.unlink()
    made.symlink_to(other.path)
    with pytest.raises(GerundError, match="never replaces"):
        export_results([result], kind, out, overwrite=True)
    export_results([replace(x, action="run") for x in (result, other)], kind, out, overwrite=True)
    assert made.readlink() == Path(other.path)


def test_links_from_before_there_was_a_record_stay_and_are_named(tmp_path, caplog):
    results = [photo(tmp_path / name, "sit") for name in ("a.jpg", "b.jpg")]
    (folder := tmp_path / "sorted" / "sit").mkdir(parents=True)
    for result in results:
        (folder / Path(result.path).name).symlink_to(result.path)
    for actions in (["sit", "run"], ["run", "run"]):
        changed = [replace(x, action=action) for x, action in zip(results, actions, strict=True)]
        export_results(changed, "folders", folder.parent, overwrite=True)
    assert sorted(sorted_into(folder.parent)) == [
        "run/a.jpg",
        "run/b.jpg",
        "sit/a.jpg",
        "sit/b.jpg",
    ]
    assert str(folder / "b.jpg") in caplog.text


def test_the_first_versions_copies_move_and_its_cut_off_files_go(tmp_path):
    result, out = photo(tmp_path / "a.jpg", "run"), tmp_path / "sorted"
    (out / "sit").mkdir(parents=True)
    shutil.copy(result.path, out / "sit")
    (out / "sit" / ".gerund-0123456789ab.jpg").write_text("cut off")
    (out / ".gerund-copies.json").write_text('["sit/a.jpg", "../a.jpg"]')
    export_results([result], "copies", out, overwrite=True)
    assert sorted(os.listdir(out)) == [".gerund-made.json", "run"]
    assert sorted_into(out) == {"run/a.jpg": result.path}


def test_a_link_whose_photo_was_deleted_goes(tmp_path):
    results = [photo(tmp_path / name, "sit") for name in ("a.jpg", "b.jpg")]
    export_results(results, "folders", out := tmp_path / "sorted")
    os.remove(results[0].path)
    export_results(results[1:], "folders", out, overwrite=True)
    assert os.listdir(out / "sit") == ["b.jpg"]


@both
def test_a_raw_file_moves_with_its_jpeg_and_under_its_name(kind, tmp_path):
    results = [picture(tmp_path / "1" / "a.jpg"), shot(tmp_path / "2" / "a.jpg")]
    export_results(results, kind, out := tmp_path / "sorted")
    assert sorted(os.listdir(out / "cooking")) == ["a (2).jpg", "a (2).nef", "a.jpg"]
    export_results([replace(x, action="sit") for x in results], kind, out, overwrite=True)
    assert [path.parent.name for path in out.glob("*/*")] == ["sit"] * 3


KILLED = """
import os, resource, signal, sys
from gerund.api.exporting import export_results
from gerund.model.result import Result, Scored
if sys.argv[3] == "named":
    vars(os).pop("O_TMPFILE", None)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
export_results([Result(sys.argv[1], None, "sit", (Scored("sit", 1),))], "copies", sys.argv[2])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
@pytest.mark.parametrize("scratch", ["nameless", "named"])
def test_a_kill_in_the_middle_of_a_copy_leaves_no_photo_behind(scratch, tmp_path):
    result, out = photo(tmp_path / "a.jpg", "sit"), tmp_path / "sorted"
    Path(result.path).write_bytes(bytes(50_000))
    killed = subprocess.run([sys.executable, "-B", "-c", KILLED, result.path, out, scratch])
    assert killed.returncode == -signal.SIGXFSZ
    assert [x.suffix for x in (out / "sit").iterdir()] == [".part"] * (scratch == "named")
    export_results([result], "copies", out)
    assert os.listdir(out / "sit") == ["a.jpg"]


def test_only_answers_that_are_probably_true_get_a_folder(tmp_path):
    results = [
        picture(tmp_path / "doubtful.jpg", said("beg", 0.18)),
        picture(tmp_path / "corrected.jpg", said("sit", 0.18, corrected=True)),
        two_people(tmp_path / "people.jpg"),
    ]
    made = export_results(results, "folders", tmp_path / "usual").files
    assert {(x.parent.name, x.stem) for x in made} == {
        ("none of these", "doubtful"),
        ("sit", "corrected"),
        *((name, "people") for name in ("standing", "sitting", "reading")),
    }
    export_results(results, "folders", tmp_path / "lax", strictness=0.1)
    assert (tmp_path / "lax" / "beg" / "doubtful.jpg").exists()
