"""In Chromium: every screen follows the server, and none acts on old state."""

import json
import re
import shutil
import threading

from PIL import Image
from playwright.sync_api import expect
from web.browsing import button, freeze, on_show, poll, press, refused, thaw, told, upload, visit
from web.serving import correct, node, set_list, settled

from gerund.collection import pruning
from gerund.readers.trees import to_tree

TREE = node("all", node("warm", node("red"), node("pink")), node("green"), node("blue"))


def listed(page):
    return page.locator(".actions .action")


def test_a_second_tab_cannot_replace_answers_that_it_has_not_seen(serve, folder, tab):
    site = serve(folder / "day")
    first, second = tab(site, "review"), tab(site, "review")
    on_show(second)
    freeze(second)
    for _ in range(3):
        name = on_show(first)
        first.keyboard.press("0")
        expect(first.locator(".said")).to_contain_text(f"Saved: {name}")
    second.keyboard.press("Enter")
    refused(second, "Not saved. You answered “None of these”")
    thaw(second)
    expect(second.get_by_text("All reviewed")).to_be_visible()
    second.keyboard.press("Enter")
    assert list(site.corrected().values()) == [None] * 3


def test_two_tabs_edit_one_list(site, tab):
    first, second = tab(site, "actions"), tab(site, "actions")
    press(second, "Edit blue")
    freeze(second)
    for page, name in [(first, "one"), (second, "two")]:
        page.get_by_label("New actions").fill(name)
        press(page, "Add")
        told(page, f"Added “{name}”")
    press(first, "Undo")
    expect(listed(first)).to_have_text(["red", "green", "blue", "two", "None of these"])
    press(first, "Edit blue")
    first.get_by_label("Name", exact=True).fill("navy")
    press(first, "Save")
    expect(button(first, "Edit navy")).to_be_focused()
    second.get_by_label("Description").fill("like the sea")
    thaw(second)
    poll(second)
    expect(second.get_by_label("Description")).to_be_focused()
    expect(second.get_by_label("Description")).to_have_value("like the sea")
    press(second, "Save")
    refused(second, "Not saved. “navy” was changed elsewhere")


def test_quick_typing_and_removing_lose_nothing(site, tab):
    page, names = tab(site, "actions"), ["painting", "reading", "cooking", "singing"]
    page.get_by_label("New actions").press_sequentially("\n".join(names) + "\n")
    expect(listed(page)).to_have_text(["red", "green", "blue", *names, "None of these"])
    button(page, "Remove red").focus()
    page.evaluate("""["red", "green"].forEach(
        (name) => document.querySelector(`[aria-label="Remove ${name}"]`).click())""")
    expect(listed(page)).to_have_text(["blue", *names, "None of these"])
    expect(page.get_by_role("link", name=re.compile("files?: blue"))).to_be_focused()


def test_the_named_concept_is_pruned_whatever_happened_before(site, tab):
    page = tab(site, "tree")
    upload(page, "Open a tree…", "mine.json", json.dumps(TREE))
    concepts = page.locator(".outline .pick > :first-child")
    press(page, re.compile("^warm"))
    button(page, "Prune").dblclick(delay=150)
    expect(concepts).to_have_text(["all", "green", "blue"])
    visit(page, "Export")
    visit(page, "Concepts")
    page.keyboard.press("Control+z")
    press(page, re.compile("^green"))
    press(page, "Prune")
    expect(concepts).to_have_text(["all", "warm", "red", "pink", "blue"])

    press(page, re.compile("^blue"))
    freeze(page)
    other = json.dumps(node("all", node("one"), node("two"), node("three")))
    site.client.post("/api/tree/file", params={"name": "t.json"}, content=other)
    for name in ("Prune", "Use as my list (1 action)"):
        press(page, name)
        refused(page, "no longer in the tree")
    assert len(site.client.get("/api/tree").json()["children"]) == 3


def test_tree_edits_outlive_a_reload_and_another_tree_asks_first(site, tab):
    page = tab(site, "tree")
    upload(page, "Open a tree…", "mine.json", json.dumps(TREE))
    for name in ("green", "blue"):
        press(page, re.compile(f"^{name}"))
        press(page, "Prune")
        told(page, f"Pruned “{name}”")
    press(page, "The built-in tree")
    expect(page.get_by_role("dialog")).to_contain_text("your 2 edits")
    press(page, "Cancel")
    page.reload()
    visit(page, "History")
    for name in ("green", "blue"):
        press(page, f"Undo: Pruned “{name}”.")
        told(page, f"Undone: Pruned “{name}”")
    assert len(site.client.get("/api/tree").json()["children"]) == 3


def test_a_tree_that_is_built_while_the_user_is_away_appears(site, tab, monkeypatch):
    finish = threading.Event()

    def slowly(collection, captions):
        with collection.background.job(pruning.BUILDING):
            finish.wait()
        return to_tree(TREE, ""), "Built."

    monkeypatch.setattr(pruning, "discover", slowly)
    page = tab(site, "tree")
    try:
        press(page, "From the photos’ captions")
        visit(page, "Export")
        visit(page, "Concepts")
        expect(page.get_by_text("Reading the captions")).to_be_visible()
    finally:
        finish.set()
    expect(page.locator(".outline")).to_contain_text("warm")


