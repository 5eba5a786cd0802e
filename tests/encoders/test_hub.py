"""Downloads, from a small hub of the test's own."""

import hashlib
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from gerund.encoders.hub import DEFAULT_MODEL, REVISIONS

PINNED, NEWER = REVISIONS[DEFAULT_MODEL], "f" * 40
GET = """
import logging, sys
from gerund import GerundError
from gerund.encoders.hub import model_file
logging.getLogger("gerund").addHandler(logging.StreamHandler(sys.stdout))
logging.getLogger("gerund").setLevel("INFO")
try:
    print(model_file(*sys.argv[1:]).read_text()[:6], "huggingface_hub" in sys.modules)
except GerundError as error:
    print(error)
"""
UNPINNED = "import sys, huggingface_hub; huggingface_hub.hf_hub_download(*sys.argv[1:])"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        revision, name = self.path.split("/")[-2:]
        commit = hub.main if revision == "main" else revision
        body = hub.commits.get(commit, {}).get(name)
        self.send_response(hub.refusal or (200 if body else 404))
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha256(body or b"").hexdigest())
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        return body or b""

    def do_GET(self):
        if body := self.do_HEAD():
            self.server.sent += len(body)
            self.wfile.write(body)

    def log_message(self, *said):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.main, server.refusal, server.sent = PINNED, None, 0
        server.commits = {
            PINNED: {"weights": b"pinned" * 500_000, "words": b"pinned"},
            NEWER: {"weights": b"newer " * 500_000, "words": b"newer "},
        }
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hf"),
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_TOKEN": "",
            "GERUND_CACHE": str(tmp_path / "cache"),
        }

        def get(name="weights", model=DEFAULT_MODEL, script=GET, offline=False):
            env = os.environ | settings | {"HF_HUB_OFFLINE": str(int(offline))}
            command = [sys.executable, "-c", script, model, name]
            return subprocess.run(
                command, env=env, capture_output=True, text=True, check=True
            ).stdout

        server.get = get
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_new_commit_changes_nothing_and_the_size_is_said_first(hub):
    hub.main = NEWER
    said, got = hub.get().splitlines()
    assert "3 MB" in said
    assert got == "pinned True"
    hub.get("words", script=UNPINNED)  # Another program moves the cache's idea of main.
    assert hub.get(offline=True) == "pinned False\n"


def test_any_other_model_stays_at_the_commit_that_it_was_met_at(hub):
    hub.get(model="some/model")
    hub.main = NEWER
    assert hub.get("words", "some/model").startswith("pinned")


@pytest.mark.parametrize("offline", [False, True])
def test_an_earlier_download_of_another_commit_is_not_fetched_again(hub, offline):
    hub.main, hub.commits[NEWER] = NEWER, hub.commits[PINNED]
    hub.get(script=UNPINNED)
    hub.sent = 0
    assert hub.get(offline=offline) == "pinned True\n"
    assert not hub.sent


@pytest.mark.parametrize(("status", "said"), [(403, "refused it (HTTP 403)"), (404, "no such")])
def test_a_refusal_is_not_blamed_on_the_connection(hub, status, said):
    hub.refusal = status
    message = hub.get()
    assert said in message
    assert "connection" not in message
