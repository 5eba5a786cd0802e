"""`gerund library`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from gerund.cli.options import EncoderOption, Format, FormatOption
from gerund.cli.output import print_records, printable
from gerund.cli.session import say, session
from gerund.system.counts import some

library = typer.Typer(
    help="See what the library holds, forget folders, and back it up, check or rebuild it.",
    rich_markup_mode=None,
)

Places = Annotated[
    list[str] | None, typer.Argument(metavar="[PATH]...", help="Files or folders in the library.")
]


@library.callback(invoke_without_command=True)
def _show_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        show()


@library.command()
def show(paths: Places = None, form: FormatOption = Format.table) -> None:
    """Count the photos and videos in each folder.

    \b
    Examples:
      gerund library show
      gerund library show ~/Pictures/2024
    """
    from gerund.api.upkeep import contents

    held = contents(paths or ())
    print_records(map(asdict, held.folders), form, ("folder", "photos", "videos", "bytes"))
    if not held.folders:
        say(f"The library holds nothing{' there' if paths else ''}. Add to it: gerund index PATH")
    say(f"The library takes {held.bytes / 1e6:,.1f} MB in {held.home}.")
    for identity, count in held.encoders:
        say(printable(f"Vectors from {held.names[identity]} ({identity}): {count:,}"))


@library.command()
def forget(
    paths: Places = None,
    missing: Annotated[
        bool,
        typer.Option(
            "--missing", help="Only files that are not on disk now. Plug in your drives first."
        ),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the files, and forget nothing.")
    ] = False,
) -> None:
    """Take files out of the library. The files themselves and your corrections stay.

    \b
    Examples:
      gerund library forget ~/Pictures/private
      gerund library forget --missing --dry-run
    """
    from gerund.api import upkeep

    with session() as progress:
        gone = upkeep.forget(paths or (), missing=missing, dry_run=dry_run, progress=progress)
    for path in gone if dry_run else ():
        typer.echo(printable(path))
    say(f"{'Would forget' if dry_run else 'Forgot'} {some(len(gone), 'file')}.")


@library.command()
def check(encoder: EncoderOption = None) -> None:
    """Check the corrections, projects, vectors and search index. Exits with 1 on a fault.

    \b
    Example:
      gerund library check
    """
    from gerund.api import upkeep

    with session() as progress:
        found = upkeep.check(encoder=encoder, progress=progress)
    for fault in found.faults:
        typer.echo(printable(fault))
    if found.missing:
        say(
            f"Not on disk now: {found.missing:,} of {found.files:,} files. "
            "If they are gone for good, run: gerund library forget --missing"
        )
    if found.needs_rebuild:
        say("To repair the vectors and the search index, run: gerund library rebuild")
    if found.faults:
        raise typer.Exit(1)
    say("The corrections, the projects, the library and its search index are sound.")


@library.command()
def backup(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="A new or empty folder, or an earlier backup.")
    ],
) -> None:
    """Copy the library, corrections and projects, even while the app runs.

    To restore them, set GERUND_HOME to the copy.

    \b
    Example:
      gerund library backup /Volumes/Spare/gerund
    """
    from gerund.api import upkeep

    with session() as progress:
        made = upkeep.backup(folder, progress=progress)
    say(printable(f"Backed up to {made}. To use the copy, set GERUND_HOME to that folder."))


@library.command()
def rebuild(encoder: EncoderOption = None) -> None:
    """Make the search index again, and give back free space. Nothing is encoded.

    \b
    Example:
      gerund library rebuild
    """
    from gerund.api import upkeep

    with session() as progress:
        upkeep.rebuild(encoder=encoder, progress=progress)
    say("Rebuilt the search index.")
