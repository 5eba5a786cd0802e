"""The command, the API, the app and the exports give the same answers."""

import csv
import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pympi
import pytest
from people.figures import BlockDetector
from PIL import Image
from typer.testing import CliRunner
from web.serving import by_name, correct, in_process, settled, write_crowd, write_video

import gerund
from gerund.cli.main import build_app
from gerund.library import workspace

NAMES = ["red", "green", "blue"]
TREE = {
    "name": "colours",
    "children": [
        {"name": "cool", "children": [{"name": "green"}, {"name": "blue"}]},
        {"name": "red"},
    ],
}


class Study:
    """Random photos and a video, a list, some corrections and perhaps what they taught."""

    def __init__(self, folder, seed, tree, learned):
        random = np.random.default_rng(seed)
        self.media, self.list = folder / "media", folder / ("a.json" if tree else "a.txt")
        self.media.mkdir()
        self.list.write_text(json.dumps(TREE) if tree else "\n".join(NAMES))
        colours = [(0, 230, 230), (250, 250, 250), *map(tuple, random.integers(0, 256, (10, 3)))]
        pictures = [Image.new("RGB", (32, 32), colour) for colour in colours]
        for number, picture in enumerate(pictures[:8]):
            picture.save(self.media / f"{number}.png")
        write_video(self.media / "clip.mp4", [pictures[0], *pictures[8:]], seconds=2)
        start = round(random.uniform(2, 6), 2)
        rows = [(f"{n}.png", random.choice([*NAMES, "none"]), "", "") for n in (2, 3, 4)]
        rows.append(("clip.mp4", random.choice(NAMES), start, start + 2.5))
        with (self.media / "labels.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("path", "action", "start", "end"), *rows])
        gerund.index(self.media)  # Batches of one size round alike.
        gerund.correct(self.media / "labels.csv", self.list)
        self.recognizer = folder / "learned.gerund" if learned else None
        if learned:
            gerund.learn(self.media / "labels.csv", self.recognizer, actions=self.list)

    def export(self, kind, name):
        out = self.media.parent / name
        gerund.export(self.media, kind, out, self.list, recognizer=self.recognizer)
        return out


@pytest.fixture(params=[(0, False, False), (1, True, False), (2, False, True), (3, True, True)])
def study(request, tmp_path, fake_encoder, monkeypatch):
    monkeypatch.setattr(workspace, "load_encoder", lambda *_: fake_encoder)
    return Study(tmp_path, *request.param)


@pytest.fixture
def results(study):
    return gerund.tag(study.media, study.list, recognizer=study.recognizer)


def outline(rows):
    def time(cell):
        return None if cell in ("", None) else round(float(cell), 3)

    return [
        (Path(x["path"]).name, x["action"] or None, time(x["start"]), time(x["end"])) for x in rows
    ]


def test_the_command_and_the_app_agree_with_the_api(study, results, fake_encoder, tmp_path):
    options = ["--actions-file", study.list] + ["--recognizer", study.recognizer] * bool(
        study.recognizer
    )
    done = CliRunner().invoke(
        build_app(), map(str, ["tag", study.media, "--format=jsonl", *options])
    )
    assert [json.loads(x) for x in done.stdout.splitlines()] == [x.to_dict() for x in results]
    assert sum(bool(x.corrected) for x in results) >= 3

    exports = tmp_path / "exports"
    with in_process(
        study.media, fake_encoder, exports, study.list, recognizer=study.recognizer
    ) as app:
        shown = {name: (x["action"], x["corrected"]) for name, x in by_name(app).items()}
        address = app.post("/api/exports", json={"kind": "csv"}).json()["download"]
        table = list(csv.DictReader(app.get(address).content.decode("utf-8-sig").splitlines()))
    assert shown == {Path(x.path).name: (x.action, bool(x.corrected)) for x in results}
    assert outline(table) == outline(row for result in results for row in result.rows())


def test_explain_agrees_with_tag(study, results):
    for result in results[:5]:
        explained = gerund.explain(result.path, study.list, recognizer=study.recognizer, grid=0)
        assert (explained.action, explained.corrected) == (result.action, result.corrected)


def test_the_tables_agree_with_the_api(study, results):
    expected = outline(row for result in results for row in result.rows())
    with study.export("csv", "a.csv").open(encoding="utf-8-sig") as file:
        assert outline(csv.DictReader(file)) == expected
    parquet = pyarrow.parquet.read_table(study.export("parquet", "a.parquet"))
    assert outline(parquet.to_pylist()) == expected


def test_the_timeline_exports_agree_with_the_api(study, results):
    parts = [x for x in results[-1].segments if x.action]
    elan = pympi.Eaf(str(study.export("elan", "a.eaf")))
    tiers = [elan.get_annotation_data_for_tier(name) for name in elan.get_tier_names()]
    assert [(round(1000 * x.start), round(1000 * x.end), x.action) for x in parts] in tiers
    cues = re.findall(r"--> .*\n(.*)", study.export("vtt", "a.vtt").read_text())
    assert cues == [x.action for x in parts]
    seconds = Counter()
    for part in parts:
        seconds[part.action] += part.end - part.start
    with study.export("budget", "budget.csv").open(encoding="utf-8-sig") as file:
        rows = [x for x in csv.DictReader(file) if x["path"].endswith("clip.mp4")]
    budget = {x["action"]: float(x["seconds"]) for x in rows if x["action"] in seconds}
    assert budget == pytest.approx(seconds, abs=0.01)


def test_folders_keywords_and_datasets_agree_with_the_api(study, results):
    folders, sidecars = study.export("folders", "sorted"), study.export("xmp", "keywords")
    samples = json.loads((study.export("fiftyone", "set") / "photos/samples.json").read_text())[
        "samples"
    ]
    labels = {Path(x["filepath"]).name: (x.get("action") or {}).get("label") for x in samples}
    for result in results[:-1]:
        name, sure = Path(result.path).name, result.action and result.answer_score >= 0.5
        assert labels[name] == result.action
        places = [x.parent.name for x in folders.rglob(name)]
        assert [x for x in places if x in [*NAMES, "cool"]] == [result.action] * bool(sure)
        written = "".join(x.read_text() for x in sidecars.rglob(f"{name}.xmp"))
        keywords = {x for x in NAMES if f">{x}<" in written}
        assert keywords == ({result.action} & set(NAMES) if sure else set())


def test_groups_people_and_their_repairs_agree_everywhere(fake_encoder, tmp_path):
    media, listed = write_crowd(tmp_path / "crowd"), "colour: red, green, blue; mood: calm, tense"
    looking = {"people": True, "detector": BlockDetector()}
    with in_process(media, fake_encoder, tmp_path / "exports", listed, **looking) as app:
        ids = {name: item["id"] for name, item in by_name(app).items()}

        def fix(name, kind, /, **fields):
            app.post(f"/api/items/{ids[name]}/people/{kind}", json=fields).raise_for_status()

        correct(app, "pair.png", "tense", person=1)
        correct(app, "pair.png", None, group="mood")
        correct(app, "two.mp4", "green", person=1, start=1, end=7)
        fix("pair.png", "name", person=1, name="Ann")
        fix("pair.png", "drop", person=2)
        fix("two.mp4", "split", person=1, time=5)
        fix("two.mp4", "join", person=2, other=3)
        fix("two.mp4", "name", person=4, name="Bo")
        app.post("/api/recognizer").raise_for_status()
        settled(app)
        (saved := tmp_path / "saved").write_bytes(app.get("/api/recognizer").content)
        tiers = {name: app.get(f"/api/items/{id}").json()["tiers"] for name, id in ids.items()}
        address = app.post("/api/exports", json={"kind": "csv"}).json()["download"]
        table = app.get(address).content

    options = {"recognizer": saved, "encoder": fake_encoder, **looking}
    assert gerund.export(media, "csv", tmp_path / "a.csv", **options).path.read_bytes() == table
    results = {Path(x.path).name: x for x in gerund.tag(media, **options)}
    for name, result in results.items():
        each = [(x, *group) for x in (result, *result.people) for group in x.groups.items()]
        for tier, (subject, group, own) in zip(tiers[name], each, strict=True):
            assert (tier["person"], tier["group"]) == (subject.person, group)
            assert (tier["action"], tier["corrected"]) == (own.action, bool(own.corrected))
            for part in (x for x in tier["stretches"] if not x["away"]):
                middle = (part["start"] + part["end"]) / 2
                assert [x.action for x in own.segments if x.start <= middle < x.end] == [
                    part["action"]
                ]
    [ann] = results["pair.png"].people
    assert (ann.person, ann.groups["mood"].action) == ("Ann", "tense")
    people = {x.person: x for x in results["two.mp4"].people}
    assert people.keys() == {1, 2, "Bo"}
    assert (people[1].segments[-1].action, people[1].segments[-1].end) == ("green", 5)
    assert (people["Bo"].segments[0].action, people["Bo"].segments[0].start) == ("green", 5)
    assert people[2].track[0].time < 1 and people[2].track[-1].time > 8
