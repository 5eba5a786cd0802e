"""The user's own answers, kept by picture in a file apart from all that can be computed again."""

import json
import math
import os
import secrets
import sqlite3
import struct
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from gerund.errors import GerundError
from gerund.library import ledger
from gerund.library.database import Damaged, Database
from gerund.library.sameness import identify, shared_between
from gerund.model.annotations import Annotation
from gerund.system.folders import home_folder

if TYPE_CHECKING:
    from gerund.media.identity import Identity

FILE_NAME = "corrections.sqlite"
_BOX = struct.Struct("<4d")


class Corrections(Database):
    """The store. A change is on disk when its call returns, and the first one makes the file."""

    def __init__(self, path: Path | None = None) -> None:
        super().__init__(path or home_folder() / FILE_NAME, ledger.MIGRATIONS, durable=True)
        self._opened = False
        self._latest: tuple[object, dict[bytes, list[Annotation]]] = (None, {})
        self.exists()

    def exists(self) -> bool:
        """Whether there is a file, which is then in the present format."""
        if not self._opened and self.path.exists():
            with self._watchful():
                # SQLite would take an empty file for a new one, and delete the log beside it.
                if not self.path.stat().st_size or self.query("PRAGMA user_version")[0][0] < 1:
                    raise ValueError("it is empty")
                self.upgrade()
            self._opened = True
        return self._opened

    def read(self) -> list[Annotation]:
        """Every correction, oldest first, once for each content that shows its picture."""
        if not self.exists():
            return []
        with self._watchful(), self.transaction(writing=False) as database:
            tables = ledger.read_all(database)
            lists = {number: frozenset(json.loads(names)) for number, names in tables["lists"]}
            nowhere = Path()
            stored = [
                Annotation(
                    nowhere, action, start, end, group, person, box and _BOX.unpack(box), moment,
                    content, lists[among], id,
                )
                for id, content, action, among, start, end, _, group, person, box, moment
                in tables["corrections"]
            ]  # fmt: skip
        return shared_between(stored, tables["pictures"])

    def by_content(self) -> Mapping[bytes, list[Annotation]]:
        """`read` by digest. It is the same object until the store changes, so ask often."""
        if self._latest[0] != (revision := self.revision()):
            self._latest = revision, by_content(self.read())
        return self._latest[1]

    def revision(self) -> tuple[int, int]:
        """Equal only for equal contents, whoever wrote them."""
        if not self.exists():
            return 0, 0
        with self._watchful():
            return self.query("SELECT held, changes FROM tally")[0]  # type: ignore[no-any-return]

    def record(self, corrections: Iterable[Annotation]) -> list[Annotation]:
        """Store corrections in one transaction, and give them back with their ids.

        Their pictures are then identified, from their `path` or else from the library's files.
        """
        if not (given := list(corrections)):
            return []
        self._create()
        with self._watchful(), self.transaction() as database:
            lists = {x: _list_id(database, x) for x in {said.among for said in given}}
            # Ids are never used twice, so that an undo cannot hit a later correction.
            [(last,)] = database.execute(
                "SELECT max(coalesce(max(id), 0), coalesce((SELECT seq FROM sqlite_sequence), 0))"
                " FROM corrections"
            )
            stored = [replace(said, id=id) for id, said in enumerate(given, last + 1)]
            now = time.time()
            ledger.write(database, "corrections", (_row(x, lists[x.among], now) for x in stored))
            find = "SELECT 1 FROM pictures WHERE digest = ?"
            paths = {said.content: said.path for said in given}
            new = {x: paths[x] for x in paths if not database.execute(find, [x]).fetchone()}
            ledger.write(database, "pictures", ((digest, None, None, None) for digest in new))
        self.note(identify(self.path.parent, new))
        return stored

    def undo(self, id: int) -> None:
        if self.exists():
            with self._watchful(), self.transaction() as database:
                if database.execute("DELETE FROM corrections WHERE id = ?", [id]).rowcount:
                    ledger.count_change(database, -1)

    def note(self, identities: Mapping[bytes, "Identity"]) -> None:
        """Store which picture each content shows. Contents of one picture share corrections."""
        if identities:
            with self._watchful(), self.transaction() as database:
                ledger.write(database, "pictures", ((x, *identities[x]) for x in identities))

    def unidentified(self) -> list[bytes]:
        """The corrected contents of which no file could be read yet."""
        with self._watchful():
            return [x for (x,) in self.query("SELECT digest FROM pictures WHERE opening IS NULL")]

    def pictures_opening(self, opening: bytes) -> dict[bytes, bytes]:
        """The picture of each known content that has this opening."""
        with self._watchful():
            return dict(
                self.query("SELECT digest, picture FROM pictures WHERE opening = ?", [opening])
            )

    def check(self) -> None:
        """Raise an error unless every page and every row is as it was written."""
        if self.exists():
            with self._watchful():
                self.require_sound()
            self.read()

    def _create(self) -> None:
        """The file appears with its tables, so an empty one can only be damage."""
        if self.exists():
            return
        scratch = self.path.with_name(f".gerund-{secrets.token_hex(6)}.sqlite")
        try:
            with Database(scratch, ledger.MIGRATIONS, durable=True) as new:
                new.upgrade()
            try:
                os.link(scratch, self.path)  # Unlike a rename, it fails if another was quicker.
            except OSError:
                if not self.path.exists():  # FAT and exFAT have no links.
                    scratch.rename(self.path)
        finally:
            if scratch.exists():
                scratch.unlink()
        self.exists()

    @contextmanager
    def _watchful(self) -> Iterator[None]:
        """A changed byte can show as a missing column, bad text or a value of the wrong type."""
        try:
            yield
        except UnicodeEncodeError as error:
            raise GerundError(
                f"{error.object!a} is not valid text. Give it another name."
            ) from error
        except (sqlite3.DatabaseError, ValueError, LookupError) as error:
            raise Damaged(self.path, error) from error


def by_content(corrections: Iterable[Annotation]) -> dict[bytes, list[Annotation]]:
    histories: dict[bytes, list[Annotation]] = {}
    for said in corrections:
        histories.setdefault(said.content, []).append(said)
    return histories


def _list_id(database: sqlite3.Connection, among: frozenset[str]) -> int:
    names = json.dumps(sorted(among))
    if found := database.execute("SELECT id FROM lists WHERE names = ?", [names]).fetchone():
        return int(found[0])
    [(number,)] = database.execute("SELECT coalesce(max(id), 0) + 1 FROM lists")
    ledger.write(database, "lists", [(number, names)])
    return int(number)


def _row(said: Annotation, among: int, made: float) -> ledger.Row:
    """In plain types: NumPy's would be sealed under another spelling than they are read back."""
    start, end, moment = (
        None if x is None or math.isnan(x) else float(x) + 0.0  # SQLite has no NaN and no -0.0
        for x in (said.start, said.end, said.time)
    )
    action = None if said.action is None else str(said.action)
    person = said.person
    if person is not None:
        person = str(person) if isinstance(person, str) else int(person)
    box = None if said.box is None else _BOX.pack(*said.box)
    content, group = bytes(said.content), str(said.group)
    return said.id, content, action, among, start, end, made, group, person, box, moment
