"""The app on a real socket with the fake encoder, and helpers for driving it in Chromium."""

import re
import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx2 as httpx
from playwright.sync_api import expect
from web.serving import PATIENCE, by_name, settled

from gerund.collection.live import Collection
from gerund.collection.starting import take_given
from gerund.web import server


class Site:
    """One server, which can stop and start again at the same address."""

    def __init__(self, paths, encoder, exports, actions, **options):
        self.paths, self.exports, self.actions = paths, exports, actions
        self.options, self.port = options | {"encoder": encoder}, 0
        self.running = ExitStack()

    def start(self):
        self.collection = Collection(self.paths, leave_out=self.exports, **self.options)
        take_given(self.collection, self.actions, None)
        self.running.enter_context(self.collection)
        self.running.enter_context(self._serving())
        self.address = f"http://127.0.0.1:{self.port}"
        client = httpx.Client(base_url=self.address, timeout=PATIENCE, trust_env=False)
        self.client = self.running.enter_context(client)
        settled(self.client)
        return self

    def stop(self):
        self.running.close()

    @contextmanager
    def _serving(self):
        with socket.create_server(("127.0.0.1", self.port)) as listener:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.port = listener.getsockname()[1]
            running = server._server(self.collection, self.exports, None)
            running.config.timeout_graceful_shutdown = 0.1
            thread = threading.Thread(target=running.run, args=[[listener]])
            thread.start()
            yield
            running.should_exit = True
            thread.join()

    def link(self, name):
        return f"/#/item/{by_name(self.client)[name]['id']}"

    def answers(self, name):
        """A file's corrections, as (action, start, end)."""
        detail = self.client.get(f"/api/items/{by_name(self.client)[name]['id']}").json()
        return [(x["action"], x["start"], x["end"]) for x in detail["corrections"]]

    def corrected(self):
        return {name: x["action"] for name, x in by_name(self.client, corrected=True).items()}


def visit(page, screen):
    page.get_by_role("navigation", name="Screens").get_by_role("link", name=screen).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(screen)


def button(page, name):
    return page.get_by_role("button", name=name, exact=isinstance(name, str))


def press(page, name):
    button(page, name).click()


def choose(page, action):
    page.locator(".choice", has_text=re.compile(rf"^.{action}")).click()


def told(page, text):
    expect(page.locator("#toast")).to_contain_text(text)


def refused(page, text):
    expect(page.locator(".toast.failed")).to_contain_text(text)
    page.locator(".toast.failed").get_by_role("button", name="Dismiss").click()


def freeze(page):
    """Keep a tab from learning of changes, as one in the background does."""
    status = page.evaluate("import('/static/api.js').then(({ state }) => state.status)")
    page.route("**/api/status", lambda route: route.fulfill(json=status))


def thaw(page):
    page.unroute("**/api/status")


def poll(page):
    """Spare the test the wait for the next one."""
    page.evaluate("import('/static/api.js').then(({ refresh }) => refresh())")


def on_show(page):
    """The name of the file that Review asks about, once its picture is there."""
    page.wait_for_function("""() => [...document.querySelectorAll(".stage > *")]
        .some((shown) => shown.complete || shown.played?.length)""")
    return page.locator("figcaption a").inner_text()


def upload(page, label, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label(label).set_input_files(file)
