"""What routes are handed: the open collection, and files that the browser sends."""

import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Query, Request

from gerund.collection.live import Collection
from gerund.collection.trees import TreeEditor
from gerund.errors import GerundError
from gerund.exports.names import folder_name

UPLOAD = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}
"""OpenAPI's description of a route whose body is a file."""


@dataclass(slots=True)
class Context:
    collection: Collection
    trees: TreeEditor
    exports: Path
    downloads: dict[str, Path] = field(default_factory=dict)
    """The files that this run has exported, by their ids."""


async def _context(request: Request) -> Context:
    return request.app.state.context


async def _collection(request: Request) -> Collection:
    return request.app.state.context.collection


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
Upload = Annotated[Path, Depends(_upload)]
