"""Results in other tools' formats."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Unpack

from gerund.answering.deciding import STRICTNESS, Rules
from gerund.answering.engine import Engine
from gerund.answering.listing import Results, Stream
from gerund.api.tagging import Tagging, iter_tags
from gerund.errors import GerundError
from gerund.exports.destinations import Destination, refuse_foreign
from gerund.exports.kinds import KINDS, Kind, find_kind
from gerund.exports.tiers import PROBABLY_TRUE
from gerund.library.sources import Sources, as_list, each_given
from gerund.media.files import find_media
from gerund.model.actions import Action
from gerund.model.hierarchy import Hierarchy
from gerund.model.result import Result, Summary
from gerund.model.trees import Node
from gerund.readers.actions import ActionList
from gerund.readers.filenames import kind_by_name
from gerund.recognizers.zero_shot.vocabulary import vocabulary, vocabulary_tree
from gerund.retrieval.scope import is_remote
from gerund.system.progress import Progress, silent

__all__ = ["KINDS", "Exported", "export", "export_results"]

Place = str | os.PathLike[str]

_FORMATS = frozenset(
    ".csv .tsv .parquet .xls .xlsx .ods .json .jsonl .vtt .srt .eaf .xmp .zip".split()
)

logger = logging.getLogger("gerund")


@dataclass(frozen=True, slots=True)
class Exported:
    path: Path
    items: int
    """How many results went in."""
    files: list[Path]
    """The files that were written."""
    summary: Summary = field(default_factory=Summary)


def export(
    engine: Engine,
    sources: Sources | Result | Iterable[Result],
    to: str,
    out: Place,
    actions: ActionList | None = None,
    *,
    overwrite: bool = False,
    **options: Unpack[Tagging],
) -> Exported:
    """Tag photos and videos, and write the answers to `out` as one of the `KINDS`.

    `sources` are files and folders, or results that `tag` or `search` gave. `actions` and the other
    options are those of `tag`. Nothing is overwritten without `overwrite`.
    """
    given = list(each_given(sources))
    results = [each for each in given if isinstance(each, Result)]
    asked = options.get("strictness")
    strictness = Rules(STRICTNESS if asked is None else asked).strictness
    progress = options.get("progress", silent)
    if len(results) == len(given):
        # The strictness also says which of the answers may become keywords and folders.
        allowed = {"progress", "strictness"} if find_kind(to).sorts else {"progress"}
        if actions is not None or options.keys() - allowed:
            raise GerundError(
                "These results are already tagged. Give the options to `tag` instead."
            )
        listed, tree = _list_of(sources) if isinstance(sources, Results | Stream) else ((), None)
        return export_results(results, to, out, overwrite, listed, (), progress, strictness, tree)
    # A wrong kind or destination shows before the tagging, which may take hours.
    kind, _ = _checked(to, out, overwrite)
    paths = as_list(given)
    _refuse_idle_options(to, paths, options)
    neighbours: set[str] = set()
    if kind.needs_video:  # photos have no timeline, and so are not encoded
        media = [found for found in find_media(paths) if found.kind or found.error]
        if not any(found.kind == "video" for found in media):
            raise GerundError(
                f"There is no video to export in {', '.join(paths)}, and --to {to} writes "
                "timelines. For photos, use --to csv or --to xmp."
            )
        neighbours = {os.path.dirname(found.path) for found in media if found.kind == "photo"}
        paths = [found.path for found in media if found.kind != "photo"]
    if kind.needs_people and options.get("boxes") is None:
        options["people"] = True
    stream = iter_tags(engine, paths, actions, **options)
    results = list(stream)
    for result in results:
        if result.warning:
            logger.warning("%s: %s", result.path, result.warning)
        if count := result.people_left_out:
            logger.warning("%s: the %d smallest people are left out", result.path, count)
    listed, tree = _list_of(stream)
    done = export_results(
        results, to, out, overwrite, listed, neighbours, progress, stream.strictness, tree
    )
    return replace(done, summary=replace(stream.summary, errors=done.summary.errors))


def _refuse_idle_options(to: str, sources: list[Any], options: Tagging) -> None:
    kind, paths = find_kind(to), [source for source in sources if isinstance(source, str)]
    if kind.needs_video and len(paths) < len(sources):
        raise GerundError(f"--to {to} writes timelines. Give the videos' paths.")
    if options.get("attributes"):
        raise GerundError("No export holds attributes. Leave them out, or use `tag`.")
    if "top" in options and not kind.lists_scores:
        scored = " and ".join(name for name in KINDS if KINDS[name].lists_scores)
        raise GerundError(f"--top is for {scored}, which list scores. Leave it out.")
    timed = kind.needs_video or kind is KINDS["budget"]
    if timed and options.get("multi") and any(x.kind == "video" for x in find_media(paths)):
        raise GerundError(
            "A timeline has one action at a time, so --multi does not apply. For actions that "
            'overlap, use groups: --actions "posture: sitting, standing; task: reading".'
        )


def _list_of(results: Results | Stream) -> tuple[tuple[Action, ...], Node | None]:
    """The user's own list, of which an export names even the actions that never occur."""
    if results.actions == vocabulary():
        return (), vocabulary_tree()
    return results.actions, results.tree if isinstance(results, Stream) else None


