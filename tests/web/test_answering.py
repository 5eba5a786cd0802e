"""In Chromium: an answer goes to what was on show, and can be seen and taken back."""

import re
import shutil
import subprocess
import threading

import pytest
from conftest import need
from people.figures import BlockDetector
from PIL import Image
from playwright.sync_api import expect
from web.browsing import button, choose, on_show, press, refused, told, upload, visit
from web.serving import by_name, correct, set_list, settled, write_video

from gerund.collection import teaching


def playing(page, site, name="clip.mp4", rest=""):
    page.goto(site.address + site.link(name) + rest)
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect(page.locator(".tier").first).to_be_visible()
    return page


def at(page, seconds, length=6, tier=0):
    """The point on a tier that stands for a time."""
    box = page.locator(".track").nth(tier).bounding_box()
    return box["x"] + box["width"] * seconds / length, box["y"] + 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def times(page):
    return page.get_by_label("From", exact=True), page.get_by_label("To", exact=True)


def near(*answers):
    return [
        (x, pytest.approx(start, abs=0.06), pytest.approx(end, abs=0.06))
        for x, start, end in answers
    ]


def test_review_answers_the_photo_on_show_once(serve, folder, tab, monkeypatch):
    (folder / "clip.mp4").unlink()
    site, finish, teach = serve(folder), threading.Event(), teaching.teach
    monkeypatch.setattr(teaching, "teach", lambda *asked: finish.wait() and teach(*asked))
    page = tab(site, "review")
    first = on_show(page)
    button(page, re.compile("^Accept")).dblclick(delay=150)
    expect(page.locator(".said")).to_contain_text(f"Saved: {first}")
    try:
        press(page, "Retrain on 1 answer")
        second = on_show(page)
        page.keyboard.press("0")
        expect(page.locator(".said")).to_contain_text(f"Saved: {second}")
    finally:
        finish.set()
    expect(page.get_by_text("Trained on 1 example")).to_be_visible()
    third = on_show(page)
    page.keyboard.type("/blue\n")  # whose "u" is a shortcut too
    expect(page.locator(".said")).to_contain_text(f"Saved: {third} is “blue”")
    assert site.corrected() == {first: first[:-5], second: None, third: "blue"}
    page.keyboard.press("u")
    assert on_show(page) == third
    page.keyboard.press("0")
    expect(page.locator(".said")).to_contain_text(f"Saved: {third} is “None of these”")
    assert site.answers(third) == [(None, None, None)]


def test_a_photos_page_names_its_answer_and_takes_it_back(site, tab):
    set_list(site.client, "red", "green", *(f"other {n}" for n in range(8)))
    page = tab(site, site.link("red0.png"))
    page.locator(".choice", has_text="None of these").dblclick(delay=150)
    press(page, "Undo")
    told(page, "Undone")
    assert not site.corrected()
    best = page.locator(".choice .action").all_inner_texts()
    far = next(x for n in range(8) if (x := f"other {n}") not in best)
    page.get_by_label("Another action").press_sequentially(f"{far}\n")
    told(page, far)
    page.reload()
    expect(page.locator(".choice[aria-pressed=true]")).to_contain_text(far)
    press(page, "Remove my answer")
    told(page, "Removed your answer for red0.png")
    set_list(site.client, "green", "blue")
    site.client.put("/api/actions/strictness", json={"strictness": 0.95})
    expect(page.get_by_text("No listed action is likely enough")).to_be_visible()


def test_marked_times_stay_where_the_user_put_them(site, tab):
    page = playing(tab(site), site)
    start, end = times(page)
    press(page, "Set “From” to now")
    page.mouse.click(*at(page, 4.5))
    press(page, "Set “To” to now")
    choose(page, "green")
    told(page, "Saved: clip.mp4 at 0:00.0 – 0:04.5")
    start.fill("2")
    end.fill("3")
    for action in ("blue", "red"):
        choose(page, action)
        told(page, f"0:02.0 – 0:03.0 is “{action}”")
    assert site.answers("clip.mp4") == near(("green", 0, 4.5), ("blue", 2, 3), ("red", 2, 3))
    page.reload()
    press(page, re.compile("^Remove my answer: green"))
    told(page, "Removed your answer “green”")
    assert site.answers("clip.mp4") == near(("blue", 2, 3), ("red", 2, 3))


