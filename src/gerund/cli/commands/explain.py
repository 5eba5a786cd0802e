"""`gerund explain`."""

import hashlib
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import gerund
from gerund.cli.commands.tag import NONE
from gerund.cli.options import (
    ActionsFileOption,
    ActionsOption,
    EncoderOption,
    FastOption,
    Format,
    FormatOption,
    RecognizerOption,
    StrictnessOption,
    TopOption,
    action_list,
)
from gerund.cli.output import print_records, printable
from gerund.cli.session import say, session

if TYPE_CHECKING:
    from gerund.model.result import Result

_TABLE_GROUPS = ("motion", "social", "body", "aspect", "duration")


def explain(
    photo: Annotated[str, typer.Argument(metavar="PHOTO", help="One photo.")],
    actions: ActionsOption = None,
    actions_file: ActionsFileOption = None,
    recognizer: RecognizerOption = None,
    top: TopOption = 3,
    strictness: StrictnessOption = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.png", help="Where to save the picture, in place of the cache."),
    ] = None,
    grid: Annotated[
        int,
        typer.Option(metavar="N", help="Cover parts of an N x N grid in turn. 0 skips this."),
    ] = 5,
    encoder: EncoderOption = None,
    fast: FastOption = False,
    form: FormatOption = Format.table,
) -> None:
    """Show why a photo gets its answer, with a picture of where the encoder looked.

    \b
    Examples:
      gerund explain park.jpg
      gerund explain park.jpg --actions "running, walking, sitting" --out why.png
    """
    from gerund.system.folders import cache_folder

    name = hashlib.sha256(os.fsencode(Path(photo).absolute())).hexdigest()[:12]
    with session() as progress:
        result = gerund.explain(
            photo,
            action_list(actions, actions_file),
            recognizer=recognizer,
            top=top,
            strictness=strictness,
            grid=grid,
            picture=out or cache_folder() / "explanations" / f"{name}.png",
            encoder=encoder,
            fast=fast,
            progress=progress,
        )
    if form is Format.jsonl:
        print_records([result.to_dict()], form, [])
    elif result.explanation and form is Format.csv:
        groups = next(iter(result.explanation["action_attributes"].values()))
        print_records(_attribute_rows(result), form, ["action", "score", *groups])
        say(f"Picture: {result.explanation['picture']}")
    elif result.explanation:
        yours = " (your correction; the model's reasons follow)" if result.corrected else ""
        _show(f"{result.path}: {result.action or NONE}{yours}", "")
        print_records(_attribute_rows(result), form, ["action", "score", *_TABLE_GROUPS])
        _show_margin(result.explanation)
        _show("", f"Picture: {result.explanation['picture']}")
    if result.error:
        say(printable(f"{result.path}: {result.error}"))
        raise typer.Exit(1)


def _attribute_rows(result: "Result") -> Iterator[dict[str, Any]]:
    def cells(described: dict[str, Any]) -> dict[str, str]:
        values = {group: each["value"] for group, each in described.items()}
        return {
            group: v if isinstance(v, str) else ", ".join(v) or "none likely"
            for group, v in values.items()
        }

    if result.attributes:
        yield {"action": "(read from the photo)", **cells(result.attributes)}
    own = (result.explanation or {})["action_attributes"]
    for scored in result.actions or ():
        yield {"action": scored.name, "score": scored.score, **cells(own[scored.name])}


def _show_margin(explanation: dict[str, Any]) -> None:
    if "winner" not in explanation:
        return
    names = {side: explanation[side] for side in ("winner", "runner_up")}
    lead = explanation["log_odds"]
    times = f"{math.exp(lead):,.1f}" if lead < math.log(1000) else "over 1,000"
    _show(
        "",
        f'"{names["winner"]}" is {times} times as likely as "{names["runner_up"]}", '
        f"a lead of {lead:.2f} in log odds.",
    )
    if "terms" in explanation:
        terms = sorted(explanation["terms"].items(), key=lambda term: -abs(term[1]))
        _show(f"That lead is the sum of: {', '.join(f'{n} {size:+.2f}' for n, size in terms)}.")
    if "occlusion" in explanation:
        fall = explanation["occlusion"]["fall"]
        left, top, right, bottom = explanation["occlusion"]["box"]
        _show(
            f"Covering the part {left:.0%} to {right:.0%} across and {top:.0%} to {bottom:.0%} "
            f"down lowers it most, by {fall:.2f}{', which reverses the order' * (fall > lead)}."
            if fall > 0.005
            else "Covering any one part of the photo does not lower it."
        )
    if explanation.get("contrasts"):
        _show("", "Where their attributes differ. This is a separate reading, not the cause:", "")
        rows = (
            {**each, "attribute": f"{each['group']}: {each['value']}"}
            | {"photo is nearer": names.get(each["nearer"], "neither")}
            for each in explanation["contrasts"]
        )
        columns = ["attribute", "winner", "runner_up", "photo", "photo is nearer"]
        print_records(rows, Format.table, columns)
    elif "contrasts" in explanation:
        _show("Their attributes are much the same, so those do not tell them apart.")


def _show(*lines: str) -> None:
    for line in lines:
        typer.echo(printable(line))
