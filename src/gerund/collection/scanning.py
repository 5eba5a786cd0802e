"""Keeping a catalogue true to the disk: indexing what is new, and hiding what has gone."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress

from gerund.api.searching import Searcher
from gerund.collection.arrivals import Arrivals
from gerund.collection.background import Background
from gerund.collection.catalogue import Catalogue
from gerund.errors import GerundError
from gerund.library.workspace import Workspace
from gerund.media.files import find_media
from gerund.model.result import Result
from gerund.retrieval.filters import Place


class Scanner:
    def __init__(
        self,
        workspace: Workspace,
        searcher: Searcher,
        background: Background,
        paths: Sequence[str],
        leave_out: Place | None,
    ) -> None:
        self._workspace, self._searcher, self._background = workspace, searcher, background
        self._paths, self._arrivals = paths, Arrivals(workspace, paths, leave_out)
        self._changing, self._rescan = threading.Lock(), threading.Event()
        self.catalogue = Catalogue()
        self.unreadable: list[Result] = []
        self.looked_at: set[bytes] = set()
        """The contents whose people a scan has found."""
        self.due = False
        self.scans = 0
        """How many have finished."""
        self.take_arrivals()

    def start(self) -> None:
        self.scan()
        self._background.repeat(self._index, self._rescan, every=None)

    def scan(self) -> None:
        """Look for new, changed and missing files, in the background."""
        self.due = True
        self._rescan.set()

    def take_arrivals(self) -> None:
        with self._changing:
            if new := self._arrivals.take():
                self.catalogue = self.catalogue.adding(new)

    def _show(self, paths: Sequence[str], shown: bool) -> None:
        with self._changing:
            self.catalogue = self.catalogue.showing(paths, shown)

    def _stored_ids(self) -> set[int]:
        return {id for (id,) in self._workspace.library.query("SELECT id FROM files")}

    def _index(self) -> None:
        with self._background.job("Looking for files"):
            self._background.wait_for_turn()
            known, stored = self.catalogue, self._stored_ids()
            present = {
                path for id, path, _, _ in known.records if id in stored and os.path.isfile(path)
            }
            self._show([path for path in known.row_at if path not in present], False)
            # Loads the text model now, so that the first search does not wait for it.
            with suppress(GerundError):  # some encoders have none, which a search will say
                self._workspace.encoder.encode_new_phrases(["a person"])
            self._read(self._paths or sorted(present) * bool(self._workspace.finder))
            self.take_arrivals()
            # The scan drops the files of bins, and those under a folder's second name.
            known, stored = self.catalogue, self._stored_ids()
            dropped = {x for x, row in known.row_at.items() if known.records[row][0] not in stored}
            self._show([*dropped], False)
            self._show([*present - dropped - {str(x.path) for x in self.unreadable}], True)
            self._background.progress("Preparing search", 0, None)
            self._searcher.refresh()
            self.scans += 1
        self.due = self._rescan.is_set()

    def _read(self, paths: Sequence[str]) -> None:
        total = sum(bool(found.kind or found.error) for found in find_media(paths))
        # A workspace of its own, so that each scan starts a new summary.
        scan = Workspace(self._workspace.encoder, progress=self._background.progress)
        scan.library, scan.finder = self._workspace.library, self._workspace.finder
        if not self.scans:  # Later, the last list stands until the new one is whole.
            self.unreadable = scan.summary.errors
        for entries in scan.batches(paths, total) if total else ():
            self._show([entry.path for entry in entries if entry.error], False)
            self.looked_at.update(entry.digest for entry in entries if entry.people)
        self.unreadable = scan.summary.errors
