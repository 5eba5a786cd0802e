"""`gerund tag`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

import gerund
from gerund.cli.options import (
    ActionsFileOption,
    ActionsOption,
    EncoderOption,
    FastOption,
    Format,
    FormatOption,
    Paths,
    RecognizerOption,
    StrictnessOption,
    TopOption,
    action_list,
)
from gerund.cli.output import clock, print_records, printable
from gerund.cli.session import finish, say, session

if TYPE_CHECKING:
    from gerund.model.result import Result

NONE = "(none of these)"
_WIDEST = 36
_ATTRIBUTES = ["motion", "social", "body"]


def tag(
    paths: Paths,
    actions: ActionsOption = None,
    actions_file: ActionsFileOption = None,
    recognizer: RecognizerOption = None,
    top: TopOption = 5,
    strictness: StrictnessOption = 0.5,
    multi: Annotated[
        bool,
        typer.Option("--multi", help="Allow several actions at once, each with its own score."),
    ] = False,
    regions: Annotated[
        bool, typer.Option("--regions", help="Also score crops, and say where each action is.")
    ] = False,
    attributes: Annotated[
        bool,
        typer.Option("--attributes", help="Add each photo's motion, social and body attributes."),
    ] = False,
    encoder: EncoderOption = None,
    fast: FastOption = False,
    form: FormatOption = Format.table,
) -> None:
    """Name what people are doing in photos, and when in videos.

    \b
    Examples:
      gerund tag ~/Pictures
      gerund tag ~/Pictures --actions "reading, cooking, riding a bike"
      gerund tag clip.mp4 --actions-file actions.txt --format jsonl
    """
    from gerund.model.result import ROW_COLUMNS

    with session() as progress:
        stream = gerund.iter_tags(
            paths,
            action_list(actions, actions_file),
            recognizer=recognizer,
            top=top,
            strictness=strictness,
            multi=multi,
            regions=regions,
            attributes=attributes,
            encoder=encoder,
            fast=fast,
            progress=progress,
        )
        top = min(top, len(stream.actions))
        extras = [*["regions"] * regions, *_ATTRIBUTES * attributes]
        width = max(len(NONE), *(min(len(action.name), _WIDEST) for action in stream.actions))
        if form is Format.table:
            columns = ["action", "score", "path", *["next best"] * (top > 1), *extras]
            widths = {"action": width + 2, "path": max(map(len, paths)) + 18, "next best": 40}
            print_records(stream, form, columns, _table_rows, widths)
        elif form is Format.csv:
            ranks = [f"{cell}_{rank}" for rank in range(1, top + 1) for cell in ("name", "score")]
            print_records(stream, form, [*ROW_COLUMNS, *extras, *ranks], _csv_rows)
        else:
            print_records((result.to_dict() for result in stream), form, [])
    finish(stream.summary, errors_shown=form is Format.table)


def _csv_rows(result: "Result") -> Iterator[dict[str, Any]]:
    ranked: dict[str, Any] = {}
    for rank, scored in enumerate(result.actions or (), 1):
        ranked |= {f"name_{rank}": scored.name, f"score_{rank}": scored.score}
    for row in result.rows():
        yield row if result.segments else row | ranked | _extras(result)


def _table_rows(result: "Result") -> Iterator[dict[str, Any]]:
    if result.error:
        say(printable(f"{result.path}: {result.error}"))
        return
    if result.warning:
        say(printable(f"{result.path}: {result.warning}"))
    answer = " + ".join(result.present or ()) or result.action or NONE
    others = [x for x in result.actions or () if x.name not in (result.present or (result.action,))]
    yield {
        "action": answer,
        "score": "yours" if result.corrected else result.answer_score,
        "path": result.path,
        "next best": ", ".join(f"{x.name} {x.score:.2f}" for x in others if x.score >= 0.005),
        **_extras(result),
    }
    for part in result.segments or ():
        span = f"  {clock(part.start)} to {clock(part.end)}"
        yield {"action": f"  {part.action or NONE}", "score": part.score, "path": span}


def _extras(result: "Result") -> dict[str, str]:
    boxes = (
        f"{x.action} at {' '.join(f'{side:.2f}' for side in x.box)}" for x in result.regions or ()
    )
    cells = {"regions": "; ".join(boxes)}
    for group, read in (result.attributes or {}).items():
        cells[group] = read["value"] if isinstance(read["value"], str) else "+".join(read["value"])
    return cells
