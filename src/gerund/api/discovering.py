"""A tree of the actions in captioned photos."""

import logging
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from gerund.answering.engine import Engine
from gerund.concepts.captioned import PathLike, read_captioned, text_vectors
from gerund.concepts.discovery import THRESHOLD, Dropped, NoConcepts, discover_tree
from gerund.concepts.labelling import match_captions
from gerund.concepts.matching import Match, Parent
from gerund.concepts.tree_page import tree_page
from gerund.encoders.loading import EncoderChoice
from gerund.errors import GerundError
from gerund.model.actions import by_group
from gerund.model.result import Summary
from gerund.model.trees import Node
from gerund.readers.actions import ActionList, to_actions
from gerund.readers.trees import write_tree
from gerund.recognizers.captions.correction import zero_shot_scores
from gerund.system.atomic import replacing
from gerund.system.counts import some
from gerund.system.progress import Progress, silent

log = logging.getLogger("gerund")


@dataclass(frozen=True, slots=True)
class Discovered:
    tree: Node
    dropped: list[Dropped]
    missing: int
    """Captions whose photo was not found."""
    summary: Summary
    parents: dict[str, tuple[Parent, ...]] = field(default_factory=dict)
    """The groups that each of the given actions matched."""


def discover(
    engine: Engine,
    captions: PathLike,
    *,
    images: PathLike | None = None,
    out: PathLike | None = None,
    html: PathLike | None = None,
    actions: ActionList | None = None,
    min_photos: int | None = None,
    visualness: float = THRESHOLD,
    word_vectors: PathLike | None = None,
    encoder: EncoderChoice = None,
    fast: bool = False,
    progress: Progress = silent,
) -> Discovered:
    """Find what people do in captioned photos, and group it into a named tree.

    `captions` is a caption file, or a folder of photos that carry their own. With `out`, the tree
    is written there as JSON, and its page goes beside it unless `html` names another place. With
    `actions`, the page shows what each of them matches, as `learn` would match it.
    """
    if not 0 <= visualness <= 1 or (min_photos is not None and min_photos < 1):
        raise GerundError("Give a visualness from 0 to 1, and at least 1 photo for a concept.")
    tree_file = Path(out).expanduser() if out else None
    page_file = Path(html).expanduser() if html else tree_file and tree_file.with_suffix(".html")
    _check_outputs(Path(captions).expanduser(), tree_file, page_file)
    listed = () if actions is None else to_actions(actions)
    captioned = read_captioned(captions, images, progress)
    with engine.workspace(encoder=encoder, fast=fast, progress=progress) as workspace:
        model = workspace.encoder
        if listed and not model.reads_text:
            raise GerundError(
                f"{model.name} reads no text, so it cannot match actions. Leave out the actions, "
                "or --encoder."
            )
        embed = text_vectors(word_vectors, model)
        corpus = captioned.encode(workspace)
    try:
        found = discover_tree(
            corpus, embed, min_photos=min_photos, threshold=visualness, progress=progress
        )
    except NoConcepts as error:
        raise GerundError(f"{error} Or lower --min-photos or --visualness.") from None
    tree = found.tree
    told = (
        f"{some(len(tree.leaves), 'concept')} in {some(tree.depth, 'level')}, from "
        f"{some(len(corpus.captions), 'caption')} of {some(len(corpus.photos), 'photo')}; "
        f"{len(found.dropped):,} dropped."
    )
    log.info(told)
    if 2 * len(tree.images) < len(corpus.photos):
        log.info(
            f"The tree holds only {some(len(tree.images), 'photo')}. To keep more, lower "
            f"--min-photos from {found.min_photos} or --visualness from {visualness:g}."
        )
    matches: dict[str, Match] = {}
    for group in by_group(listed).values():
        own, _ = match_captions(
            group, tree, corpus, zero_shot_scores(group, corpus, model, progress)
        )
        matches.update(zip((action.name for action in group), own, strict=True))
    if tree_file:
        notes = {"missing": captioned.missing, "dropped": [asdict(x) for x in found.dropped]}
        write_tree(tree, tree_file, notes)
    if page_file:
        with replacing(page_file) as scratch:
            scratch.write_text(tree_page(found, corpus.folder, told, matches), "utf-8", "replace")
    if written := [str(path) for path in (tree_file, page_file) if path]:
        log.info("Wrote %s.", " and ".join(written))
    parents = {name: match.parents for name, match in matches.items()}
    return Discovered(tree, found.dropped, captioned.missing, workspace.summary, parents)


def _check_outputs(captions: Path, tree: Path | None, page: Path | None) -> None:
    for path, suffixes in ((tree, (".json",)), (page, (".html", ".htm"))):
        if path and (path.suffix.lower() not in suffixes or path.is_dir()):
            raise GerundError(f"Cannot write {path}. Give a file name that ends in {suffixes[0]}.")
        if path and path.exists() and captions.exists() and os.path.samefile(path, captions):
            raise GerundError(f"{path} holds the captions. Write the tree to another file.")