def test_unreadable_files_and_pictures_follow_each_scan(site, folder, tab):
    page = tab(site, "problems")
    (broken := folder / "broken.png").write_bytes(b"no")
    press(page, "Look for new files")
    expect(page.get_by_role("main")).to_contain_text("broken.png")
    Image.new("RGB", (9, 9), "red").save(broken)
    press(page, "Look for new files")
    expect(page.get_by_text("Every file was read")).to_be_visible()

    away = shutil.move(folder, folder.with_name("away"))
    visit(page, "Browse")
    expect(page.locator(".missing:visible")).to_have_count(8)
    shutil.move(away, folder)
    press(page, "Look for new files")
    expect(page.locator(".missing:visible")).to_have_count(0)
    expect(page.locator(".card img").first).not_to_have_js_property("naturalWidth", 0)


def test_search_and_filters_show_what_is_in_force(site, folder, tab):
    page = tab(site, "?kind=video")
    search = page.get_by_role("searchbox")
    for words, times in [("red", "^0:0[0-2]"), ("blue", "^0:0[2-5]")]:
        search.fill(words)
        expect(page.locator(".card .action").first).to_have_text(words)
        expect(page.locator(".badge").first).to_have_text(re.compile(times))
    search.fill("but not red")
    expect(page.locator(".note")).to_be_visible()
    page.reload()
    search.fill("")
    page.get_by_label("But not").fill("red")
    expect(page.locator(".note")).to_contain_text("Type what to look for too")

    page.get_by_label("Kind").select_option(label="Any")
    page.get_by_label("Folder").select_option(label="day")
    page.get_by_label("Action").focus()
    correct(site.client, "red0.png", "green")
    expect(page.get_by_label("Action")).to_contain_text("green (3)")
    expect(page.get_by_label("Action")).to_be_focused()
    (folder / "day").rename(folder / "city")
    press(page, "Look for new files")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    expect(page.get_by_label("Folder").locator(":checked")).to_have_text(re.compile("day$"))

    page.goto(site.address + site.link("blue1.png"))
    page.get_by_role("link", name="Find more like this").click()
    expect(page.locator(".chip")).to_be_visible()
    search.fill("green")
    expect(page.locator(".chip")).to_have_count(0)


def test_the_way_onward_and_back_outlasts_the_first_page_and_a_reload(serve, tmp_path, tab):
    for number in range(62):
        Image.new("RGB", (9, 9), (255, number, 0)).save(tmp_path / f"{number:02}.png")
    site = serve(tmp_path)
    page = tab(site, "?kind=photo")
    page.locator(".card", has_text="59.png").dispatch_event("click")
    expect(page.get_by_role("heading", level=1)).to_have_text("59.png")
    page.reload()
    expect(page.get_by_role("link", name="Next file")).to_be_visible()
    page.keyboard.press("0")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("heading", level=1)).to_have_text("60.png")
    told(page, "Saved: 59.png is “None of these”")
    page.keyboard.press("Escape")
    expect(page.get_by_label("Kind").locator(":checked")).to_have_text("Photos")
    visit(page, "Review")
    page.locator("figcaption a").click()
    page.get_by_role("link", name="Back").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Review")


def test_a_silent_server_is_told_as_it_is(site, tab):
    page = tab(site, site.link("red0.png"))
    expect(page.locator(".choice").first).to_be_visible()
    site.stop()
    page.keyboard.press("0")
    expect(page.locator(".toast.failed")).to_contain_text("Not saved")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    site.start()
    refused(page, "Gerund is back. What you did while it was away was not saved")
    expect(page.locator("#banner")).to_be_empty()
    assert not site.corrected()

    page.route("**/api/corrections", lambda route: (route.fetch(), route.abort()))
    page.keyboard.press("0")
    told(page, "That arrived after all. Saved: red0.png")
    assert site.answers("red0.png") == [(None, None, None)]


def test_empty_and_error_states_say_what_to_do(site, tab):
    page = tab(site)
    for screen, text in [
        ("?action=unlisted", "Clear the filters"),
        ("item/0", "may have moved"),
        ("nowhere", "no screen at this address"),
        ("reference", "/api/search"),
    ]:
        page.goto(f"{site.address}/#/{screen}")
        expect(page.get_by_role("main")).to_contain_text(text)
    visit(page, "Actions")
    upload(page, "Open a list…", "my.txt", "run\nrun\n")
    refused(page, "my.txt, line 2")
    expect(page.get_by_label("Open a list…")).to_have_value("")  # so it can be chosen again


def test_odd_names_stay_text_on_every_screen(site, folder, tab):
    file, action = "=1+1 <img src=x onerror=\"alert('file')\">.png", '=2 ../<b id="odd">it\'s</b>'
    (folder / "day" / "red0.png").rename(folder / file)
    site.client.post("/api/scan")
    settled(site.client)
    set_list(site.client, action, "red")
    correct(site.client, file, action)
    tree = json.dumps(node("all", node(action, images=[file])))
    site.client.post("/api/tree/file", params={"name": "t.json"}, content=tree).raise_for_status()
    page = tab(site)
    page.set_viewport_size({"width": 360, "height": 800})
    files = [site.link(name).removeprefix("/#/") for name in (file, "clip.mp4")]
    for screen in ("", *files, "actions", "review", "tree", "history"):
        page.goto(f"{site.address}/#/{screen}")
        expect(page.get_by_role("main")).to_contain_text(action)
        expect(page.locator("#odd, img[src=x]")).to_have_count(0)
        assert page.locator("html").evaluate("page => page.scrollWidth") == 360, screen