def test_typed_times_are_read_as_people_write_them(serve, tmp_path, tab):
    colours = [Image.new("RGB", (8, 8), name) for name in ("red", *["blue"] * 39)]
    write_video(tmp_path / "clip.mp4", colours, seconds=2)
    site = serve(tmp_path)
    page = playing(tab(site), site, rest="?at=1.5")
    start, end = times(page)
    press(page, "Play")
    end.click()
    page.keyboard.type("1")
    expect(page.locator(".stretches [aria-current]")).to_contain_text("blue")
    page.keyboard.type("0")
    expect(end).to_have_value("10")
    press(page, "Pause")
    for first, last, fault in [("0", "500", "past the video’s end"), ("", "3", "Give “From”")]:
        start.fill(first)
        end.fill(last)
        choose(page, "green")
        refused(page, fault)
    start.fill("4,5")
    end.fill("1:15")
    choose(page, "green")
    told(page, "Saved")
    assert site.answers("clip.mp4") == [("green", 4.5, 75)]
    for _ in range(3):
        press(page, "Zoom in")
    page.get_by_label("Part in view").fill("60")
    page.mouse.click(*at(page, 5, length=10))
    expect(page.locator(".clock")).to_contain_text("1:05.0")


def test_a_stretchs_end_moves_by_mouse_and_by_keyboard(site, tab):
    page = playing(tab(site), site)
    [first, _] = site.client.get(site.link("clip.mp4").replace("#/item", "api/items")).json()[
        "stretches"
    ]
    handle = page.get_by_role("slider", name="End of the stretch")
    handle.hover()
    page.mouse.down()
    page.mouse.move(*at(page, 5), steps=3)
    page.mouse.up()
    told(page, "0:00.0 – 0:05.0 is “red”")
    expect(page.get_by_text("The stretch under the playhead")).to_be_visible()
    handle.focus()
    for key in ("Shift+ArrowLeft", "Enter"):
        page.keyboard.press(key)
    told(page, "0:04.0 – 0:05.0 is “blue”")
    expect(page.get_by_text("The stretch under the playhead")).to_be_visible()
    drag(page, at(page, 1), at(page, 2))
    page.locator("video").click()
    page.keyboard.press("0")  # The keys work after a click on the player.
    told(page, "None of these")
    assert first["end"] < 4
    assert site.answers("clip.mp4") == near(("red", 0, 5), ("blue", 4, 5), (None, 1, 2))


