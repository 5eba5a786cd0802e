"""`gerund tag`, through the real command and model."""

import csv
import io
import os
import shutil
import subprocess
import sys

import pytest
from conftest import EXAMPLES

import gerund

LIST = "AimingACameraOnATripod, swimming, =playing_chess"


@pytest.fixture(scope="module")
def run(gerund_cli, tmp_path_factory):
    """The command on a folder of three photos and a broken one, with one library throughout."""
    folder, home = tmp_path_factory.mktemp("photos"), tmp_path_factory.mktemp("library")
    shutil.copy(EXAMPLES / "photographer.jpg", folder / "a.jpg")
    shutil.copy(EXAMPLES / "coffee.jpg", folder / "b.jpg")
    shutil.copy(EXAMPLES / "coffee.jpg", folder / "=c.jpg")
    (folder / "z.jpg").write_text("not a photo")
    (folder / "notes.md").write_text("notes")
    settings = {"env": {"GERUND_HOME": str(home)}, "cwd": folder}
    return lambda *arguments, status=1: gerund_cli("tag", *arguments, status=status, **settings)


def test_json_lines_follow_the_contract(run):
    done = run(".", "--actions", LIST, "--top", 2, "--format", "jsonl")
    _, photographer, coffee, broken = done.records
    assert photographer["action"] == photographer["actions"][0]["name"] == "AimingACameraOnATripod"
    assert 1 >= photographer["actions"][0]["score"] > photographer["actions"][1]["score"] >= 0
    assert coffee["action"] is None
    assert len(coffee["actions"]) == 2
    assert set(broken) == {"path", "error"}
    assert "3 photos, 1 unreadable file, 1 file of other types skipped" in done.stderr


def test_csv_keeps_full_scores_and_no_formulas(run):
    rows = list(
        csv.DictReader(
            io.StringIO(
                run("a.jpg", "=c.jpg", "--actions", LIST, "--format", "csv", status=0).stdout
            )
        )
    )
    assert [(x["path"], x["action"]) for x in rows] == [
        ("a.jpg", "AimingACameraOnATripod"),
        ("'=c.jpg", ""),
    ]
    assert "'=playing_chess" in rows[0].values()
    assert len(rows[0]["score"]) > 8


def test_the_table_uses_the_built_in_actions_by_default(run):
    done = run(".")
    (line,) = (line for line in done.stdout.splitlines() if "a.jpg" in line)
    assert any(word in line.partition("a.jpg")[0] for word in ("photo", "telescope", "binoculars"))
    assert "z.jpg: not a photo" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "nowhere does not exist"),
        ([".", "--actions", "Run, run"], '"run" is listed twice'),
        ([".", "--actions", "Run, walk", "--actions", "run"], '"run" is listed twice'),
        ([".", "--actions", " "], "no actions"),
        ([".", "--actions", "a", "--actions-file", "b"], "not both"),
        ([".", "--recognizer", "notes.md"], "not a Gerund recognizer"),
        ([".", "--encoder", "./nowhere"], "does not exist"),
    ],
)
def test_a_wrong_call_exits_with_2_and_its_cause(run, arguments, cause):
    done = run(*arguments, status=2)
    assert cause in done.stderr
    assert not done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("form", ["table", "jsonl", "csv"])
def test_a_name_that_is_not_text_survives(run, tmp_path, form):
    shutil.copy(EXAMPLES / "coffee.jpg", tmp_path / os.fsdecode(b"caf\xe9\n\x1b[2J.jpg"))
    done = run(tmp_path, "--actions", LIST, "--format", form, status=0)
    assert "caf" in done.stdout
    assert "\x1b" not in done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no /dev/full")
def test_a_full_disk_gets_an_error_that_says_so():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "gerund", "verb", "running"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "No space left" in done.stderr


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "gerund", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "PIL", "rich", "openvino", "huggingface_hub"}


def test_results_become_a_frame_and_pictures(fake_encoder):
    results = gerund.tag(EXAMPLES, ["<b>red"], encoder=fake_encoder, strictness=0)
    frame = results.to_pandas()
    assert list(frame["action"]) == ["<b>red"] * len(results)
    assert frame["score"].between(0, 1).all()
    page = results._repr_html_()
    assert page.count("data:image/jpeg") == len(results)
    assert "<b>" not in page
