"""The `gerund` command."""

import gc
import io
import sys
from importlib import import_module
from typing import Annotated, Any

import typer

from gerund.cli.session import say
from gerund.errors import GerundError
from gerund.version import VERSION

COMMANDS = (
    "tag",
    "index",
    "search",
    "verb",
    "explain",
    "discover",
    "learn",
    "evaluate",
    "correct",
    "export",
    "serve",
    "library",
)
EXPERIMENTS = ("attributes", "zero_shot", "concept_trees")
_SETTINGS: dict[str, Any] = {
    "no_args_is_help": True,
    "rich_markup_mode": None,  # Rich's help takes as long to import as all the rest.
    "pretty_exceptions_enable": False,
    "add_completion": False,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 100},
}


def _version(asked: bool) -> None:
    if asked:
        typer.echo(f"gerund {VERSION}")
        raise typer.Exit


def _gerund(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Name, find and explain what people are doing in photos and video.

    \b
    Start with: gerund tag ~/Pictures
    """


def _add(app: typer.Typer, name: str, module: str) -> None:
    command = getattr(import_module(f"gerund.cli.commands.{module}"), module)
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name, short_help=str(command.info.help).partition("\n")[0])
    else:
        app.command(name, short_help=command.__doc__.partition("\n")[0])(command)


def build_app() -> typer.Typer:
    app = typer.Typer(callback=_gerund, **_SETTINGS)
    for module in COMMANDS:
        _add(app, "eval" if module == "evaluate" else module, module)
    reproduce = typer.Typer(help="Run the papers' experiments and print their tables.", **_SETTINGS)
    for module in EXPERIMENTS:
        _add(reproduce, module.replace("_", "-"), f"reproduce_{module}")
    app.add_typer(reproduce, name="reproduce")
    return app


def main() -> None:
    gc.set_threshold(20_000)  # A batch of results is then gone before the collector looks at it.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name that is not Unicode keeps its bytes.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        build_app()(prog_name="gerund")
    except GerundError as error:
        say(f"Error: {error}")
        sys.exit(2)
    finally:
        gc.freeze()  # Or Python's exit walks every object that the libraries made.