def test_the_player_keeps_gerunds_clock_and_says_why_it_cannot_play(site, folder, tab):
    need(shutil.which("ffmpeg"), "needs FFmpeg on the PATH")
    late = ["-c", "copy", "-output_ts_offset", "10", folder / "late.mp4"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", folder / "clip.mp4", *late], check=True)
    write_video(folder / "old.avi", [Image.new("RGB", (8, 8), x) for x in ("red", "blue")], "mpeg4")
    site.client.post("/api/scan")
    settled(site.client)
    page = playing(tab(site), site, "late.mp4")
    page.mouse.click(*at(page, 4.5))
    page.wait_for_function(
        "() => Math.abs(document.querySelector('video').currentTime - 14.5) < 0.1"
    )
    expect(page.locator(".clock")).to_contain_text("0:04.5")

    correct(site.client, "clip.mp4", "green", start=4.21, end=5)
    playing(page, site, rest="?at=4.2&until=5")
    expect(page.locator(".stretches [aria-current]")).to_contain_text("green")

    playing(page, site, "old.avi")
    page.mouse.click(*at(page, 4.5))
    expect(page.get_by_alt_text("A frame of old.avi")).to_have_attribute(
        "src", re.compile(r"at=4\.[45]")
    )
    link = site.link("late.mp4")
    (folder / "late.mp4").unlink()
    expect(tab(site, link).locator(".stage")).to_contain_text("Not found")


@pytest.mark.parametrize(("name", "codec"), [("clip.mp4", "libx264"), ("old.avi", "mpeg4")])
def test_review_plays_the_stretch_that_it_asks_about(serve, tmp_path, tab, name, codec):
    write_video(tmp_path / name, [Image.new("RGB", (8, 8), "red")], codec, seconds=6)
    site = serve(tmp_path)
    correct(site.client, name, None, end=4)
    page = tab(site, "review")
    expect(page.locator("figcaption")).to_contain_text("0:04.0 – 0:06.0")
    for shown in ("^0:05", "^0:04"):  # in a loop
        page.wait_for_function(
            f"() => /{shown}/.test(document.querySelector('.clock').textContent)"
        )


def test_one_person_in_a_photo_is_corrected_named_and_dropped(serve, crowd, tab):
    site = serve(crowd, people=True, detector=BlockDetector())
    page = tab(site, site.link("pair.png"))
    red, blue = (page.locator(".box", has_text=colour) for colour in ("red", "blue"))
    expect(red).to_be_visible()
    picture, box = page.locator(".boxes").bounding_box(), red.bounding_box()
    assert picture["width"] / picture["height"] == pytest.approx(160 / 96, 0.01)
    assert (box["x"] - picture["x"]) / picture["width"] == pytest.approx(0.1, abs=0.02)
    red.click()
    press(page, "Name…")
    page.keyboard.type("Ann\n")
    expect(page.get_by_role("heading", name="What is Ann doing?")).to_be_visible()
    choose(page, "green")
    told(page, "Saved: Ann in pair.png is “green”")
    blue.click()
    press(page, "Drop")
    expect(page.locator(".box")).to_have_text(["Ann green"])


def test_a_study_of_two_people_by_keyboard_alone(serve, crowd, tab):
    site = serve(crowd / "two.mp4", None, people=True, detector=BlockDetector())
    page = tab(site, "actions")

    def reach(target):
        expect(target).to_be_visible()
        for _ in range(60):
            if target.evaluate("target => target === document.activeElement"):
                return
            page.keyboard.press("Tab")
        pytest.fail(f"The keyboard cannot reach {target}")

    def use(target):
        reach(target)
        page.keyboard.press("Enter")

    reach(page.get_by_label("New actions"))
    page.keyboard.type("red, green, blue\n")
    page.keyboard.type("calm, tense")
    page.keyboard.press("Tab")
    page.keyboard.type("mood\n")
    expect(page.locator(".group h2")).to_have_text(["action", "mood"])
    use(button(page, "Edit the group action"))
    page.keyboard.press("Control+a")
    page.keyboard.type("colour\n")
    expect(page.locator(".group h2")).to_have_text(["colour", "mood"])
    use(page.get_by_role("link", name="Browse"))
    use(page.locator(".card"))
    expect(page.locator(".tier")).to_have_count(8)
    expect(page.locator(".box")).to_have_count(2)
    for _ in range(3):
        page.keyboard.press("ArrowDown")
    use(button(page, "Name…"))
    page.keyboard.type("Ann\n")
    expect(page.get_by_role("heading", name="Ann: mood")).to_be_visible()
    reach(page.get_by_role("slider", name="Timeline: Ann · mood"))
    for key in ("ArrowRight", "[", "ArrowRight", "ArrowRight", "]", "/", *"tense", "Enter"):
        page.keyboard.press(key)
    told(page, "Saved: Ann in two.mp4 at 0:01.0 – 0:03.0 is “tense”")
    use(button(page, "Split at 0:03.0"))
    expect(page.locator(".tier")).to_have_count(10)
    use(button(page, "Join…"))
    page.keyboard.type("Person 4")
    use(button(page, "Save"))
    told(page, "Joined person 4 to Ann")
    use(page.get_by_role("link", name="Export"))
    use(button(page, "Export: Spreadsheet (CSV)"))
    table = site.client.get(page.get_by_role("link", name="Download").get_attribute("href")).text
    assert re.search(r"tense,1(\.0*)?,1(\.0*)?,3(\.0*)?,.*mood,Ann", table), table


def test_labels_are_imported_and_undone_as_one(site, tab):
    page = tab(site, "review")
    upload(page, "Import labels…", "mine.csv", "path,action\nday/red0.png,blue\ngone.png,red\n")
    told(page, "Took 1 answer for 1 file from mine.csv. It also names 1 file")
    assert by_name(site.client)["red0.png"]["action"] == "blue"
    visit(page, "History")
    press(page, re.compile("^Undo: Took"))
    told(page, "Undone")
    assert not site.corrected()
