"""Exports. The server chooses where they go, so a request can write nowhere else."""

import secrets

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from gerund.api.exporting import KINDS
from gerund.collection import exporting
from gerund.collection.catalogue import NotFound
from gerund.web.context import App
from gerund.web.shapes import Text, Unreadable

router = APIRouter(prefix="/exports", tags=["Export"])


class Kind(BaseModel):
    name: str
    about: str
    needs_video: bool
    needs_people: bool
    sidecars: bool = Field(description="Whether it may go beside the photos.")


class Kinds(BaseModel):
    folder: Text
    kinds: list[Kind]


class NewExport(BaseModel):
    kind: str = Field(description="As `gerund export --to` takes it.")
    beside: bool = Field(False, description="Merge XMP keywords into sidecars beside the photos.")


class Exported(BaseModel):
    path: Text
    items: int
    left_out: list[Unreadable] = Field(description="The first 100 files that could not go in.")
    left_out_count: int
    download: str | None = Field(description="Where to fetch it, if it is one file.")


@router.get("")
def kinds(app: App) -> Kinds:
    """The kinds of export, and the folder that they go to."""
    listed = [
        Kind(
            name=name,
            about=x.about,
            needs_video=x.needs_video,
            needs_people=x.needs_people,
            sidecars=name in exporting.SIDECARS,
        )
        for name, x in KINDS.items()
    ]
    return Kinds(folder=str(app.exports), kinds=listed)


@router.post("")
def export(app: App, new: NewExport) -> Exported:
    """Export every file's answer, with the corrections, to a new folder."""
    done = exporting.export(app.collection, new.kind, app.exports, new.beside)
    download = None
    if done.path.is_file():
        app.downloads[id := secrets.token_hex(8)] = done.path
        download = f"/api/exports/{id}"
    return Exported(
        path=str(done.path),
        items=done.items,
        left_out=list(map(Unreadable.of, done.summary.errors[:100])),
        left_out_count=len(done.summary.errors),
        download=download,
    )


@router.get("/{id}", response_class=FileResponse)
def download(app: App, id: str) -> FileResponse:
    """A file that this run of the server has exported."""
    if (path := app.downloads.get(id)) is None or not path.is_file():
        raise NotFound("This export is no longer here. Export again.")
    return FileResponse(path, filename=path.name)
