"""The action list, corrections and retraining, through the JSON API."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from importlib.util import find_spec

import numpy as np
import pytest
from conftest import FakeEncoder, need
from people.figures import BlockDetector
from PIL import Image
from web.serving import by_name, correct, in_process, node, set_list, settled, told, undo

import gerund
from gerund.api import upkeep
from gerund.collection.project import Project
from gerund.readers.actions import to_actions
from gerund.readers.trees import read_tree
from gerund.upkeep.work import work_faults


def names(client):
    return [pile["name"] for pile in client.get("/api/actions").json()["actions"]]


def test_a_correction_wins_in_the_app_in_tag_and_in_exports(client, folder, fake_encoder):
    correct(client, "red0.png", "green")
    correct(client, "clip.mp4", "green", start=1, end=2)
    assert by_name(client, action="green").keys() >= {"red0.png", "clip.mp4"}
    assert client.get("/api/search", params={"q": "red", "folder": folder / "day"}).json()[0][
        "corrected"
    ]
    paths = [folder / "day" / "red0.png", folder / "clip.mp4"]
    photo, video = gerund.tag(paths, "red, green, blue", encoder=fake_encoder)
    assert (photo.action, photo.corrected) == ("green", True)
    assert [part.action for part in video.segments] == ["red", "green", "red", "blue"]
    address = client.post("/api/exports", json={"kind": "csv"}).json()["download"]
    rows = csv.DictReader(client.get(address).content.decode("utf-8-sig").splitlines())
    assert {row["path"]: row["action"] for row in rows}[photo.path] == "green"


def test_corrections_and_the_list_survive_a_move_a_new_index_and_a_new_encoder(
    start, folder, home, tmp_path
):
    with start(folder, "red, green, blue") as client:
        correct(client, "red0.png", "blue")
        client.post("/api/recognizer").raise_for_status()
    shutil.move(folder / "day" / "red0.png", folder / "renamed.png")
    with start(folder, encoder=FakeEncoder("other")) as client:
        assert by_name(client)["renamed.png"]["action"] == "blue"
        assert settled(client)["learned"] is None
    moved = shutil.move(folder, tmp_path / "elsewhere")
    for file in home.glob("library.sqlite*"):
        file.unlink()
    with start(moved) as client:
        assert names(client) == ["red", "green", "blue"]
        assert by_name(client, corrected=True)["renamed.png"]["action"] == "blue"


def test_review_starts_with_the_least_certain_and_undo_puts_it_back(client, folder):
    Image.new("RGB", (9, 9), (220, 220, 0)).save(folder / "doubtful.png")
    client.post("/api/scan")
    settled(client)
    before = client.get("/api/review").json()
    assert (before["total"], before["items"][0]["name"]) == (9, "doubtful.png")
    stored = correct(client, "doubtful.png", None)
    assert client.get("/api/review").json() == {"total": 8, "items": before["items"][1:]}
    client.delete(f"/api/corrections/{stored}")
    assert client.get("/api/review").json() == before


def test_removing_an_answer_keeps_those_given_to_another_list(client):
    correct(client, "red0.png", "green")
    set_list(client, "indoors", "outdoors")
    for action in ("indoors", "outdoors"):
        correct(client, "red0.png", action)
    client.delete(f"/api/items/{by_name(client)['red0.png']['id']}/corrections")
    assert not by_name(client, corrected=True)
    set_list(client, "red", "green")
    assert by_name(client)["red0.png"]["action"] == "green"


def test_renaming_an_action_carries_its_corrections(client):
    correct(client, "red0.png", "green")
    correct(client, "green0.png", None)
    set_list(client, "red", "very green", "blue", renamed={"green": "very green"})
    shown = {name: x["action"] for name, x in by_name(client, corrected=True).items()}
    assert shown == {"red0.png": "very green", "green0.png": None}


def test_retraining_teaches_the_files_that_were_not_corrected(start, folder, fake_encoder):
    taught = {"red": "first", "green": "second", "blue": "third"}
    for colour, rgb in FakeEncoder.COLOURS:
        for shade in range(2, 6):
            shaded = tuple(abs(value - 4 * shade) for value in rgb)
            Image.new("RGB", (9, 9), shaded).save(folder / f"{colour}{shade}.png")
    with start(folder, "first, second, third") as client:
        assert "Review" in client.post("/api/recognizer").json()["detail"]
        before = by_name(client)
        for colour, action in taught.items():
            for shade in range(1, 6):
                correct(client, f"{colour}{shade}.png", action)
        client.post("/api/recognizer").raise_for_status()
    with start(folder) as client:
        assert settled(client)["learned"]["examples"] == 15
        assert {x: by_name(client)[f"{x}0.png"]["action"] for x in taught} == taught
        (saved := folder.parent / "saved").write_bytes(client.get("/api/recognizer").content)
        [result] = gerund.tag(folder / "day" / "red0.png", recognizer=saved, encoder=fake_encoder)
        assert result.action == "first"
        client.delete("/api/recognizer")
        settled(client)
        assert by_name(client)["red0.png"] == before["red0.png"]


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        ("red0.png", {"action": "unlisted"}, "not in the action list"),
        ("red0.png", {"action": "red", "start": 1}, "takes no times"),
        ("clip.mp4", {"action": "red", "start": 50, "end": 60}, "between 0 and 6.0"),
        ("clip.mp4", {"action": "red", "start": "nan"}, "finite"),
        ("red0.png", {}, "action: Field required"),
    ],
)
def test_a_wrong_correction_is_refused_with_its_cause(viewer, name, fields, cause):
    reply = viewer.post("/api/corrections", json={"item": by_name(viewer)[name]["id"], **fields})
    assert reply.is_client_error and cause in reply.json()["detail"]
    assert settled(viewer)["corrections"] == 0


def test_a_wrong_list_is_refused_and_changes_nothing(viewer):
    twice = viewer.put("/api/actions", json={"actions": [{"name": "a b"}, {"name": "a_b"}]})
    assert "listed twice" in twice.json()["detail"]
    sent = viewer.post("/api/actions/file", params={"name": "../my.txt"}, content=b"run\nrun\n")
    assert sent.json()["detail"].startswith("../my.txt, line 2")
    assert names(viewer) == ["red", "green", "blue"]


def test_a_saved_list_opens_as_it_was(client):
    listed = ["=1+1", 'say "hi", <b>', "../up"]
    set_list(client, *listed)
    saved = client.get("/api/actions/file").content
    assert b"\n=" not in saved
    set_list(client, "red")
    client.post("/api/actions/file", params={"name": "a.csv"}, content=saved).raise_for_status()
    assert names(client) == listed


def test_repeating_the_command_keeps_edits_and_a_new_list_replaces_them(start, folder):
    with start(folder, "red, green") as client:
        set_list(client, "red", "green", "blue")
    with start(folder, "red, green") as client:
        assert names(client) == ["red", "green", "blue"]
    with start(folder, "blue") as client:
        assert names(client) == ["blue"]


@pytest.mark.parametrize(("text", "cause"), [("{", "damaged"), ('{"version": 99}', "newer")])
def test_an_unreadable_project_is_reported_and_left_alone(start, folder, home, text, cause):
    with start(folder / "day", "red"):
        [file] = home.glob("projects/*/project.json")
    file.write_text(text)
    with pytest.raises(gerund.GerundError, match=cause), start(folder / "day"):
        pass
    assert file.read_text() == text
    with start(folder / "day two", "red") as client:  # other paths have a project of their own
        assert names(client) == ["red"]


def test_what_version_1_noted_of_the_command_line_still_matches(tmp_path):
    """Else the next launch would put the given list and tree in place of the user's edits."""
    leaf = {"name": "run", "images": ["a.jpg"], "children": []}
    (file := tmp_path / "tree.json").write_text(json.dumps(node("all", leaf)))
    project = Project(tmp_path, given={"actions": "f8e281af21c0b3f3", "tree": "07bcb075a52e718d"})
    assert project.taking("actions", to_actions("run, sit")) is None
    assert project.taking("tree", read_tree(file)) is None


