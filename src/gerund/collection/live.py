"""The files under some paths and their answers, kept up to date while others read them."""

import os
import secrets
import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Self, Unpack

import numpy as np

from gerund.answering.engine import Engine
from gerund.answering.recognising import Recognition, RecognizerChoice
from gerund.answering.second_look import load_large
from gerund.api.searching import Searcher
from gerund.collection.asking import ASKED, Asker
from gerund.collection.background import Background
from gerund.collection.overview import Overview
from gerund.collection.predictions import Predictions
from gerund.collection.project import Project
from gerund.collection.scanning import Scanner
from gerund.library.corrections import Corrections
from gerund.library.history import History
from gerund.library.sources import as_list
from gerund.library.workspace import Looking
from gerund.recognizers.saving import Saved, load_recognizer
from gerund.retrieval.filters import Place

SCREENFUL = 20
_FIRST_ROWS, _ROWS_AT_ONCE = 256, 16_384
_ROWS_WITH_SECOND_LOOKS = 64
_HEAD_START = 1.5  # seconds for a browser to ask for its first pictures
_PATIENCE = 3.0  # seconds that a change waits for its first answers, before it leaves them to come


class Collection:
    """With no paths, the whole library. Indexing and tagging run while it is entered.

    `leave_out` is a folder whose files are not shown, as they are only exported copies.
    """

    def __init__(
        self,
        paths: Place | Iterable[Place] = (),
        recognizer: RecognizerChoice = None,
        closed: bool = False,
        leave_out: Place | None = None,
        **looking: Unpack[Looking],
    ) -> None:
        self.paths = list(dict.fromkeys(map(os.path.abspath, as_list(paths))))
        self.background = Background()
        self.looking = looking
        if isinstance(recognizer, str | os.PathLike):
            recognizer = load_recognizer(recognizer)
        looking["progress"] = self.background.progress
        given = Recognition(engine := Engine(), recognizer=recognizer, closed=closed, **looking)
        self.workspace = given.workspace
        self.workspace.encoder.keeps_text = True  # searches come while photos are encoded
        if isinstance(recognizer, Saved):
            recognizer.check(self.workspace.encoder)
        else:
            recognizer = given.recognizer
        # Wrong options show now, and not once the app is running.
        self.people = self.workspace.finder is not None
        if self.workspace.best:
            load_large(self.workspace.encoder)
        self.ask = Asker(engine, self.workspace, recognizer, given.rules.closed)
        self.searcher = Searcher(self.workspace)
        self.corrections = Corrections()
        self.changing = threading.RLock()
        """Held to change the project, the corrections or the predictions."""
        self._tagged, self._retag = threading.Condition(self.changing), threading.Event()
        self._latest: tuple[object, Overview] | None = None

        self.project = self._saved = Project.of(self.paths)
        if not self.project.id:
            self.keep(replace(self.project, id=secrets.token_hex(8)))
        self.history = History(self.corrections, self.project.id)
        self.predictions = Predictions(self.ask(self.project), self.corrections.held().fixes)
        self.catch_up()
        self.files = Scanner(self.workspace, self.searcher, self.background, self.paths, leave_out)

    def __enter__(self) -> Self:
        self.background.give_way(_HEAD_START * (len(self.files.catalogue) > SCREENFUL))
        self._retag.set()
        self.background.repeat(self._follow, self._retag, every=0.5)
        self.files.start()
        return self

    def __exit__(self, *raised: object) -> None:
        self.background.stop()
        self.keep(self.project)
        self.corrections.close()
        self.workspace.library.close()

    @property
    def answers(self) -> Overview:
        """The present state, with every correction that has been stored, by any process."""
        with self.changing:
            held, catalogue = self.corrections.held(), self.files.catalogue
            self.predictions = self.predictions.under(held.fixes, catalogue)
            sources = (catalogue, self.predictions, held)
            if self._latest is None or self._latest[0] != sources:
                self._latest = sources, Overview(*sources, self._latest and self._latest[1])
            return self._latest[1]

    @property
    def busy(self) -> bool:
        due = self.files.due or self.predictions.rows < len(self.files.catalogue) or self._peopled()
        return (bool(due) and not self.background.problem) or bool(self.background.jobs)

    def catch_up(self) -> None:
        """Take in the history's new edits. Those that bear on answers start the tagging anew."""
        with self.changing:
            project, edits = self.project, self.history.since(self.project.revision)
            for edit in edits:
                project = project.after(edit)
            if any(name.startswith(ASKED) for edit in edits for name in edit.things):
                self.ask_again(project)
            self.project = project

    def ask_again(self, project: Project) -> None:
        with self.changing:
            self.predictions = Predictions(self.ask(project), self.corrections.held().fixes)
            self._retag.set()

    def keep(self, project: Project) -> None:
        """Write the project's file. An edit is safe before that, in the history."""
        with self.changing:
            if project is not self._saved:
                project.save()
            self.project = self._saved = project

    def settle(self, everything: bool = False) -> None:
        """Wait a little for the first files' answers, or as long as it takes for those of all."""
        rows = len(self.files.catalogue)
        rows, deadline = rows if everything else min(rows, 1), time.monotonic() + _PATIENCE
        with self._tagged:
            while self.predictions.rows < rows and (everything or time.monotonic() < deadline):
                self._retag.set()
                if not self._tagged.wait(0.5) and (
                    self.background.problem or self.background.stopping
                ):
                    return

    def _peopled(self) -> list[int]:
        """The rows that were answered before their people had been found, which they now are."""
        records, looked_at = self.files.catalogue.records, self.files.looked_at
        return [row for row in self.predictions.unpeopled if records[row][2] in looked_at]

    def _follow(self) -> None:
        self.catch_up()
        self.files.take_arrivals()
        if self._next_rows():
            with self.background.job("Tagging"):
                while self._tag_some():
                    pass
        with self.changing:
            self.keep(self.project)

    def _next_rows(self) -> list[int]:
        done = self.predictions.rows
        most = _ROWS_AT_ONCE if done else _FIRST_ROWS
        if self.workspace.best or self.people:  # A row takes far longer.
            most = _ROWS_WITH_SECOND_LOOKS if self.workspace.best else _FIRST_ROWS
        waiting = done + np.flatnonzero(self.files.catalogue.latest[done:])
        return waiting[:most].tolist() or self._peopled()[:most]

    def _tag_some(self) -> bool:
        with self.changing:
            before, rows, catalogue = self.predictions, self._next_rows(), self.files.catalogue
        if not rows:
            return False
        self.background.progress("Tagging", before.rows, len(catalogue))
        if before.rows:
            self.background.wait_for_turn()
        after = before.answering(catalogue, rows)
        with self._tagged:
            if self.predictions is before:  # else the list changed in the meantime
                self.predictions = after
                self._tagged.notify_all()
        return True
