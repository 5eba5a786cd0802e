"""`gerund index`."""

from pathlib import Path
from typing import Annotated

import typer

import gerund
from gerund.cli.options import (
    BoxesOption,
    DetectorOption,
    EncoderOption,
    FastOption,
    Paths,
    PeopleOption,
)
from gerund.cli.session import finish, session


def index(
    paths: Paths,
    vectors: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Ready vectors: Parquet, or an .npz of paths and vectors."
        ),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Encode on a Ray cluster. PATH may then be a URL, such as s3://b/p.",
        ),
    ] = None,
    shards: Annotated[
        str | None,
        typer.Option(
            metavar="DIR", help="Keep the cluster's Parquet shards in this folder or URL."
        ),
    ] = None,
    people: PeopleOption = False,
    boxes: BoxesOption = None,
    detector: DetectorOption = None,
    encoder: EncoderOption = None,
    fast: FastOption = False,
) -> None:
    """Add photos and videos to the library, for quick tagging and search.

    \b
    Examples:
      gerund index ~/Pictures
      gerund index photos --vectors photos.npz
    """
    with session() as progress:
        summary = gerund.index(
            paths,
            vectors=vectors,
            cluster=cluster,
            shards=shards,
            people=people,
            boxes=boxes,
            detector=detector,
            encoder=encoder,
            fast=fast,
            progress=progress,
        )
    finish(summary)
