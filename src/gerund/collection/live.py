"""The files under some paths and their answers, kept up to date while others read them."""

import os
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Self

from gerund.answering.engine import Engine
from gerund.answering.recognising import Recognition, RecognizerChoice
from gerund.api.searching import Searcher
from gerund.collection.arrivals import Arrivals
from gerund.collection.background import Background
from gerund.collection.catalogue import Catalogue
from gerund.collection.overview import Overview
from gerund.collection.predictions import Predictions
from gerund.collection.project import Project
from gerund.encoders.loading import EncoderChoice
from gerund.errors import GerundError
from gerund.library.corrections import Corrections
from gerund.library.sources import as_list
from gerund.library.workspace import Workspace
from gerund.media.files import find_media
from gerund.model.result import Result
from gerund.model.trees import Node
from gerund.readers.actions import ActionList
from gerund.readers.trees import read_tree, write_tree
from gerund.recognizers.saving import Saved, load_recognizer
from gerund.retrieval.filters import Place

SCREENFUL = 20
_LIST_TREE = "list-tree.json"
_FIRST_ROWS, _ROWS_AT_ONCE = 256, 4096
_HEAD_START = 1.5  # seconds for a browser to ask for its first pictures
_PATIENCE = 3.0  # seconds that a change waits for its new answers, before it leaves them to come


