"""`gerund reproduce concept-trees`."""

from pathlib import Path
from typing import Annotated

import typer

from gerund.cli.experiments import print_experiment
from gerund.cli.options import DataOption, Format, FormatOption
from gerund.cli.session import session


def reproduce_concept_trees(
    data: DataOption = None,
    visual_genome: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Build the paper's task from a Visual Genome download."),
    ] = None,
    encoder: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Use this one, in place of SigLIP 2 and then VGG-16."),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many times to train each method.")] = 3,
    steps: Annotated[
        int | None, typer.Option(min=1, help="The most batches in a stage. Validation may stop it.")
    ] = None,
    fine_tune: Annotated[
        bool, typer.Option("--fine-tune", help="Train VGG-16 or a ResNet too. It wants a GPU.")
    ] = False,
    word_vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A file in GloVe's format, or 'spacy'.")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Measure Gao and Nevatia's four ablations and three baselines, beside the plain prompt.

    \b
    Examples:
      gerund reproduce concept-trees --data data
      gerund reproduce concept-trees --visual-genome vg --encoder timm/vgg16.tv_in1k --fine-tune
    """
    from gerund.papers.gao_nevatia.experiment import VGG16, concept_tree_table

    with session() as progress:
        rows = concept_tree_table(
            data,
            visual_genome=visual_genome,
            encoders=encoder or (None, VGG16),
            seeds=seeds,
            steps=steps,
            fine_tune=fine_tune,
            vectors=word_vectors,
            progress=progress,
        )
        figures = ["map", "raw_map", "recall_at_1", "recall_at_5"]
        print_experiment(rows, form, figures, ["encoder", "test"])
