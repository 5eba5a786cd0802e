"""The user's own answers, kept by picture in a file apart from all that can be computed again."""

import json
import math
import os
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from gerund.errors import GerundError
from gerund.library import ledger
from gerund.library.database import Damaged, Database
from gerund.library.held import BOX, Held, by_content
from gerund.library.sameness import identify
from gerund.model.annotations import Annotation
from gerund.model.track_fixes import TrackFix
from gerund.system.folders import home_folder

if TYPE_CHECKING:
    from gerund.media.identity import Identity

__all__ = ["FILE_NAME", "Corrections", "by_content"]

FILE_NAME = "corrections.sqlite"


class Corrections(Database):
    """The store. A change is on disk when its call returns, and the first one makes the file."""

    def __init__(self, path: Path | None = None) -> None:
        super().__init__(path or home_folder() / FILE_NAME, ledger.MIGRATIONS, durable=True)
        self._opened = False
        self._latest: tuple[object, Held] = (None, Held())
        self.exists()

    def exists(self) -> bool:
        """Whether there is a file, which is then in the present format."""
        if not self._opened and self.path.exists():
            with self.watchful():
                # SQLite would take an empty file for a new one, and delete the log beside it.
                if not self.path.stat().st_size or self.query("PRAGMA user_version")[0][0] < 1:
                    raise ValueError("it is empty")
                self.upgrade()
            self._opened = True
        return self._opened

    def read(self) -> list[Annotation]:
        """Every correction, oldest first.

        One comes again, with the same id, for each of its wordings and each content that shows
        its picture.
        """
        return self.held().corrections

    def held(self) -> Held:
        """All that is stored. It is the same object until the store changes, so ask often."""
        if (latest := self._latest)[0] != (revision := self.revision()):
            self._latest = latest = revision, self._read()
        return latest[1]

    def by_content(self) -> Mapping[bytes, list[Annotation]]:
        """`read` by digest."""
        return self.held().histories

    def _read(self) -> Held:
        if not self.exists():
            return Held()
        with self.watchful(), self.transaction(writing=False) as database:
            return Held.of(ledger.read_all(database))

    def revision(self) -> tuple[int, int]:
        """Equal only for equal contents, whoever wrote them."""
        if not self.exists():
            return 0, 0
        with self.watchful():
            return self.query("SELECT held, changes FROM tally")[0]  # type: ignore[no-any-return]

    def record(self, corrections: Iterable[Annotation]) -> list[Annotation]:
        """Store corrections in one transaction, and give them back with their ids.

        Their pictures are then identified, from their `path` or else from the library's files.
        """
        if not (given := list(corrections)):
            return []
        with self.writing() as database:
            lists = {x: _list_id(database, x) for x in {said.among for said in given}}
            stored = [replace(said, id=id) for id, said in enumerate(given, _next_id(database))]
            now = time.time()
            ledger.write(database, "corrections", (_row(x, lists[x.among], now) for x in stored))
            new = _new_pictures(database, {said.content: said.path for said in given})
        self.note(identify(self.path.parent, new))
        return stored

    def record_fix(self, fix: TrackFix) -> TrackFix:
        with self.writing() as database:
            fields = asdict(fix := replace(fix, id=_next_id(database)))
            row = fields.pop("id"), fields.pop("content"), json.dumps(fields)
            ledger.write(database, "track_fixes", [row])
            new = _new_pictures(database, {fix.content: Path()})
        self.note(identify(self.path.parent, new))
        return fix

    def reword(self, corrections: Iterable[Annotation]) -> None:
        """Let stored corrections, by their ids, also hold with this `action` and `among`."""
        with self.writing() as database:
            [(first,)] = database.execute("SELECT coalesce(max(id), 0) + 1 FROM wordings")
            list_id = cache(partial(_list_id, database))
            rows = [(n, x.id, x.action, list_id(x.among)) for n, x in enumerate(corrections, first)]
            ledger.write(database, "wordings", rows)

    def undo(self, *ids: int) -> None:
        """Take corrections or track fixes out of use."""
        if ids and self.exists():
            with self.writing() as database:
                end = _next_id(database)
                ledger.write(database, "removed", [(id,) for id in set(ids) if 0 < id < end])

    def restore(self, *ids: int) -> None:
        """Bring them back, each in its old place among the others."""
        if ids:
            with self.writing() as database:
                gone = database.executemany("DELETE FROM removed WHERE id = ?", zip(ids)).rowcount
                ledger.count_change(database, -gone)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which the calls inside it share."""
        self._create()
        if (database := self._lease().connection).in_transaction:
            yield database
        else:
            with self.watchful(), self.transaction() as database:
                yield database

    def note(self, identities: Mapping[bytes, "Identity"]) -> None:
        """Store which picture each content shows. Contents of one picture share corrections."""
        if identities:
            with self.writing() as database:
                ledger.write(database, "pictures", ((x, *identities[x]) for x in identities))

    def unidentified(self) -> list[bytes]:
        """The corrected contents of which no file could be read yet."""
        with self.watchful():
            return [x for (x,) in self.query("SELECT digest FROM pictures WHERE opening IS NULL")]

    def pictures_opening(self, opening: bytes) -> dict[bytes, bytes]:
        """The picture of each known content that has this opening."""
        with self.watchful():
            return dict(
                self.query("SELECT digest, picture FROM pictures WHERE opening = ?", [opening])
            )

    def check(self) -> None:
        """Raise an error unless every page and every row is as it was written."""
        if self.exists():
            with self.watchful():
                self.require_sound()
            self._read()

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
    def watchful(self) -> Iterator[None]:
        """A changed byte can show as a missing column, bad text or a value of the wrong type."""
        try:
            yield
        except UnicodeEncodeError as error:
            raise GerundError(
                f"{error.object!a} is not valid text. Give it another name."
            ) from error
        except (sqlite3.DatabaseError, ValueError, LookupError) as error:
            raise Damaged(self.path, error) from error


def _next_id(database: sqlite3.Connection) -> int:
    """Ids are never used twice, so that an undo cannot hit a later correction."""
    [(last,)] = database.execute(
        "SELECT max(id) FROM (SELECT max(id) AS id FROM corrections UNION ALL"
        " SELECT max(id) FROM track_fixes UNION ALL SELECT seq FROM sqlite_sequence)"
    )
    return int(last or 0) + 1


def _new_pictures(database: sqlite3.Connection, paths: dict[bytes, Path]) -> dict[bytes, Path]:
    """Those of the contents that the store has not met. It notes them, as not yet identified."""
    find = "SELECT 1 FROM pictures WHERE digest = ?"
    new = {x: paths[x] for x in paths if not database.execute(find, [x]).fetchone()}
    ledger.write(database, "pictures", ((digest, None, None, None) for digest in new))
    return new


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
    box = None if said.box is None else BOX.pack(*said.box)
    content, group = bytes(said.content), str(said.group)
    return said.id, content, action, among, start, end, made, group, person, box, moment
