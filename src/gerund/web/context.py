"""What routes are handed: the open collection, the way to edit it, and uploaded files."""

import json
import tempfile
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, Header, Query, Request, Response

from gerund.collection.editing import Change, edit
from gerund.collection.live import Collection
from gerund.errors import GerundError
from gerund.exports.names import folder_name, legible
from gerund.library.history import Edit

UPLOAD = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}
"""OpenAPI's description of a route whose body is a file."""


@dataclass(slots=True)
class Context:
    collection: Collection
    exports: Path
    downloads: dict[str, Path] = field(default_factory=dict)
    """The files that this run has exported, by their ids."""


async def _context(request: Request) -> Context:
    return request.app.state.context


async def _collection(request: Request) -> Collection:
    return request.app.state.context.collection


Apply = Callable[[Callable[[], Change]], Edit]


async def _editor(
    request: Request,
    response: Response,
    idempotency_key: Annotated[
        str | None,
        Header(max_length=200, description="A request that repeats a key counts once."),
    ] = None,
) -> Apply:
    collection = request.app.state.context.collection

    def apply(plan: Callable[[], Change]) -> Edit:
        done = edit(collection, idempotency_key, plan)
        told = {"id": done.id, "kind": done.kind, "message": legible(done.message)}
        response.headers["Gerund-Edit"] = quote(json.dumps(told, ensure_ascii=False))
        if done.things:
            collection.settle()
        return done

    return apply


async def _upload(
    request: Request,
    name: Annotated[str, Query(max_length=255, description="The file's name, for its ending.")],
) -> AsyncIterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, folder_name(name[-50:]))
        with path.open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        try:
            yield path
        except GerundError as error:  # the user knows the file by its own name
            raise GerundError(str(error).replace(str(path), name)) from error


App = Annotated[Context, Depends(_context)]
Files = Annotated[Collection, Depends(_collection)]
Editor = Annotated[Apply, Depends(_editor)]
Seen = Annotated[
    str | None, Query(description="The revision that you saw. If it is old, the reply is 409.")
]
Upload = Annotated[Path, Depends(_upload)]
