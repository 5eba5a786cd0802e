"""Who may talk to the server: this machine's own pages and programs, or those with the token."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 256 * 2**20
MAX_JSON = 4 * 2**20

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",  # no other site may embed a photo
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    """Refuses a request before any route sees it, and adds HEADERS to every response."""

    def __init__(self, app: ASGIApp, token: str | None, upload_paths: frozenset[str]) -> None:
        self.app, self.token, self.upload_paths = app, token, upload_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (answer or self.app)(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        headers, host = request.headers, request.headers.get("host", "")
        # A site that points its own name at this machine still sends that name as the Host.
        # It cannot know a token, so with one, the server may go by any name.
        if self.token is None and not is_loopback(_name_in(host)):
            return _refuse(403, "Gerund answers only at localhost. See `gerund serve --help`.")
        own_origin = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        # Browsers send no Origin for an image or a script, but they do say which site asks.
        own_site = headers.get("sec-fetch-site") in (None, "none", "same-origin")
        opens_app = request.method == "GET" and request.scope["path"] == "/"
        if not (own_origin and (own_site or opens_app)):
            return _refuse(403, "Gerund does not answer requests from other sites' pages.")
        if self.token is not None and (answer := self._ask_for_token(request, self.token)):
            return answer
        if "transfer-encoding" in headers:
            return _refuse(411, "Send the request with a Content-Length.")
        limit = MAX_BODY if request.scope["path"] in self.upload_paths else MAX_JSON
        if int(headers.get("content-length", 0)) > limit:
            return _refuse(413, f"The request is over the limit of {limit >> 20} MB.")
        return None

    def _ask_for_token(self, request: Request, token: str) -> Response | None:
        def matches(given: str | None) -> bool:
            return secrets.compare_digest((given or "").encode(), token.encode())

        cookie = f"gerund-{request.scope['server'][1]}"  # browsers share cookies between ports
        if request.scope["path"] == "/" and matches(request.query_params.get("token")):
            response = RedirectResponse("/", 303)  # takes the token out of the address bar
            response.set_cookie(cookie, token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if matches(bearer) or matches(request.cookies.get(cookie)):
            return None
        refusal = _refuse(401, "This server needs its token. Open the address that it printed.")
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _refuse(status: int, reason: str) -> Response:
    return JSONResponse({"detail": reason}, status)