def test_a_tree_is_browsed_edited_kept_and_taken_as_the_list(start, folder, tmp_path):
    red, green, blue = (node(x, images=[f"{x}0.png"]) for x in ("red", "green", "blue"))
    text = json.dumps(node("all", node("warm", red), node("cold", green, blue)))
    (file := tmp_path / "tree.json").write_text(text)
    with start(folder, "red", tree=file) as client:
        photos = client.get("/api/tree/nodes/0.1/items").json()["items"]
        assert [item["name"] for item in photos] == ["green0.png", "blue0.png"]
        client.patch("/api/tree/nodes/0.1.0", json={"name": "lime"})
        pruned = client.delete("/api/tree/nodes/0.0.0").json()
        assert (pruned["photos"], [x["name"] for x in pruned["children"]]) == (2, ["cold"])
        assert client.delete("/api/tree/nodes/0.0").status_code == 400
        assert client.delete("/api/tree/nodes/0.7").status_code == 404
        assert client.post("/api/tree/undo").json()["photos"] == 3
    with start(folder, "red", tree=file) as client:
        client.post("/api/actions/concepts", json={"node": "0.1"})
        assert names(client) == ["lime", "blue"]
    assert file.read_text() == text


@pytest.mark.extra
def test_a_tree_is_built_from_captions(start, tmp_path):
    need(find_spec("en_core_web_sm"), "needs the captions extra and its parser")
    (folder := tmp_path / "captioned").mkdir()
    lines, sentences = ["image,caption"], ["rides a bike", "plays a guitar", "throws a ball"]
    for (colour, rgb), words in zip(FakeEncoder.COLOURS, sentences, strict=True):
        for shade in range(20):
            name = f"{colour}{shade}.png"
            Image.new("RGB", (9, 9), tuple(abs(x - shade) for x in rgb)).save(folder / name)
            (folder / name).with_suffix(".txt").write_text(f"A woman {words}.")
            lines.append(f"{name},A man {words}.")
    with start(folder, "red") as client:
        own = client.post("/api/tree/own-captions").raise_for_status().json()
        lines += [f"absent{number}.png,A man sits." for number in range(70)]
        sent = client.post("/api/tree/captions", params={"name": "c.csv"}, content="\n".join(lines))
        assert sent.json() == own
        few = client.post("/api/tree/captions?name=c.csv", content="\n".join(lines[:2]))
        assert "--" not in few.json()["detail"]
        client.post("/api/tree/built-in")
        sent = client.post("/api/tree/captions", params={"name": "c.csv"}, content="\n".join(lines))
        assert "leaves out 70 captions" in told(sent)["message"]
        assert client.get("/api/tree/nodes/0/items").json()["total"] == 60
        client.post("/api/actions/concepts", json={})
        assert sorted(names(client)) == ["play guitar", "ride bike", "throw ball"]


