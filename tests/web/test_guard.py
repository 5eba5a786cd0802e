"""Who the server answers, and which files it gives."""

import asyncio
import re
import socket

import pytest
import uvicorn
from fastapi.testclient import TestClient
from PIL import Image
from web.serving import by_name

import gerund
from gerund.web import server
from gerund.web.app import STATIC
from gerund.web.guard import MAX_JSON

TOKEN = "a-token-for-the-tests"


def test_only_this_machines_names_and_own_pages_are_answered(viewer):
    """The client is in this process, so these names are only ever header text."""
    for headers, status in [
        ({}, 200),
        ({"Host": "127.0.0.1:9000"}, 200),
        ({"Host": "[::1]:8765"}, 200),
        ({"Origin": "http://localhost:8765", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ]:
        assert viewer.get("/api/items", headers=headers).status_code == status, headers
        assert viewer.post("/api/scan", headers=headers).is_success == (status == 200), headers
    assert viewer.get("/", headers={"Sec-Fetch-Site": "cross-site"}).is_success  # a followed link


def test_a_token_is_needed_everywhere_and_the_link_becomes_a_cookie(start, folder):
    with start(folder, "red", token=TOKEN) as client:
        for address in ("/", "/?token=wrong", "/api/items", "/openapi.json", "/static/app.js"):
            assert client.get(address).status_code == 401
        assert client.get("/api/items", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
        opened = client.get(f"/?token={TOKEN}")
        assert opened.is_success and TOKEN not in str(opened.url)
        assert client.get("/api/items").is_success
        assert client.post("/api/scan", headers={"Origin": "null"}).status_code == 403


def test_only_the_served_folders_files_are_given(start, folder, fake_encoder):
    gerund.index(folder, encoder=fake_encoder)
    with start(folder / "day", "red") as client:
        own = {item["id"] for item in by_name(client).values()}
        assert len(own) == len(client.get("/api/search", params={"q": "red"}).json()) == 3
        for id in (*range(9), -1, 10**30):
            for part in ("", "/file", "/picture"):
                assert client.get(f"/api/items/{id}{part}").status_code == 404 - 204 * (id in own)
        assert client.get("/static/%2e%2e/app.py").status_code == 404
        assert not by_name(client, folder=str(folder / "day two"))


def test_a_photo_named_as_a_page_is_not_served_as_one(start, tmp_path):
    Image.new("RGB", (9, 9), "red").save(page := tmp_path / "page.html", "PNG")
    with start(page, "red") as client:
        reply = client.get(f"/api/items/{by_name(client)['page.html']['id']}/file")
    assert reply.headers["content-type"] == "application/octet-stream"
    assert "default-src 'self'" in reply.headers["content-security-policy"]


def test_requests_past_the_limits_are_refused(viewer):
    assert viewer.put("/api/actions", content=b" " * (MAX_JSON + 1)).status_code == 413
    assert viewer.put("/api/actions", content=iter([b"{}"])).status_code == 411
    for parameters in ({"q": "x" * 1001}, {"q": ""}, {"q": "red", "top": 0}):
        assert viewer.get("/api/search", params=parameters).is_client_error


def test_every_route_is_described(viewer):
    paths = viewer.get("/openapi.json").json()["paths"]
    assert "/api/search" in paths
    assert all(route["description"] for path in paths.values() for route in path.values())


def test_the_pages_name_no_other_site_and_never_write_markup():
    for file in STATIC.rglob("*.*"):
        text = file.read_text(encoding="utf-8").replace("http://www.w3.org/2000/svg", "")
        assert not re.search(r"https?://|innerHTML|outerHTML|insertAdjacentHTML", text), file


def test_a_busy_port_and_a_weak_token_are_explained(gerund_cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in gerund_cli("serve", "--port", taken.getsockname()[1], status=2).stderr
    with pytest.raises(gerund.GerundError, match="16 or more"):
        gerund.serve(token="")


def test_an_address_beyond_loopback_always_gets_a_token(monkeypatch, caplog, fake_encoder):
    """The socket stays on loopback, and is never served."""
    hosts = ("127.0.0.1", "::1", "localhost", "0.0.0.0", "::", "", "192.0.2.1", "my.example")
    assert [server.is_loopback(host) for host in hosts] == [True] * 3 + [False] * 5
    apps = []
    monkeypatch.setattr(server, "is_loopback", lambda host: False)

    async def note_the_app(server, sockets):
        apps.append(server.config.app)

    async def notebook_cell():  # which runs inside an event loop
        gerund.serve(actions="red", port=0, encoder=fake_encoder)

    monkeypatch.setattr(uvicorn.Server, "serve", note_the_app)
    with caplog.at_level("INFO", "gerund"):
        asyncio.run(notebook_cell())
    client = TestClient(apps[0], "http://localhost")
    assert client.get("/").status_code == 401
    assert client.get("/" + re.search(r"\?token=\S{16,}", caplog.text)[0]).is_success
