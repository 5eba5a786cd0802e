"""`gerund discover`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import gerund
from gerund.cli.options import (
    ActionsFileOption,
    ActionsOption,
    EncoderOption,
    FastOption,
    Format,
    FormatOption,
    action_list,
)
from gerund.cli.output import Record, print_records
from gerund.cli.session import finish, session

if TYPE_CHECKING:
    from gerund.model.trees import Node


def discover(
    captions: Annotated[
        Path,
        typer.Argument(
            metavar="CAPTIONS", help="A caption file, or a folder of photos that carry their own."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="TREE.json", help="Where to write the tree.")],
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The photos, if not beside the captions.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The page, if not beside the tree.")
    ] = None,
    actions: ActionsOption = None,
    actions_file: ActionsFileOption = None,
    min_photos: Annotated[
        int | None,
        typer.Option(min=1, help="The fewest photos for a concept: 2 to 30, by the folder's size."),
    ] = None,
    visualness: Annotated[
        float, typer.Option(min=0, max=1, help="How well a concept's photos must stand out.")
    ] = 0.55,
    word_vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A file in GloVe's format, or 'spacy'.")
    ] = None,
    encoder: EncoderOption = None,
    fast: FastOption = False,
    form: FormatOption = Format.table,
) -> None:
    """Find the actions in captioned photos, as a tree and a page to browse.

    With a list of actions, the page also shows what each of them matches in the tree.

    \b
    Examples:
      gerund discover captions.csv --images photos --out tree.json
      gerund discover ~/Pictures --out tree.json
    """
    with session() as progress:
        found = gerund.discover(
            captions,
            images=images,
            out=out,
            html=html,
            actions=action_list(actions, actions_file),
            min_photos=min_photos,
            visualness=visualness,
            word_vectors=word_vectors,
            encoder=encoder,
            fast=fast,
            progress=progress,
        )
    records = _records(found.tree, None, 0)
    if form is Format.table:
        indented = ({**each, "name": "  " * each["level"] + each["name"]} for each in records)
        print_records(indented, form, ["name", "photos", "visualness"])
    else:
        print_records(records, form, ["name", "parent", "level", "photos", "visualness"])
    finish(found.summary)


def _records(node: "Node", parent: str | None, level: int) -> Iterator[Record]:
    facts = {"photos": len(node.images), "visualness": node.visualness}
    yield {"name": node.name, "parent": parent, "level": level, **facts}
    for child in node.children:
        yield from _records(child, node.name, level + 1)