def action_id(client, name):
    return next(x["id"] for x in client.get("/api/actions").json()["actions"] if x["name"] == name)


def rename(client, old, new):
    reply = client.patch(f"/api/actions/{action_id(client, old)}", json={"name": new})
    settled(client)
    return reply.raise_for_status()


def test_an_answer_is_one_thing_under_every_name_of_its_action(client, folder, fake_encoder):
    answered = client.post(
        "/api/corrections", json={"item": by_name(client)["red0.png"]["id"], "action": "green"}
    )
    removed = correct(client, "blue0.png", "green")
    removal = client.delete(f"/api/corrections/{removed}")
    rename(client, "green", "lime")
    [old] = gerund.tag(folder / "day" / "red0.png", "red, green", encoder=fake_encoder)
    assert (old.action, by_name(client)["red0.png"]["action"]) == ("green", "lime")
    undo(client, answered).raise_for_status()
    rename(client, "lime", "green")
    assert not by_name(client, corrected=True)
    rename(client, "green", "olive")
    undo(client, removal).raise_for_status()
    assert by_name(client, corrected=True)["blue0.png"]["action"] == "olive"


def test_the_saved_recognizer_gives_the_apps_answers(start, tmp_path, fake_encoder):
    (folder := tmp_path / "mixed").mkdir()
    colours = np.random.default_rng(0).integers(0, 256, (40, 3))
    for number, colour in enumerate(colours.tolist()):
        Image.new("RGB", (9, 9), tuple(colour)).save(folder / f"{number}.png")

    def answers():
        settled(client)
        return {x["path"]: x["action"] for x in by_name(client).values()}

    with start(folder, "first, second, third") as client:
        for number in range(15):
            correct(client, f"{number}.png", ["first", "second", "third"][colours[number].argmax()])
        client.post("/api/recognizer").raise_for_status()
        learned, swap = answers(), {"first": "second", "second": "first"}
        for old, new in [("first", "spare"), ("second", "first"), ("spare", "second")]:
            rename(client, old, new)
        assert answers() == {path: swap.get(action, action) for path, action in learned.items()}
        rename(client, "third", "last")
        client.post("/api/actions", json={"text": "third, red"})
        lenient = answers()
        client.put("/api/actions/strictness", json={"strictness": 0.95})
        assert (shown := answers()) != lenient
        (saved := tmp_path / "saved").write_bytes(client.get("/api/recognizer").content)
    options = {"recognizer": saved, "encoder": fake_encoder}
    assert {x.path: x.action for x in gerund.tag(folder, **options)} == shown
    assert {x.path: x.action for x in gerund.tag(folder, strictness=0.5, **options)} == lenient
    with start(folder, recognizer=saved) as client:
        assert answers() == shown


