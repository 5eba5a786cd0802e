"""Starting the app: as the real command, or in this process with a fake encoder."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import unquote

import av
import httpx2 as httpx
from fastapi.testclient import TestClient
from people.figures import BLUE, GREEN, RED, drawn

from gerund.collection.live import Collection
from gerund.collection.starting import take_given
from gerund.web.app import make_app
from gerund.web.context import Context

PATIENCE = 600


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def settled(client):
    """The status, once all files are indexed and tagged."""
    status = wait_for(lambda: not (now := client.get("/api/status").json())["jobs"] and now)
    assert status["problem"] is None, status["problem"]
    return status


def by_name(client, **filters):
    found = client.get("/api/items", params={"limit": 1000, **filters}).json()["items"]
    return {item["name"]: item for item in found}


def correct(client, name, action, **times):
    request = {"item": by_name(client)[name]["id"], "action": action, **times}
    return client.post("/api/corrections", json=request).raise_for_status().json()["id"]


def told(reply):
    """The edit that a request made."""
    return json.loads(unquote(reply.raise_for_status().headers["Gerund-Edit"]))


def undo(client, reply):
    return client.post(f"/api/history/{told(reply)['id']}/undo")


def set_list(client, *names, **more):
    request = {"actions": [{"name": name} for name in names], **more}
    client.put("/api/actions", json=request).raise_for_status()
    settled(client)


@contextmanager
def in_process(paths, encoder, exports, actions=None, token=None, tree=None, wait=True, **more):
    collection = Collection(paths, encoder=encoder, leave_out=exports, **more)
    take_given(collection, actions, tree)
    app = make_app(Context(collection, exports), token)
    with collection, TestClient(app, "http://localhost:8765") as client:
        if wait and token is None:
            settled(client)
        yield client


@contextmanager
def command(home, *arguments):
    """`gerund serve` on a free port. Gives its process, and a client for the address it printed."""
    log = home / "serve.log"
    with log.open("w") as messages:
        process = subprocess.Popen(
            [sys.executable, "-m", "gerund", "serve", "--port", "0", *map(str, arguments)],
            stderr=messages,
            env=os.environ | {"GERUND_HOME": str(home)},
        )
    try:
        wait_for(lambda: process.poll() is not None or "Ctrl+C" in log.read_text())
        assert process.poll() is None, log.read_text()
        address = re.search(r"http://\S+?/", log.read_text())[0]
        with httpx.Client(base_url=address, timeout=PATIENCE, trust_env=False) as client:
            yield process, client
    finally:
        process.kill()
        process.wait()
    assert "Traceback" not in log.read_text(), log.read_text()


def write_video(path, pictures, codec="libx264", seconds=3):
    """Each picture in turn, at five frames a second."""
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate=5, width=320, height=240)
        for picture in pictures:
            small = picture.resize((320, 240))
            for _ in range(5 * seconds):
                frame = av.VideoFrame.from_image(small)
                container.mux(stream.encode(frame))
        container.mux(stream.encode())


def node(name, *children, images=()):
    images = [*images, *(image for child in children for image in child["images"])]
    return {"name": name, "images": images, "children": list(children)}


def write_crowd(folder):
    """Blocks stand for people: two in a photo. In the video one stays, one leaves, one comes."""
    folder.mkdir()
    left, right = (0.1, 0.2, 0.35, 0.8), (0.6, 0.2, 0.85, 0.8)
    drawn((RED, left), (BLUE, right)).save(folder / "pair.png")
    drawn().save(folder / "nobody.png")
    # The others are small, so that their coming and going is not taken for a cut.
    first, last = [(BLUE, (0.6, 0.1, 0.68, 0.35))], [(GREEN, (0.85, 0.6, 0.93, 0.85))]
    scenes = [drawn((RED, left), *others) for others in (first, first, [], [], last)]
    write_video(folder / "two.mp4", scenes, seconds=2)
    return folder
