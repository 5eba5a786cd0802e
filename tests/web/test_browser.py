"""The whole job in Chromium, against the real command and the real model."""

import csv
import json
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2 as httpx
import pytest
from conftest import EXAMPLES, need
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from web.serving import (
    PATIENCE,
    by_name,
    command,
    correct,
    set_list,
    settled,
    wait_for,
    write_video,
)

from gerund.library.corrections import Corrections

CHROMIUM = shutil.which("chromium")
LIST = ("taking a photo", "drinking coffee")
ODD_FILE = "=1+1 <img src=x onerror=\"alert('file')\">.jpg"
ODD_ACTION = '=2+2 ../../<b id="odd">it\'s</b>'


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    photos = shutil.copytree(EXAMPLES, folder / "photos")
    (photos / "cat.jpg").rename(photos / ODD_FILE)
    (photos / "broken.jpg").write_bytes(b"not a photo")
    scenes = [
        Image.open(EXAMPLES / name).convert("RGB") for name in ("photographer.jpg", "coffee.jpg")
    ]
    write_video(photos / "clip.mp4", scenes)
    write_video(photos / "old.avi", scenes, "mpeg4")
    (folder / "home").mkdir()
    return folder


@pytest.fixture(scope="module")
def server(study):
    options = ("--actions", ", ".join(LIST), "--exports", study / "exports")
    with command(study / "home", study / "photos", *options) as (_, client):
        settled(client)
        yield client


@pytest.fixture
def app(server, study):
    """The server, as it was before any test."""
    with Corrections(study / "home" / "corrections.sqlite") as store:
        for correction in store.read():
            store.undo(correction.id)
    server.delete("/api/recognizer")
    set_list(server, *LIST)
    return server


@pytest.fixture(scope="module")
def browser():
    need(CHROMIUM, "needs Chromium on the PATH")
    expect.set_options(timeout=PATIENCE * 200)
    with sync_playwright() as playwright:
        # Without a GPU, Chromium's emulation of one costs more than drawing the page itself.
        flags = ["--disable-background-networking", "--no-proxy-server", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def page(browser, app):
    """A page that may throw nothing, open no dialog, and ask no other address."""
    faults = []
    page = browser.new_page(base_url=str(app.base_url))
    page.set_default_timeout(PATIENCE * 200)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda x: "Content Security Policy" in x.text and faults.append(x.text))
    page.on("request", lambda x: re.match(f"data:|{app.base_url}", x.url) or faults.append(x.url))
    yield page
    expect(page.locator(".toast.failed")).to_have_count(0)
    page.close()
    assert not faults


def visit(page, screen):
    page.get_by_role("navigation", name="Screens").get_by_role("link", name=screen).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(screen)


def press(page, name):
    page.get_by_role("button", name=name, exact=isinstance(name, str)).click()


def test_search_edit_correct_retrain_and_export(page, app, study, gerund_cli):
    page.goto("/")
    page.get_by_role("searchbox").press_sequentially("a rocket launch")
    expect(page.locator(".card").first).to_contain_text("rocket.jpg")
    page.get_by_label("Kind").select_option(label="Videos")
    expect(page.locator(".card", has_text=".jpg")).to_have_count(0)

    visit(page, "Actions")
    page.get_by_label("New actions").fill("going to space; knitting, Taking a photo\n")
    page.keyboard.press("Enter")
    press(page, "Remove knitting")
    expect(page.locator(".actions .action")).to_have_text(
        [*LIST, "going to space", "None of these"]
    )
    page.get_by_role("link", name=re.compile(r"files?: taking a photo")).click()
    expect(page.locator(".card", has_text="photographer.jpg")).to_be_visible()
    expect(page.locator(".card", has_text="coffee.jpg")).to_have_count(0)

    visit(page, "Review")
    first, second, third = app.get("/api/review").json()["items"][:3]
    expect(page.locator("figcaption a")).to_have_text(first["name"])
    for key in ("2", "0", "u", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".said")).to_have_text(re.compile("^Saved"))
    wait_for(lambda: [x.id for x in stored(study)][1:] > [stored(study)[0].id + 1])
    expect(page.locator("figcaption a")).to_have_text(third["name"])
    assert [x.action for x in stored(study)] == [first["actions"][1]["name"], second["action"]]
    press(page, re.compile("^Retrain on"))
    expect(page.get_by_text("Trained on")).to_be_visible()

    visit(page, "Browse")
    page.locator(".card", has_text="coffee.jpg").click()
    expect(page.get_by_role("table", name="Attributes")).to_contain_text("Motion")
    for view in ("Where it looked", "What decided it"):
        press(page, view)
        expect(page.get_by_alt_text(view)).to_be_visible()
    press(page, re.compile("^going to space"))
    expect(page.get_by_role("button", name="Remove my answer")).to_be_visible()

    visit(page, "Export")
    press(page, "Export: Spreadsheet (CSV)")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    coffee = study / "photos" / "coffee.jpg"
    assert answers_in(download.value.path())[str(coffee)] == "going to space"
    options = ("--actions", "going to space, drinking coffee", "--format", "jsonl")
    [told] = gerund_cli("tag", coffee, *options, env={"GERUND_HOME": str(study / "home")}).records
    assert (told["action"], told["corrected"]) == ("going to space", True)