def test_messages_say_what_else_an_edit_did(client):
    correct(client, "red0.png", "green")
    removed = client.delete(f"/api/actions/{action_id(client, 'green')}")
    assert "takes 1 answer of yours out of use" in told(removed)["message"]
    grouped = client.post("/api/actions", json={"text": "calm", "group": "mood"})
    assert "now in the group “action”" in told(grouped)["message"]
    assert client.get("/api/actions/file").text.splitlines()[-1] == "calm,,mood"

    leaf = node("run") | {"phrase": "running"}
    tree = json.dumps(node("all", leaf, node("warm", node("red"))))
    run, warm = client.post("/api/tree/file?name=t.json", content=tree).json()["children"]
    pruned = client.delete(f"/api/tree/nodes/{warm['children'][0]['id']}")
    assert "and “warm” above it" in told(pruned)["message"]
    address = f"/api/tree/nodes/{run['id']}"
    assert "1 to 500 characters" in client.patch(address, json={"name": "x" * 600}).json()["detail"]
    assert told(client.patch(address, json={"name": "run"}))["kind"] == "nothing"
    assert client.get("/api/tree/file").json()["children"] == [leaf]


def test_a_file_that_changed_since_it_was_read_takes_no_answer(client, folder):
    photo = by_name(client)["red0.png"]
    Image.new("RGB", (9, 9), "lime").save(folder / "day" / "red0.png")
    reply = client.post("/api/corrections", json={"item": photo["id"], "action": "blue"})
    assert "has changed since it was read" in reply.json()["detail"]


def test_the_built_in_tree_can_give_the_list(start, folder):
    with start(folder) as client:
        root = client.post("/api/tree/built-in").json()
        branch = next(x for x in root["children"] if x["children"])
        assert root["photos"] == sum(bool(x["action"]) for x in by_name(client).values())
        client.post("/api/actions/concepts", json={"node": branch["id"]}).raise_for_status()
        assert 1 < len(names(client)) < 200


def test_labels_find_their_files_and_can_give_the_list(start, folder):
    shutil.copy(folder / "day" / "red0.png", folder / "day two" / "blue0.png")
    table = "path,action\nC:\\old\\day\\blue0.png,sky\nblue0.png,sea\ngreen1.png,grass\n"
    with start(folder) as client:
        reply = client.post("/api/corrections/file?name=a.csv", content=table)
        assert "1 file that could not be found or told apart" in told(reply)["message"]
        client.post("/api/corrections/file?name=clip.csv", content="action,start,end\nsky,1,2\n")
        settled(client)
        assert names(client) == ["sky", "grass"]
        assert by_name(client, corrected=True).keys() == {"blue0.png", "green1.png", "clip.mp4"}
        assert (
            by_name(client, corrected=True, folder=str(folder / "day"))["blue0.png"]["action"]
            == "sky"
        )


def test_imported_labels_open_only_what_is_served(start, folder, tmp_path):
    private = shutil.copy(folder / "clip.mp4", tmp_path / "private.mp4")
    shutil.copy(folder / "clip.mp4", folder / "first.mp4")
    (tmp_path / "clip.eaf").write_text("Reading this would be an error.")
    events = "Observation id,Behavior,Start (s),Stop (s),Media file name\n"
    events += "one,red,1,2,{}\none,green,7,8,clip.mp4\n"
    with start(folder, "red, green, blue") as client:

        def send(text):
            return client.post("/api/corrections/file?name=events.txt", content=text)

        assert "private.mp4, which is not here" in send(events.format(private)).text
        assert "Took 2 answers" in told(send(events.format("first.mp4")))["message"]
        export = "action\t\t1.0\t2.0\t1.0\tblue\t{}\n"
        assert "Took 1 answer" in told(send(export.format(tmp_path / "clip.eaf")))["message"]
        assert "Import the .eaf file itself" in send(export.format(tmp_path / "other.eaf")).text


