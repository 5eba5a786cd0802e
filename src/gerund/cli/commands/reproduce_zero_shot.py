"""`gerund reproduce zero-shot`."""

from pathlib import Path
from typing import Annotated

import typer

from gerund.cli.options import DataOption, EncoderOption, Format, FormatOption
from gerund.cli.session import finish, session
from gerund.errors import GerundError

_FIGURES = ("top1", "top5", "top1_corrected", "hub_share", "hub_share_corrected")


def reproduce_zero_shot(
    data: DataOption = None,
    encoder: EncoderOption = None,
    method: Annotated[
        list[str] | None,
        typer.Option("--method", metavar="M", help="Run only this method. May be repeated."),
    ] = None,
    splits: Annotated[int, typer.Option(min=1, help="How many random splits by verb.")] = 5,
    seed: Annotated[int, typer.Option(min=0, help="The first split's seed.")] = 0,
    word_vectors: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A file in GloVe's format, or 'spacy'."),
    ] = None,
    train_encoder: Annotated[
        int, typer.Option(min=0, metavar="EPOCHS", help="First train the ResNet on seen verbs.")
    ] = 0,
    fine_tune: Annotated[
        int, typer.Option(min=0, metavar="EPOCHS", help="Fine-tune the ResNet's last block.")
    ] = 0,
    form: FormatOption = Format.table,
) -> None:
    """Zellers and Choi's Table 2: photos of verbs that were not trained on.

    Runs on ResNet-50 and on the default encoder, unless --encoder names one. The corrected columns
    are after the hubness correction, and hub_share is the percentage of first places that the
    greediest verb takes.

    \b
    gerund reproduce zero-shot --data data
    gerund reproduce zero-shot --data imsitu --train-encoder 10 --fine-tune 5
    """
    from gerund.cli.experiments import print_experiment
    from gerund.encoders.convnets import RESNET
    from gerund.model.result import Summary
    from gerund.papers.zellers_choi.zero_shot import METHODS, zero_shot_table
    from gerund.papers.zellers_choi.zero_shot_data import LAYOUTS

    if data is None:
        raise GerundError(f"This experiment needs photos. {LAYOUTS}")
    summary = Summary()
    usual = [RESNET] if train_encoder or fine_tune else [RESNET, None]
    with session() as progress:
        rows = zero_shot_table(
            data,
            encoders=[encoder] if encoder else usual,
            methods=method or tuple(METHODS),
            splits=splits,
            seed=seed,
            word_vectors=word_vectors,
            train_encoder=train_encoder,
            fine_tune=fine_tune,
            summary=summary,
            progress=progress,
        )
        print_experiment(rows, form, _FIGURES, ["encoder", "seen", "unseen"])
    finish(summary)
