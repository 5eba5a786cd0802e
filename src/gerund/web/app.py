"""The app's routes, pages and errors, put together."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from gerund.collection.catalogue import NotFound
from gerund.collection.editing import Stale
from gerund.errors import GerundError, UnreadableFile
from gerund.exports.names import legible
from gerund.version import VERSION
from gerund.web.context import Context
from gerund.web.guard import Guard
from gerund.web.routes import (
    actions,
    browse,
    details,
    exports,
    files,
    history,
    people,
    review,
    status,
    tree,
)

STATIC = Path(__file__).parent / "static"
UPLOADS = frozenset(
    {"/api/actions/file", "/api/tree/file", "/api/tree/captions", "/api/corrections/file"}
)

# Windows takes these from its registry, where they are often wrong, and modules then fail to load.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")
mimetypes.add_type("image/svg+xml", ".svg")


class Failure(BaseModel):
    detail: str


def make_app(context: Context, token: str | None = None) -> FastAPI:
    app = FastAPI(
        title="Gerund",
        version=VERSION,
        description="Everything that the app does, for your own programs. An error is an object "
        "whose detail names the cause and the way out.",
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN
        redoc_url=None,
        # Else an environment variable meant for other programs could send queries to a collector.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        responses={"4XX": {"model": Failure, "description": "The request cannot be met."}},
    )
    app.state.context = context
    for part in (browse, details, files, people, status, actions, review, tree, history, exports):
        app.include_router(part.router, prefix="/api")
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guard, token=token, upload_paths=UPLOADS)

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def reference() -> RedirectResponse:
        return RedirectResponse("/#/reference")

    @app.exception_handler(GerundError)
    async def refused(request: Request, error: GerundError) -> JSONResponse:
        missing = isinstance(error, NotFound | UnreadableFile)
        code = 409 if isinstance(error, Stale) else 404 if missing else 400
        return JSONResponse({"detail": legible(str(error))}, code)

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        faults = (f"{'.'.join(map(str, x['loc']))}: {x['msg']}." for x in error.errors()[:5])
        return JSONResponse({"detail": legible(" ".join(faults))}, 422)

    return app
