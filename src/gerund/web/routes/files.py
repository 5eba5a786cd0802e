"""One photo or video, named by its id and never by a path."""

import mimetypes
from typing import Annotated, Any

import anyio
from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel

from gerund.collection import browsing, explaining, pictures
from gerund.media.photos import jpeg_bytes
from gerund.system.threads import usable_cores
from gerund.web.context import Files

router = APIRouter(prefix="/items/{id}", tags=["One file"])

JPEG: dict[int | str, dict[str, Any]] = {200: {"content": {"image/jpeg": {}}}}
# Pictures have threads of their own, so that a screenful of them never holds up a search.
_decoders = anyio.CapacityLimiter(usable_cores())


class Explanation(BaseModel):
    attributes: dict[str, Any] | None
    explanation: dict[str, Any] | None


@router.get("/explanation")
def explanation(collection: Files, id: int) -> Explanation:
    """Why a photo got its answer, in the fields of `gerund explain --grid 0`."""
    result = explaining.explanation(collection, id)
    return Explanation(attributes=result.attributes, explanation=result.explanation)


@router.get("/map", response_class=Response, responses=JPEG)
def painted(collection: Files, id: int, kind: explaining.Map) -> Response:
    """A JPEG of where the encoder looked, or of which parts set the winner above the next."""
    picture = explaining.painted(collection, id, kind)
    return Response(jpeg_bytes(picture, explaining.MAP_SIZE), media_type="image/jpeg")


@router.get("/picture", response_class=Response, responses=JPEG)
async def picture(
    collection: Files,
    id: int,
    size: Annotated[
        int, Query(ge=16, le=4096, description="The longer side.")
    ] = pictures.THUMBNAIL,
    at: Annotated[
        float | None, Query(ge=0, allow_inf_nan=False, description="Seconds into a video.")
    ] = None,
    version: Annotated[str, Query(description="The item's version, to allow caching.")] = "",
) -> Response:
    """An upright JPEG of a photo or of a video's frame, without its metadata."""
    jpeg = await anyio.to_thread.run_sync(
        pictures.picture, collection, id, size, at, limiter=_decoders
    )
    keep = {"Cache-Control": "private, max-age=604800, immutable"} if version else {}
    return Response(jpeg, media_type="image/jpeg", headers=keep)


@router.get("/file", response_class=FileResponse, responses={200: {"content": {"video/*": {}}}})
def file(collection: Files, id: int) -> FileResponse:
    """The file itself, with support for ranges."""
    item = browsing.file_on_disk(collection, id)
    # A photo may be called page.html, and must not be opened as one.
    guess = mimetypes.guess_type(item.path)[0] or ""
    harmless = guess.startswith(("video/", "image/")) and "xml" not in guess
    return FileResponse(item.path, media_type=guess if harmless else "application/octet-stream")
