"""`gerund reproduce attributes`."""

from pathlib import Path
from typing import Annotated

import typer

from gerund.cli.experiments import print_experiment
from gerund.cli.options import DataOption, Format, FormatOption
from gerund.cli.session import session


def reproduce_attributes(
    data: DataOption = None,
    methods: Annotated[
        list[str] | None,
        typer.Option("--method", metavar="NAME", help="Only this row. May be repeated."),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Runs of each neural model.")] = 3,
    word_vectors: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A file in GloVe's format, or 'spacy'."),
    ] = None,
    dictionary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A CSV of word,definition to pretrain the GRU on."),
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Predict verbs' attributes from text: Zellers and Choi's Table 1.

    Without --data, the verbs come from their authors' repository and the word vectors from spaCy.

    \b
    gerund reproduce attributes --data data
    gerund reproduce attributes --method glove --word-vectors glove.840B.300d.txt
    """
    from gerund.papers.zellers_choi.attributes import Table1
    from gerund.papers.zellers_choi.attributes_sources import Sources

    with session() as progress:
        table = Table1(Sources(data, word_vectors, dictionary), seeds, progress)
        print_experiment(table.rows(methods or ()), form, ("macro", "micro"), ("coverage",))