def stored(study):
    with Corrections(study / "home" / "corrections.sqlite") as store:
        return store.read()


def answers_in(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return {row["path"]: row["action"] for row in csv.DictReader(file)}


def click_timeline(page, share):
    timeline = page.get_by_role("slider", name="Timeline")
    timeline.click(position={"x": share * timeline.bounding_box()["width"], "y": 10})


def test_the_timeline_seeks_and_a_stretch_can_be_corrected(page, app):
    page.goto(f"/#/item/{by_name(app)['clip.mp4']['id']}")
    expect(page.locator("video")).to_have_js_property("readyState", 4)
    stretches = page.locator(".stretches .action")
    expect(stretches).to_have_count(2)
    expect(stretches.first).to_have_text("taking a photo")
    click_timeline(page, 0.75)
    assert page.locator("video").evaluate("video => video.currentTime") == pytest.approx(4.5, 0.02)
    press(page, "Set “From” to now")
    press(page, re.compile("^taking a photo"))
    expect(stretches).to_have_count(3)
    expect(page.locator(".stretches li").last).to_contain_text("0:04.5 – 0:06.0")
    press(page, "Undo")
    expect(stretches).to_have_count(2)


def test_review_plays_the_stretch_that_it_asks_about(page, app):
    for name, item in by_name(app).items():
        if name != "clip.mp4":
            app.post("/api/corrections", json={"item": item["id"], "action": None})
    correct(app, "clip.mp4", None, end=4)
    page.goto("/#/review")
    expect(page.locator("figcaption")).to_contain_text("0:04.0 – 0:06.0")
    expect(page.locator("video")).to_have_js_property("paused", False)
    wait_for(lambda: page.locator("video").evaluate("video => video.currentTime") > 4)
    assert page.locator("video").evaluate("video => video.played.start(0)") >= 3.9


def test_a_format_that_the_browser_cannot_play_shows_its_frames(page, app):
    page.goto(f"/#/item/{by_name(app)['old.avi']['id']}")
    frame = page.get_by_alt_text("A frame of old.avi")
    expect(frame).to_have_js_property("naturalWidth", 320)
    click_timeline(page, 0.75)
    expect(frame).to_have_attribute("src", re.compile(r"at=4\.[45]"))


def test_odd_names_stay_text_on_every_screen_and_in_exports(page, app, study):
    set_list(app, ODD_ACTION, *LIST)
    correct(app, ODD_FILE, ODD_ACTION)
    leaf = {"name": ODD_ACTION, "images": [ODD_FILE], "children": []}
    tree = json.dumps({"name": "all", "images": [ODD_FILE], "children": [leaf]})
    app.post("/api/tree/file", params={"name": "tree.json"}, content=tree).raise_for_status()
    photo = by_name(app)[ODD_FILE]["id"]
    page.set_viewport_size({"width": 360, "height": 800})
    for screen in ("", f"item/{photo}", "actions", "review", "tree?node=0.0"):
        page.goto(f"/#/{screen}")
        expect(page.locator(".action", has_text=ODD_ACTION).first).to_be_visible()
        expect(page.locator("#odd, img[src=x]")).to_have_count(0)
        assert page.locator("html").evaluate("page => page.scrollWidth") == 360
    page.locator(".card", has_text=ODD_FILE).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(ODD_FILE)

    table = app.post("/api/exports", json={"kind": "csv"}).json()["path"]
    assert answers_in(table)[str(study / "photos" / ODD_FILE)] == f"'{ODD_ACTION}"
    folders = Path(app.post("/api/exports", json={"kind": "copies"}).json()["path"])
    [copy] = [path for path in study.rglob("=1+1*") if path.parent != study / "photos"]
    assert copy.parent.parent == folders and "2+2" in copy.parent.name


def test_a_tree_is_opened_renamed_pruned_and_taken(page):
    leaves = [{"name": x, "images": ["rocket.jpg"], "children": []} for x in (*LIST, "other")]
    tree = json.dumps({"name": "all", "images": ["rocket.jpg"], "children": leaves}).encode()
    page.goto("/#/tree")
    file = {"name": "mine.json", "mimeType": "application/json", "buffer": tree}
    page.get_by_label("Open a tree…").set_input_files(file)
    press(page, "drinking coffee 1")
    expect(page.locator(".card")).to_contain_text("rocket.jpg")
    press(page, "Prune")
    press(page, "other 1")
    press(page, "Rename")
    page.get_by_label("New name").fill("going to space")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="going to space")).to_be_visible()
    press(page, "all 1")
    press(page, "Use as my list (2 actions)")
    visit(page, "Actions")
    expect(page.locator(".actions .action")).to_have_text(
        [LIST[0], "going to space", "None of these"]
    )


