"""`gerund learn`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import gerund
from gerund.cli.options import (
    ActionsFileOption,
    ActionsOption,
    BoxesOption,
    DetectorOption,
    EncoderOption,
    FastOption,
    Format,
    FormatOption,
    PeopleOption,
    action_list,
)
from gerund.cli.output import print_records
from gerund.cli.session import finish, say, session


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help)


def _research(name: str) -> Any:
    """An option of the papers' methods, which only their pages of the manual describe."""
    return typer.Option(name, hidden=True)


def learn(
    out: Annotated[Path, _option("--out", "FILE", "Where to save the recognizer.")],
    examples: Annotated[
        Path | None,
        typer.Argument(metavar="[EXAMPLES]", help="Your labels, as `gerund eval` takes them."),
    ] = None,
    actions: ActionsOption = None,
    actions_file: ActionsFileOption = None,
    negatives: Annotated[
        Path | None, _option("--negatives", "DIR", "Photos that show none of the actions.")
    ] = None,
    people: PeopleOption = False,
    boxes: BoxesOption = None,
    detector: DetectorOption = None,
    captions: Annotated[
        Path | None, _option("--captions", "FILE", "Learn from captioned photos, with no labels.")
    ] = None,
    images: Annotated[Path | None, _option("--images", "DIR", "The captions' photos.")] = None,
    method: Annotated[str | None, _research("--method")] = None,
    steps: Annotated[int | None, _research("--steps")] = None,
    fine_tune: Annotated[bool, _research("--fine-tune")] = False,
    epochs: Annotated[int | None, _research("--epochs")] = None,
    train_encoder: Annotated[int | None, _research("--train-encoder")] = None,
    attributes: Annotated[str | None, _research("--attributes")] = None,
    verb_data: Annotated[Path | None, _research("--verb-data")] = None,
    word_vectors: Annotated[str | None, _research("--word-vectors")] = None,
    hubness: Annotated[
        bool | None, _research("--hubness-correction/--no-hubness-correction")
    ] = None,
    seed: Annotated[int | None, _research("--seed")] = None,
    encoder: EncoderOption = None,
    fast: FastOption = False,
    form: FormatOption = Format.table,
) -> None:
    """Teach Gerund your actions, from one or more photos of each, from video, or from captions.

    \b
    Examples:
      gerund learn labelled/ --out mine.gerund
      gerund learn labels.csv --negatives empty-rooms/ --actions "sleeping" --out mine.gerund
      gerund learn --captions captions.csv --images photos/ --actions "surfing" --out c.gerund
      gerund tag ~/Pictures --recognizer mine.gerund
    """
    if epochs is not None and (captions or not fine_tune):
        raise gerund.GerundError("--epochs goes with EXAMPLES and --fine-tune. Leave it out.")
    tuning = True if captions else 3 if epochs is None else epochs
    options: dict[str, Any] = {
        "images": images,
        "steps": steps,
        "fine_tune": tuning if fine_tune else None,
        "train_encoder": train_encoder,
        "attributes": attributes,
        "verb_data": verb_data,
        "word_vectors": word_vectors,
        "correct_hubness": hubness,
        "seed": seed,
    }
    with session() as progress:
        learned: Any = gerund.learn(
            examples,
            out,
            actions=action_list(actions, actions_file),
            negatives=negatives,
            captions=captions,
            method=method,
            people=people,
            boxes=boxes,
            detector=detector,
            encoder=encoder,
            fast=fast,
            progress=progress,
            **{name: value for name, value in options.items() if value is not None},
        )
    if captions:
        print_records(map(asdict, learned.matches), form, ["action", "nodes", "photos"], _match_row)
    else:
        record = learned.to_dict()
        print_records([record], form, [name for name in record if record[name] is not None])
    say(f"Saved {out}. Use it with: gerund tag PATH --recognizer {out}")
    finish(learned.summary)


def _match_row(match: dict[str, Any]) -> list[dict[str, Any]]:
    nodes = "; ".join(match["nodes"][:4]) or "unmatched"
    return [match | {"nodes": nodes, "photos": len(match["photos"])}]
