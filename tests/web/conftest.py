import re
import shutil
from contextlib import ExitStack

import pytest
from conftest import FakeEncoder, need
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from web.browsing import Site
from web.serving import PATIENCE, in_process, write_crowd, write_video


@pytest.fixture(scope="session")
def colours(tmp_path_factory):
    """Two photos of each colour that the fake encoder knows, and a red-then-blue video."""
    folder = tmp_path_factory.mktemp("colours") / "study"
    for place, subfolder in enumerate(["day", "day two/night"]):
        (folder / subfolder).mkdir(parents=True)
        for channel, name in enumerate(["red", "green", "blue"]):
            colour = tuple(250 if one == channel else 30 * place for one in range(3))
            Image.new("RGB", (64, 48), colour).save(folder / subfolder / f"{name}{place}.png")
    write_video(folder / "clip.mp4", [Image.new("RGB", (8, 8), name) for name in ("red", "blue")])
    return folder


@pytest.fixture
def folder(colours, tmp_path):
    return shutil.copytree(colours, tmp_path / "study")


@pytest.fixture(scope="module")
def viewer(colours, tmp_path_factory):
    """One app for the tests that change nothing."""
    home = tmp_path_factory.mktemp("home")
    with ExitStack() as running:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GERUND_HOME", str(home))
            app = in_process(colours, FakeEncoder(), home / "exports", "red, green, blue")
            client = running.enter_context(app)
        yield client


@pytest.fixture
def start(fake_encoder, tmp_path):
    def start(paths, actions=None, encoder=fake_encoder, **options):
        return in_process(paths, encoder, tmp_path / "exports", actions, **options)

    return start


@pytest.fixture
def client(start, folder):
    with start(folder, "red, green, blue") as client:
        yield client


@pytest.fixture(scope="session")
def crowd(tmp_path_factory):
    return write_crowd(tmp_path_factory.mktemp("crowd") / "crowd")


@pytest.fixture(scope="module")
def browser():
    """For a module, as Playwright's event loop would be in the way of other tests' own."""
    need(chromium := shutil.which("chromium"), "needs Chromium on the PATH")
    expect.set_options(timeout=PATIENCE * 100)
    with sync_playwright() as playwright:
        # Without a GPU, Chromium's emulation of one costs more than drawing the page itself.
        flags = ["--disable-background-networking", "--no-proxy-server", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def serve(fake_encoder, tmp_path):
    with ExitStack() as running:

        def serve(paths, actions="red, green, blue", **options):
            site = Site(paths, fake_encoder, tmp_path / "exports", actions, **options)
            running.callback(site.stop)
            return site.start()

        yield serve


@pytest.fixture
def site(serve, folder):
    return serve(folder)


@pytest.fixture
def tab(browser):
    """Opens pages, which may throw nothing, open no dialog, and ask no other address."""
    faults, context = [], browser.new_context()
    context.set_default_timeout(PATIENCE * 100)

    def tab(site, path=""):
        page, address = context.new_page(), str(getattr(site, "address", site)).rstrip("/")
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda x: "Content Security" in x.text and faults.append(x.text))
        page.on("request", lambda x: re.match(f"data:|{address}", x.url) or faults.append(x.url))
        page.goto(address + (path if path.startswith("/") else f"/#/{path}"))
        return page

    yield tab
    failures = [
        x for page in context.pages for x in page.locator(".toast.failed").all_inner_texts()
    ]
    context.close()
    assert not faults + failures