def test_empty_and_error_states_say_what_to_do(page):
    for screen, text in [
        ("?action=unlisted", "Clear the filters"),
        ("item/0", "may have moved"),
        ("nowhere", "no screen at this address"),
        ("problems", "broken.jpg"),
        ("reference", "/api/search"),
    ]:
        page.goto(f"/#/{screen}")
        expect(page.get_by_role("main")).to_contain_text(text)
    page.goto("/#/actions")
    twice = {"name": "my.txt", "mimeType": "text/plain", "buffer": b"run\nrun\n"}
    page.get_by_label("Open a list…").set_input_files(twice)
    expect(page.locator(".toast.failed")).to_contain_text("my.txt, line 2")
    expect(page.get_by_label("Open a list…")).to_have_value("")  # so it can be chosen again
    visit(page, "Export")
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("Your corrections are saved")


def test_the_attribute_filter_lists_what_it_searches(app):
    lists = []
    for choice in app.get("/api/filters").json()["attributes"]:
        filters = {"attribute": choice["value"]}
        hits = app.get("/api/search", params={"q": "a rocket launch", **filters}).json()
        lists.append(set(by_name(app, **filters)))
        assert lists[-1] == {hit["name"] for hit in hits}
    assert any(0 < len(names) < 7 for names in lists)


def test_twenty_clients_get_no_errors_and_a_kill_loses_no_confirmed_correction(app, study):
    confirmed, rounds, killed = {}, [0] * 20, threading.Event()

    def work(client, number):
        photos = list(by_name(client, kind="photo").values())
        while True:
            id, action = photos[(number + rounds[number]) % 5]["id"], LIST[number % 2]
            reply = client.post("/api/corrections", json={"item": id, "action": action})
            confirmed[reply.raise_for_status().json()["id"]] = action
            if rounds[number] < 2:
                if number == 0:
                    set_list(client, *LIST)
                for address in ("search?q=a rocket launch", "review", "actions", f"items/{id}"):
                    client.get(f"/api/{address}").raise_for_status()
                client.get(f"/api/items/{id}/picture").raise_for_status()
            rounds[number] += 1
            if rounds[number] == 2:
                together.wait(PATIENCE)

    def until_killed(client, number):
        try:
            work(client, number)
        except Exception as error:
            together.abort()
            if not (killed.is_set() and isinstance(error, httpx.TransportError)):
                raise

    together = threading.Barrier(20)
    with (
        command(study / "home", study / "photos") as (process, client),
        ThreadPoolExecutor(20) as pool,
    ):
        clients = [pool.submit(until_killed, client, number) for number in range(20)]
        wait_for(lambda: len(confirmed) > 100 or any(one.done() for one in clients))
        killed.set()
        process.kill()  # while all twenty are writing
    assert [one.exception() for one in clients] == [None] * 20
    assert {x.id: x.action for x in stored(study)}.items() >= confirmed.items()
    assert len(by_name(app, corrected=True)) == 5
