"""Running the app on an address."""

import logging
import os
import re
import secrets
import socket
import threading
import webbrowser
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import platformdirs

from gerund.answering.recognising import RecognizerChoice
from gerund.collection.live import Collection
from gerund.collection.pictures import draw_first_screen
from gerund.collection.starting import take_given
from gerund.errors import GerundError
from gerund.library.workspace import Looking
from gerund.readers.actions import ActionList
from gerund.web.guard import is_loopback

if TYPE_CHECKING:
    import uvicorn

Place = str | os.PathLike[str]

logger = logging.getLogger("gerund")


def serve(
    paths: Place | Iterable[Place] = (),
    actions: ActionList | None = None,
    *,
    port: int = 8765,
    host: str = "127.0.0.1",
    token: str | None = None,
    browser: bool = False,
    tree: Place | None = None,
    exports: Place | None = None,
    recognizer: RecognizerChoice = None,
    closed: bool = False,
    **looking: Unpack[Looking],
) -> None:
    """Run the web app until interrupted, over some folders or else the whole library.

    Port 0 takes any free port; the address is logged. A `host` that other machines can reach needs
    a token, and one is made if none is given. `browser` opens the app in the usual browser.
    `encoder`, `fast`, `best`, `closed`, `people`, `boxes` and `detector` are as for `tag`.
    """
    if "progress" in looking:
        raise TypeError("serve has no option 'progress'. The app shows its own.")
    if token is None and not is_loopback(host):
        token = secrets.token_urlsafe(24)
    if token is not None and not re.fullmatch(r"[A-Za-z0-9_.~-]{16,}", token):
        raise GerundError("The token must be 16 or more letters, digits, dashes or underscores.")
    folder = Path(exports or platformdirs.user_documents_path() / "Gerund").expanduser().absolute()
    with _listen(host, port) as listener:
        collection = Collection(paths, recognizer, closed, folder, **looking)
        take_given(collection, actions, None if tree is None else Path(tree).expanduser())
        draw_first_screen(collection)
        server = _server(collection, folder, token)
        address = _address(listener) + (f"?token={token}" if token else "")
        # On a thread of its own, as this one may have an event loop already, as in a notebook.
        with collection, ThreadPoolExecutor(1) as thread, suppress(KeyboardInterrupt):
            try:
                serving = thread.submit(server.run, [listener])
                logger.info("Gerund is at %s (press Ctrl+C to stop)", address)
                if browser:
                    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
                while wait([serving], 0.5).not_done:  # Windows cannot interrupt one long wait
                    pass
                serving.result()
            finally:
                server.should_exit = True


def _server(collection: Collection, exports: Path, token: str | None) -> "uvicorn.Server":
    """The imports are half of a launch, and wait until a wrong call has been refused."""
    import uvicorn

    from gerund.web.app import make_app
    from gerund.web.context import Context

    settings = uvicorn.Config(
        make_app(Context(collection, exports), token),
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=2,  # a paused video keeps its request open
    )
    return uvicorn.Server(settings)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise GerundError(
            f"Cannot listen on {host}, port {port}: {cause}. "
            "Choose another --port, or --port 0 for any free one."
        ) from error
    # Connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