class Collection:
    """With no paths, the whole library. Indexing and tagging run while it is entered.

    `leave_out` is a folder whose files are not shown, as they are only exported copies.
    """

    def __init__(
        self,
        paths: Place | Iterable[Place] = (),
        actions: ActionList | None = None,
        recognizer: RecognizerChoice = None,
        encoder: EncoderChoice = None,
        fast: bool = False,
        leave_out: Place | None = None,
    ) -> None:
        self.paths = list(dict.fromkeys(map(os.path.abspath, as_list(paths))))
        self.background = Background()
        if isinstance(recognizer, str | os.PathLike):
            recognizer = load_recognizer(recognizer)
        self._engine = Engine(encoder, fast=fast)
        given = Recognition(
            self._engine, actions, recognizer=recognizer, progress=self.background.progress
        )
        self.workspace = given.workspace
        self.workspace.encoder.keeps_text = True  # searches come while photos are encoded
        self.searcher = Searcher(self.workspace)
        self.corrections = Corrections()
        self.unreadable: list[Result] = []
        self.changing = threading.RLock()
        """Held to change the project, the catalogue or the predictions."""
        self._recognizer: RecognizerChoice = recognizer
        self.project = Project.of(self.paths)
        if not given.open_list and (project := self.project.taking("actions", given.actions)):
            self.project = project.saving(actions=given.actions)
        if given.tree and not given.open_list:
            self.keep_hierarchy(given.tree)
        if isinstance(recognizer, Saved):
            recognizer.check(self.workspace.encoder)
            if project := self.project.taking("recognizer", os.path.abspath(recognizer.path)):
                self.project = project.saving(learned={})  # or that would take its place
        self._arrivals = Arrivals(self.workspace, self.paths, leave_out)
        self.catalogue = Catalogue()
        self._predictions = self._no_predictions(self.project)
        self._rescan, self._retag = threading.Event(), threading.Event()
        self._scan_due = False
        self._tagged = threading.Condition(self.changing)
        self._latest: tuple[object, Overview] | None = None
        self._reading = threading.Lock()
        self._take_arrivals()

    def __enter__(self) -> Self:
        self.background.give_way(_HEAD_START * (len(self.catalogue) > SCREENFUL))
        self.scan()
        self._retag.set()
        self.background.repeat(self._tag, self._retag, every=0.5)
        self.background.repeat(self._index, self._rescan, every=None)
        return self

    def __exit__(self, *raised: object) -> None:
        self.background.stop()
        self.corrections.close()
        self.workspace.library.close()

    @property
    def answers(self) -> Overview:
        """The present state, with every correction that has been stored, by any process."""
        with self._reading:
            predictions = self._predictions  # first: they may lag the catalogue, but never lead it
            sources = (self.catalogue, predictions, self.corrections.revision())
            if self._latest is None or self._latest[0] != sources:
                before = self._latest[1] if self._latest else None
                self._latest = sources, Overview(*sources[:2], self.corrections.read(), before)
            return self._latest[1]

    @property
    def busy(self) -> bool:
        behind = self._predictions.rows < len(self.catalogue)
        waiting = (self._scan_due or behind) and not self.background.problem
        return waiting or bool(self.background.jobs)

    def scan(self) -> None:
        """Look for new, changed and missing files, in the background."""
        self._scan_due = True
        self._rescan.set()

    def change(self, **changes: object) -> None:
        """Save changes to the project, and tag everything again."""
        with self._tagged:
            predictions = self._no_predictions(replace(self.project, **changes))  # type: ignore[arg-type]
            self.project, self._predictions = self.project.saving(**changes), predictions
            self._retag.set()

    def keep_hierarchy(self, tree: Node) -> None:
        """Let a tree's broader actions answer, for as long as the list is its leaves."""
        write_tree(tree.bare(), self.project.folder / _LIST_TREE)

    def settle(self, seconds: float = _PATIENCE) -> None:
        """Wait until the files that are indexed now have their answers."""
        rows, deadline = len(self.catalogue), time.monotonic() + seconds
        with self._tagged:
            while self._predictions.rows < rows and time.monotonic() < deadline:
                if not self._tagged.wait(0.5) and (
                    self.background.problem or self.background.stopping
                ):
                    return

    def _no_predictions(self, project: Project) -> Predictions:
        encoder = self.workspace.encoder
        recognizer = self._recognizer
        if project.training(encoder):
            try:
                recognizer = load_recognizer(project.recognizer_file(encoder))
            except GerundError as error:
                raise GerundError(f"{error} Or move it away, and retrain in the app.") from error
        kept = project.folder / _LIST_TREE
        tree = read_tree(kept) if kept.exists() else None
        listed = tree if tree and tree.actions == project.actions else project.actions or None
        recognition = Recognition(
            self._engine, listed, recognizer=recognizer, strictness=project.strictness
        )
        recognition.workspace = self.workspace
        if not project.actions:
            recognition.use_built_in_list()
        return Predictions(recognition)

    def _take_arrivals(self) -> None:
        with self.changing:
            if new := self._arrivals.take():
                self.catalogue = self.catalogue.adding(new)

    def _show(self, paths: Sequence[str], shown: bool) -> None:
        with self.changing:
            self.catalogue = self.catalogue.showing(paths, shown)

    def _tag(self) -> None:
        self._take_arrivals()
        if self._predictions.rows == len(self.catalogue):
            return
        with self.background.job("Tagging"):
            while True:
                before, catalogue = self._predictions, self.catalogue
                done = before.rows
                rows = range(len(catalogue))[done:][: _ROWS_AT_ONCE if done else _FIRST_ROWS]
                if not rows:
                    break
                self.background.progress("Tagging", done, len(catalogue))
                if done:
                    self.background.wait_for_turn()
                after = before.adding([catalogue.item(row) for row in rows])
                with self._tagged:
                    if self._predictions is before:  # else the list changed in the meantime
                        self._predictions = after
                        self._tagged.notify_all()

    def _index(self) -> None:
        with self.background.job("Looking for files"):
            self.background.wait_for_turn()
            known = self.catalogue
            stored = {id for (id,) in self.workspace.library.query("SELECT id FROM files")}
            present = {
                path for id, path, _, _ in known.records if id in stored and os.path.isfile(path)
            }
            self._show([path for path in known.row_at if path not in present], False)
            # Loads the text model now, so that the first search does not wait for it.
            with suppress(GerundError):  # some encoders have none, which a search will say
                self.workspace.encoder.encode_new_phrases(["a person"])
            total = sum(bool(found.kind or found.error) for found in find_media(self.paths))
            # A workspace of its own, so that each scan starts a new summary.
            scan = Workspace(self.workspace.encoder, progress=self.background.progress)
            scan.library, self.unreadable = self.workspace.library, scan.summary.errors
            for entries in scan.batches(self.paths, total) if total else ():
                self._show([entry.path for entry in entries if entry.error], False)
            self._take_arrivals()
            # The scan drops the files of bins, and those under a folder's second name.
            stored = {id for (id,) in self.workspace.library.query("SELECT id FROM files")}
            known = self.catalogue
            dropped = {x for x, row in known.row_at.items() if known.records[row][0] not in stored}
            self._show([*dropped], False)
            self._show([*present - dropped - {str(x.path) for x in self.unreadable}], True)
            self.background.progress("Preparing search", 0, None)
            self.searcher.refresh()
        self._scan_due = self._rescan.is_set()
