"""`gerund search`."""

from typing import Annotated

import typer

import gerund
from gerund.cli.options import (
    BoxesOption,
    DetectorOption,
    EncoderOption,
    FastOption,
    Format,
    FormatOption,
    PeopleOption,
    TopOption,
)
from gerund.cli.output import clock, print_records
from gerund.cli.session import finish, session


def search(
    query: Annotated[
        str, typer.Argument(metavar="QUERY", help="Words in any language, or an example photo.")
    ],
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH]...", help="Search only here, after indexing what is new here."
        ),
    ] = None,
    top: TopOption = 20,
    but_not: Annotated[
        list[str] | None,
        typer.Option("--not", "--but-not", metavar="TERM", help="Words or a photo to avoid."),
    ] = None,
    within: Annotated[
        list[str] | None,
        typer.Option("--folder", metavar="DIR", help="Search only here, without indexing."),
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Taken in or after 2024, 2024-06, 2024-06-30."),
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="Taken in or before that year, month or day.")
    ] = None,
    attributes: Annotated[
        list[str] | None,
        typer.Option(
            "--attribute", metavar="VALUE", help="A verb attribute: motion=high, social, legs."
        ),
    ] = None,
    kind: Annotated[
        str | None, typer.Option(metavar="photo|video", help="Only photos, or only videos.")
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(metavar="S", help="Leave out results that score less.")
    ] = None,
    form: FormatOption = Format.table,
    people: PeopleOption = False,
    boxes: BoxesOption = None,
    detector: DetectorOption = None,
    encoder: EncoderOption = None,
    fast: FastOption = False,
) -> None:
    """Find photos and scenes of video, by words or by an example photo.

    \b
    Examples:
      gerund search "feeding a horse" ~/Pictures
      gerund search "riding but not a bicycle" --since 2023
      gerund search example.jpg --attribute motion=high
      gerund search "falling over" ward --people
    """
    with session() as progress:
        results = gerund.search(
            query,
            paths or (),
            top=top,
            but_not=but_not or (),
            within=within or (),
            since=since,
            until=until,
            attributes=attributes or (),
            kind=kind,
            min_score=min_score,
            people=people,
            boxes=boxes,
            detector=detector,
            encoder=encoder,
            fast=fast,
            progress=progress,
        )
    records = [result.to_dict() for result in results]
    from gerund.readers.subjects import SIDES

    who = ["person", *SIDES] if people or boxes else []
    columns = ["score", "start", "end", *who, "path"]
    if form is Format.csv:
        columns = ["path", "score", "start", "end", "warning", *who]
    elif all(result.start is None for result in results):
        columns = ["score", *who, "path"]
    for record in () if form is Format.jsonl else records:
        record |= zip(SIDES, record.get("box", ()), strict=False)
        if form is Format.table:
            record |= {name: clock(record[name]) for name in ("start", "end") if name in record}
    print_records(records, form, columns)
    finish(results.summary)
