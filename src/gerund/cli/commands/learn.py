"""`gerund learn`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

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
from gerund.cli.output import print_records
from gerund.cli.session import finish, say, session


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help)


def learn(
    out: Annotated[Path, _option("--out", "FILE", "Where to save the recognizer.")],
    examples: Annotated[
        Path | None,
        typer.Argument(
            metavar="[EXAMPLES]", help="A folder per action, or a CSV of path,action[,start,end]."
        ),
    ] = None,
    actions: ActionsOption = None,
    actions_file: ActionsFileOption = None,
    negatives: Annotated[
        Path | None, _option("--negatives", "DIR", "Photos that show none of the actions.")
    ] = None,
    method: Annotated[
        str | None,
        _option(
            "--method",
            "M",
            "With EXAMPLES: examples (the default), lookup, embedding, joint, dap, eszl or devise. "
            "With --captions: correction (the default), alignment, svm, devise or vsa.",
        ),
    ] = None,
    captions: Annotated[
        Path | None, _option("--captions", "FILE", "Learn from captioned photos, with no labels.")
    ] = None,
    images: Annotated[Path | None, _option("--images", "DIR", "The captions' photos.")] = None,
    steps: Annotated[int | None, _option("--steps", "N", "Captions: training steps.")] = None,
    fine_tune: Annotated[
        bool, typer.Option("--fine-tune", help="Train the encoder too, by the method's own loss.")
    ] = False,
    epochs: Annotated[
        int | None, _option("--epochs", "N", "Attribute methods: how long to --fine-tune (3).")
    ] = None,
    train_encoder: Annotated[
        int | None,
        _option("--train-encoder", "EPOCHS", "Attribute methods: first train the whole ResNet."),
    ] = None,
    attributes: Annotated[
        str | None, _option("--attributes", "KIND", "Attribute methods: predicted, gold or both.")
    ] = None,
    verb_data: Annotated[
        Path | None, _option("--verb-data", "DIR", "Attribute methods: the gold table's folder.")
    ] = None,
    word_vectors: Annotated[
        str | None, _option("--word-vectors", "FILE", "A file in GloVe's format, or 'spacy'.")
    ] = None,
    hubness: Annotated[
        bool | None,
        typer.Option(
            "--hubness-correction/--no-hubness-correction",
            help="Attribute methods: mark down actions that win too often (on by default).",
        ),
    ] = None,
    seed: Annotated[int | None, _option("--seed", "N", "Attribute methods: the seed.")] = None,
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
    options = {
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
        learned = gerund.learn(
            examples,
            out,
            actions=action_list(actions, actions_file),
            negatives=negatives,
            captions=captions,
            method=method,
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
