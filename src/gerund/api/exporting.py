"""Results in other tools' formats."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gerund.api.workspace import as_list
from gerund.errors import GerundError
from gerund.exports.destinations import Destination
from gerund.exports.kinds import KINDS, Kind, find_kind
from gerund.library.scope import is_remote
from gerund.media.files import find_media
from gerund.readers.actions import ActionList
from gerund.readers.filenames import kind_by_name
from gerund.results import Result, Summary

__all__ = ["KINDS", "Exported", "export", "export_results"]

Place = str | os.PathLike[str]


@dataclass(frozen=True, slots=True)
class Exported:
    path: Path
    items: int
    """How many results went in."""
    files: list[Path]
    """The files that were written."""
    summary: Summary = field(default_factory=Summary)


def export(
    sources: Place | Iterable[Place] | Iterable[Result],
    to: str,
    out: Place,
    actions: ActionList | None = None,
    *,
    overwrite: bool = False,
    **options: Any,
) -> Exported:
    """Tag photos and videos, and write the answers to `out` as one of the `KINDS`.

    `sources` are files and folders, or results that `tag` or `search` gave. `actions` and the other
    options are those of `tag`. Nothing is overwritten without `overwrite`.
    """
    from gerund.api.tagging import iter_tags

    given = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    results = [each for each in given if isinstance(each, Result)]
    if len(results) == len(given):
        if actions is not None or options:
            raise GerundError(
                "These results are already tagged. Give the options to `tag` instead."
            )
        return export_results(results, to, out, overwrite=overwrite)
    # A wrong kind or destination shows before the tagging, which may take hours.
    kind, _ = _checked(to, out, overwrite)
    paths = as_list(given)  # type: ignore[arg-type]
    if kind.needs_video and not any(found.kind == "video" for found in find_media(paths)):
        raise GerundError(
            f"There is no video to export in {', '.join(paths)}, and --to {to} writes timelines. "
            "For photos, use --to csv or --to xmp."
        )
    stream = iter_tags(paths, actions, **options)
    return replace(export_results(stream, to, out, overwrite=overwrite), summary=stream.summary)


def export_results(
    results: Iterable[Result], to: str, out: Place, overwrite: bool = False
) -> Exported:
    """Write results that are already tagged."""
    kind, destination = _checked(to, out, overwrite)
    everything = list(results)
    readable = [result for result in everything if not result.error]
    if not readable:
        cause = "".join(f" {each.path}: {each.error}" for each in everything[:1])
        raise GerundError(f"No photo or video could be read, so there is nothing to export.{cause}")
    if kind.needs_files and not all(x.path and not is_remote(x.path) for x in readable):
        raise GerundError(
            f"--to {to} needs files on disk, and some results have none. Use --to csv for those."
        )
    if not kind.lists_errors and not all(result.actions is not None for result in readable):
        raise GerundError(
            f"--to {to} needs actions, and search results have none. Tag their paths first."
        )
    chosen = everything if kind.lists_errors else readable
    try:
        return Exported(destination.path, len(readable), kind.write(chosen, destination))
    except OSError as error:
        raise GerundError(
            f"Cannot export to {destination.path}: {error}. Choose another --out."
        ) from error


def _checked(to: str, out: Place, overwrite: bool) -> tuple[Kind, Destination]:
    kind, path = find_kind(to), Path(out).expanduser()
    destination = Destination(path, overwrite)
    if kind_by_name(path.name) and not path.is_dir():
        raise GerundError(f"{path} is the name of a photo or video. Choose another --out.")
    if kind.suffix or (kind.needs_video and path.is_file()):
        destination.claim([path])
    elif path.is_file():
        raise GerundError(f"{path} is a file, and --to {to} fills a folder. Choose another --out.")
    return kind, destination