def with_timelines(stream: Stream, out: Place, progress: Progress = silent) -> Stream:
    """The same results, after the last of which each video's timeline is drawn."""
    _checked("timeline", out, overwrite=True)  # which replaces only an earlier timeline

    def results() -> Iterator[Result]:
        videos = []
        for result in stream:
            if result.segments is not None:
                videos.append(result)
            yield result
        if not videos:
            raise GerundError("There is no video, so there is no timeline to draw.")
        done = export_results(videos, "timeline", out, True, stream.actions, progress=progress)
        stream.summary.errors += done.summary.errors

    return replace(stream, results=results())


def export_results(
    results: Iterable[Result],
    to: str,
    out: Place,
    overwrite: bool = False,
    actions: Iterable[Action] = (),
    neighbours: Iterable[str] = (),
    progress: Progress = silent,
    strictness: float = STRICTNESS,
    tree: Node | None = None,
) -> Exported:
    """Write results that are already tagged. `Destination` describes the other arguments."""
    kind, path = _checked(to, out, overwrite)
    least = min(strictness, PROBABLY_TRUE)
    destination = Destination(
        path, overwrite, tuple(actions), tuple(neighbours), progress, least, _lineages(tree)
    )
    everything = [_still_there(each) if kind.opens_files else each for each in results]
    readable = [result for result in everything if not result.error]
    if not readable:
        raise _nothing(everything)
    if kind.needs_files and not all(x.path and not is_remote(x.path) for x in readable):
        raise GerundError(
            f"--to {to} needs files on disk, and some results have none. Use --to csv for those."
        )
    if not kind.lists_errors and not all(result.actions is not None for result in readable):
        raise GerundError(
            f"--to {to} needs actions, and search results have none. Tag their paths first."
        )
    if kind.needs_people and all(result.people is None for result in readable):
        raise GerundError(
            f"--to {to} holds people's boxes, and these results have none. "
            "Tag with --people or --boxes."
        )
    try:
        files = kind.write(everything if kind.lists_errors else readable, destination)
    except OSError as error:
        raise GerundError(
            f"Cannot export to {path}: {error.filename or 'a file'}: {error.strerror or error}. "
            "Check that it is there, and that you may use it."
        ) from error
    errors = [result for result in (*everything, *destination.left_out) if result.error]
    failed = {result.path for result in destination.left_out}
    items = sum(result.path not in failed for result in readable)
    if not (items and files):
        raise _nothing(errors)
    return Exported(destination.path, items, files, Summary(errors=errors))


def _nothing(errors: list[Result]) -> GerundError:
    cause = "".join(f" {each.path}: {each.error}" for each in errors[:1])
    return GerundError(f"No photo or video could be read, so there is nothing to export.{cause}")


def _lineages(tree: Node | None) -> dict[str, tuple[str, ...]]:
    hierarchy = Hierarchy.of(tree.actions if tree else (), tree)
    return {name: hierarchy.lineage(place) or () for place, name in enumerate(hierarchy.names)}


def _still_there(result: Result) -> Result:
    """A file may have gone since it was tagged or indexed."""
    if not result.path or result.error or is_remote(result.path):
        return result
    if not os.path.isfile(result.path):
        return Result(path=result.path, error="it is no longer there, and was left out")
    if not os.access(result.path, os.R_OK):
        return Result(path=result.path, error="it may not be read, and was left out")
    return result


def _checked(to: str, out: Place, overwrite: bool) -> tuple[Kind, Path]:
    kind, path = find_kind(to), Path(out).expanduser()
    suffix, is_folder = path.suffix.lower(), os.path.isdir(path)
    refuse_foreign(path)
    own = kind.suffix or kind.single_suffix
    if kind_by_name(path.name) and suffix != own and not is_folder:
        wanted = "another --out" if kind.suffix else "a folder as --out"
        raise GerundError(f"{path} is the name of a photo or video. Choose {wanted}.")
    if suffix in _FORMATS - {own} and not is_folder:
        wanted = f"a name that ends in {kind.suffix}" if kind.suffix else "a folder"
        raise GerundError(f"--to {to} does not write a {suffix} file. Give {wanted} as --out.")
    special = str(path) == "-" or (os.path.exists(path) and not os.path.isfile(path))
    if kind.suffix and special:
        example = (path if is_folder else Path()) / f"answers{kind.suffix}"
        raise GerundError(f"--to {to} writes a file. Give --out its name, such as {example}.")
    if kind.suffix or (suffix == kind.single_suffix and not is_folder):
        Destination(path, overwrite).claim([path])
    elif os.path.exists(path) and not is_folder:
        raise GerundError(f"{path} is a file, and --to {to} fills a folder. Choose another --out.")
    return kind, path