def test_a_wrong_repair_is_refused_with_its_cause(start, crowd):
    with start(crowd, "red, blue", people=True, detector=BlockDetector()) as client:
        address = f"/api/items/{(video := by_name(client)['two.mp4'])['id']}/people"
        client.post(f"{address}/name", json={"person": 1, "name": "Ann"}).raise_for_status()
        for kind, fields, cause in [
            ("name", {"name": "Ann"}, "join them"),
            ("name", {"name": "7"}, "Put a letter"),
            ("join", {"other": "Ann"}, "together for"),
            ("split", {"time": 7}, "before and after"),
            ("drop", {"person": 1}, "no person"),
            ("drop", {"revision": video["revision"]}, "changed elsewhere"),
        ]:
            reply = client.post(f"{address}/{kind}", json={"person": 2} | fields)
            assert cause in reply.json()["detail"]
        away = {"item": video["id"], "person": 2, "action": "red", "start": 6, "end": 7}
        assert "not in the picture" in client.post("/api/corrections", json=away).json()["detail"]
        undo(client, client.post(f"{address}/drop", json={"person": 2}))
        assert [x["person"] for x in client.get(address).json()] == ["Ann", 2, 3]


def test_a_backup_holds_the_history_and_the_check_covers_it(client, home, tmp_path, monkeypatch):
    rename(client, "green", "lime")
    client.post("/api/tree/built-in")
    history = client.get("/api/history").json()
    upkeep.backup(copy := tmp_path / "copy")
    monkeypatch.setenv("GERUND_HOME", str(copy))
    with in_process(settled(client)["paths"], FakeEncoder(), tmp_path / "exports") as restored:
        assert restored.get("/api/history").json() == history
        assert restored.post(f"/api/history/{history[1]['id']}/undo").is_success
        assert names(restored) == ["red", "green", "blue"]
    assert not list(work_faults(copy))
    next(copy.glob("projects/*/*-tree.json")).unlink()
    with closing(sqlite3.connect(copy / "corrections.sqlite")) as database, database:
        database.execute("UPDATE edits SET message = '\"other\"' WHERE id = 2")
    damaged, missing = work_faults(copy)
    assert "fails its checksum" in damaged and "tree.json is missing" in missing


def test_the_list_can_be_edited_after_the_history_is_lost(start, folder, home):
    with start(folder, "red, green") as client:
        rename(client, "green", "lime")
    (home / "corrections.sqlite").unlink()
    with start(folder) as client:
        rename(client, "lime", "olive")
        assert names(client) == ["red", "olive"]


def test_an_undo_that_would_change_nothing_says_so(client):
    request = {"item": by_name(client)["red0.png"]["id"], "action": "green"}
    answered = client.post("/api/corrections", json=request)
    client.delete(f"/api/corrections/{answered.json()['id']}")
    assert "A later edit" in undo(client, answered).json()["detail"]


def test_a_repair_to_the_users_own_boxes_leaves_the_detectors_people(
    start, crowd, fake_encoder, tmp_path
):
    (boxes := tmp_path / "boxes.csv").write_text(
        f"path,left,top,right,bottom\n{crowd / 'pair.png'},0.1,0.2,0.35,0.8\n"
    )
    with start(crowd, "red, blue", boxes=boxes) as client:
        address = f"/api/items/{by_name(client)['pair.png']['id']}/people/name"
        client.post(address, json={"person": 1, "name": "Ann"}).raise_for_status()
    for looking, people in [
        ({"boxes": boxes}, ["Ann"]),
        ({"people": True, "detector": BlockDetector()}, [1, 2]),
    ]:
        [result] = gerund.tag(crowd / "pair.png", "red, blue", encoder=fake_encoder, **looking)
        assert [x.person for x in result.people] == people
