"""`gerund verb`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gerund.cli.options import Format, FormatOption
from gerund.cli.output import Record, print_records, printable
from gerund.cli.session import say
from gerund.errors import GerundError


def verb(
    phrases: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PHRASE...", help="Actions in English. Quote each of several words."
        ),
    ] = None,
    definition: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What a single phrase means.")
    ] = None,
    actions_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="More phrases: one a line, or a CSV column 'action'."),
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Say what an action involves: its motion, duration, body parts, company and effects.

    \b
    gerund verb sprinting "sat down" "playing chess"
    gerund verb yeet --definition "to throw something hard and fast"
    """
    from gerund.api.verbs import verb as describe_phrases

    phrases = list(phrases or ())
    if actions_file is not None:
        from gerund.readers.actions import to_actions

        phrases += [action.name for action in to_actions(actions_file)]
    if not phrases:
        raise GerundError('Give a phrase, such as: gerund verb "riding a horse"')
    results = describe_phrases(phrases, definition)
    columns = ["phrase", "action", "group", "value", "probability"]
    flatten = _table_rows if form is Format.table else _rows
    print_records((result.to_dict() for result in results), form, columns, flatten)
    for result in results:
        if result.warning:
            say(printable(f"{result.phrase}: {result.warning}"))
    if len(phrases) > 1 and {"a", "an", "the"} & {*phrases}:
        say('Each word was read alone. Put quotes around a phrase: gerund verb "riding a horse"')


def _rows(record: Record) -> list[dict[str, Any]]:
    return [
        {**record, **answer, "group": group, "value": _joined(answer["value"])}
        for group, answer in record["attributes"].items()
    ]


def _table_rows(record: Record) -> list[dict[str, Any]]:
    first, *rest = _rows(record)
    return [first, *(row | {"phrase": None, "action": None} for row in rest)]


def _joined(value: str | list[str]) -> str:
    return value if isinstance(value, str) else ", ".join(value) or "none"
