"""Every `$ gerund …` line and Python block in the docs runs, in order, a page at a time."""

import csv
import re
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, need

import gerund
from gerund.cli.main import build_app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.M | re.S)
BLOCK_OF_CSV = re.compile(r"^```csv\n(.*?)^```", re.M | re.S)
ACTIONS = ["reading", "cooking", "riding_a_bike"]
CLIPS = ["s1-adl-10.mp4", "s4-fall-01.mp4", "s4-fall-02.mp4"]


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture(scope="module")
def samples(shared_data, tmp_path_factory):
    """The files that the docs name, and a library that already holds their vectors."""
    need(find_spec("spacy") and find_spec("torch"), "needs the captions and torch extras")
    folder, home = tmp_path_factory.mktemp("samples"), tmp_path_factory.mktemp("library")
    reference = {}
    for name in ("stanford40-train", "flickr8k-train"):
        with np.load(shared_data / "embeddings" / f"{name}.npz") as arrays:
            reference |= zip(arrays["paths"].tolist(), arrays["vectors"], strict=True)
    vectors = {}

    def place(source, name):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shared_data / source, folder / name)
        if source in reference:
            vectors[name] = reference[source]
        return name

    labels = [("path", "action")]
    for action in ACTIONS:
        sources = [source for source in reference if f"/{action}/" in source]
        labels += [(place(x, f"labelled/{action}/{Path(x).name}"), action) for x in sources[:4]]
        place(sources[4], f"photos/{action}.jpg")
        place(sources[5], f"Pictures/{action}.jpg")
    place(sources[6], "photo.jpg")
    write_table(folder / "labels.csv", labels)
    (folder / "actions.txt").write_text("\n".join(ACTIONS))
    write_table(
        folder / "actions.csv", [("action", "description"), ("reading", "a book"), ("cooking", "")]
    )

    lines = (shared_data / "captions/flickr8k/train.token.txt").read_text().splitlines()[:1000]
    captions = [re.split(r"#\d\t", line) for line in lines]
    write_table(folder / "captions.csv", [("path", "caption"), *captions])
    for name in dict(captions):
        place(f"captions/flickr8k/images/{name}", f"captioned/{name}")

    for name in CLIPS:
        place(f"video/gmdcsa24/{name}", f"videos/{name}")
    place(f"video/gmdcsa24/{CLIPS[1]}", "clip.mp4")
    header, *rows = csv.reader(
        (shared_data / "video/gmdcsa24/segments.csv").read_text().splitlines()
    )
    write_table(
        folder / "segments.csv",
        [header, *([f"videos/{x[0]}", *x[1:]] for x in rows if x[0] in CLIPS)],
    )

    study = BLOCK_OF_CSV.search((ROOT / "docs/video.md").read_text("utf-8"))
    (folder / "ethogram.csv").write_text(study[1])

    np.savez(folder / "photos.npz", paths=list(vectors), vectors=list(vectors.values()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GERUND_HOME", str(home))
        patch.chdir(folder)
        gerund.index(folder, vectors=folder / "photos.npz")
        run_command("gerund discover captions.csv --images captioned --out tree.json")
    return folder, home


def run_command(line):
    program, *arguments = shlex.split(line.partition(" > ")[0], comments=True)
    assert program == "gerund", line
    assert not {"reproduce", "serve", "--cluster"} & set(arguments), (
        f"belongs in an sh block: {line}"
    )
    assert not build_app()(arguments, standalone_mode=False), line


@pytest.mark.parametrize(
    "page", [x for x in PAGES if BLOCK.search(x.read_text("utf-8"))], ids=lambda page: page.stem
)
def test_the_examples_run(page, samples, tmp_path, monkeypatch):
    folder, home = samples
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "work"))
    monkeypatch.setenv("GERUND_HOME", str(shutil.copytree(home, tmp_path / "library")))
    names = {}
    for language, text in BLOCK.findall(page.read_text("utf-8").replace("~/Pictures", "Pictures")):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
            continue
        commands = re.findall(r"^\$ (.*)", text.replace("\\\n", " "), re.M)
        assert commands, f"a console block with no command in {page.name}"
        for command in commands:
            run_command(command)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
