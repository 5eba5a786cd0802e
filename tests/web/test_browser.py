"""The whole job in Chromium, against the real command and the real model."""

import csv
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2 as httpx
import pytest
from conftest import EXAMPLES
from PIL import Image
from playwright.sync_api import expect
from web.browsing import choose, on_show, press, visit
from web.serving import (
    PATIENCE,
    by_name,
    command,
    set_list,
    settled,
    wait_for,
    write_video,
)

from gerund.library.corrections import Corrections

LIST = ("taking a photo", "drinking coffee")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    photos = shutil.copytree(EXAMPLES, folder / "photos")
    (photos / "broken.jpg").write_bytes(b"not a photo")
    scenes = [Image.open(EXAMPLES / x).convert("RGB") for x in ("photographer.jpg", "coffee.jpg")]
    write_video(photos / "clip.mp4", scenes, seconds=1)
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


@pytest.fixture
def page(tab, app):
    return tab(app.base_url)


def test_search_edit_correct_retrain_and_export(page, app, study, gerund_cli):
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
    page.get_by_role("link", name=re.compile(r"files?: going to space")).click()
    expect(page.locator(".card", has_text="astronaut.jpg")).to_be_visible()
    expect(page.locator(".card", has_text="coffee.jpg")).to_have_count(0)

    visit(page, "Review")
    first, second, third = app.get("/api/review").json()["items"][:3]
    for item, key in [(first, "2"), (second, "0"), (third, "u"), (second, "Enter")]:
        assert on_show(page) == item["name"]
        page.keyboard.press(key)
    wait_for(lambda: [x.id for x in stored(study)][1:] > [stored(study)[0].id + 1])
    expect(page.locator("figcaption a")).to_have_text(third["name"])
    assert [x.action for x in stored(study)] == [first["actions"][1]["name"], second["action"]]
    press(page, re.compile("^Retrain on"))
    expect(page.get_by_text("Trained on 2 examples")).to_be_visible()

    visit(page, "Browse")
    page.locator(".card", has_text="coffee.jpg").click()
    expect(page.get_by_role("table", name="Attributes")).to_contain_text("Motion")
    for view in ("Where it looked", "What decided it"):
        press(page, view)
        expect(page.get_by_alt_text(view)).to_be_visible()
    choose(page, "going to space")
    expect(page.get_by_role("button", name="Remove my answer", exact=True)).to_be_visible()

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


def test_the_attribute_filter_lists_what_it_searches(app):
    lists = []
    for choice in app.get("/api/filters").json()["attributes"]:
        filters = {"attribute": choice["value"]}
        hits = app.get("/api/search", params={"q": "a rocket launch", **filters}).json()
        lists.append(set(by_name(app, **filters)))
        assert lists[-1] == {hit["name"] for hit in hits}
    assert any(0 < len(names) < 6 for names in lists)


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
