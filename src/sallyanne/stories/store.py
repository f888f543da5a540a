"""Many live stories in one SQLite file. Once a change has returned, it is on the disk."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from sallyanne.errors import SallyanneError
from sallyanne.files import located, parse_json
from sallyanne.minds.rules import EVERYDAY, Rules, preset
from sallyanne.stories import saving
from sallyanne.stories.entries import Entry
from sallyanne.stories.reading import Reading
from sallyanne.stories.story import Reader, Story

VERSION = 1
_APPLICATION = 0x53414C59
_PATIENCE = 30
"""Seconds to wait for another writer."""
_SCHEMA = (
    # `rewrites` counts the changes other than additions, so that readers know to start again.
    """CREATE TABLE stories (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,
        header TEXT NOT NULL, rewrites INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE lines (story INTEGER NOT NULL, line INTEGER NOT NULL, entry TEXT NOT NULL,
        PRIMARY KEY (story, line)) WITHOUT ROWID""",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
)


class Store:
    """Several processes may have one open. Each sees the others' changes at its next call."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._lock = threading.RLock()
        self._open: dict[str, _StoredStory] = {}
        with self._errors():
            self._db = sqlite3.connect(
                self.path, _PATIENCE, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        with self._transaction(write=False) as db:
            is_new = self._is_new(db)
        if is_new:
            with self._transaction() as db:
                for statement in _SCHEMA if self._is_new(db) else ():
                    db.execute(statement)
        with self._errors():
            self._db.execute("PRAGMA synchronous = FULL")
            deadline = time.monotonic() + _PATIENCE
            while True:  # SQLite does not wait for others by itself when it changes this mode.
                try:
                    self._db.execute("PRAGMA journal_mode = WAL")
                    return
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)

    def _is_new(self, db: sqlite3.Connection) -> bool:
        """Raises for a file that is not ours to write to."""
        names = ("application_id", "user_version", "schema_version")
        application, version, schema = (db.execute(f"PRAGMA {n}").fetchone()[0] for n in names)
        if schema or application:
            with located(str(self.path)):
                saving.check_version(version * (application == _APPLICATION), VERSION, "store")
        return not schema

    def story(
        self,
        name: str,
        *,
        rules: str | Rules | None = None,
        reader: Reader = "auto",
        cast: Iterable[str] = (),
    ) -> Story:
        """The story of that name. If there is none, it is started with these settings."""
        if not isinstance(name, str) or not name.strip() or not name.isprintable():
            raise SallyanneError("A story's name must be some printable text.")
        query = "SELECT id, header FROM stories WHERE name = ?"
        with self._transaction(write=False) as db:
            row = db.execute(query, [name]).fetchone()
        if row is None:
            header = saving.header(Story(rules=rules or EVERYDAY, reader=reader, cast=cast))
            with self._transaction() as db:
                db.execute(
                    "INSERT OR IGNORE INTO stories (name, header) VALUES (?, ?)", [name, header]
                )
                row = db.execute(query, [name]).fetchone()
        if name not in self._open or self._open[name]._id != row[0]:
            with located(f"{self.path}, story {name!r}"):
                self._open[name] = _StoredStory(self, row[0], saving.settings(parse_json(row[1])))
        story = self._open[name]
        if rules is not None and preset(rules) != story.rules:
            raise SallyanneError(f"{name!r} has the {story.rules.name} rules. Leave out rules.")
        return story

    def names(self) -> list[str]:
        with self._transaction(write=False) as db:
            return [name for (name,) in db.execute("SELECT name FROM stories ORDER BY id")]

    def delete(self, name: str) -> None:
        with self._transaction() as db:
            db.execute(
                "DELETE FROM lines WHERE story = (SELECT id FROM stories WHERE name = ?)", [name]
            )
            if not db.execute("DELETE FROM stories WHERE name = ?", [name]).rowcount:
                raise SallyanneError(f"{self.path} has no story {name!r}.")
        self._open.pop(name, None)

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        with self._lock, self._errors():
            self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with self._db:
                yield self._db

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise SallyanneError(
                f"{self.path} cannot be used as a store ({error}). Check the path and the disk."
            ) from None


class _StoredStory(Story):
    """The file is the story. What is in memory is only a reading of it, caught up at each call."""

    def __init__(self, store: Store, id: int, settings: saving.Settings) -> None:
        super().__init__(rules=settings[0], reader=settings[1], cast=settings[2])
        self._store, self._id, self._rewrites = store, id, -1

    def _current(self) -> Reading:
        with self._store._lock:
            with self._store._transaction(write=False) as db:
                rewrites = self._rewrites_in(db)
                known = len(self._reading.entries) if rewrites == self._rewrites else 0
                new = self._entries(db, known)
            if known:
                for entry in new:
                    self._reading.add(entry)
            else:
                self._start(new)
            self._rewrites = rewrites
        return self._reading

    def _append(self, new: Sequence[Entry]) -> int:
        with self._store._transaction() as db:
            self._rewrites_in(db)
            query = "SELECT coalesce(max(line), 0) FROM lines WHERE story = ?"
            last: int = db.execute(query, [self._id]).fetchone()[0]
            self._insert(db, new, last)
        return last + len(new)

    def _rewrite(self, change: Callable[[Sequence[Entry]], list[Entry]]) -> None:
        with self._store._transaction() as db:
            self._rewrites_in(db)
            new = change(old := self._entries(db, 0))
            pairs = enumerate(zip(old, new, strict=False))
            kept = next((n for n, (a, b) in pairs if a is not b), min(len(old), len(new)))
            db.execute("DELETE FROM lines WHERE story = ? AND line > ?", [self._id, kept])
            self._insert(db, new[kept:], kept)
            db.execute("UPDATE stories SET rewrites = rewrites + 1 WHERE id = ?", [self._id])

    def _rewrites_in(self, db: sqlite3.Connection) -> int:
        row = db.execute("SELECT rewrites FROM stories WHERE id = ?", [self._id]).fetchone()
        if row is None:
            raise SallyanneError(f"This story has been deleted from {self._store.path}.")
        return int(row[0])

    def _entries(self, db: sqlite3.Connection, after: int) -> list[Entry]:
        query = "SELECT entry FROM lines WHERE story = ? AND line > ? ORDER BY line"
        with located(str(self._store.path)):
            return [saving.entry(parse_json(t)) for (t,) in db.execute(query, [self._id, after])]

    def _insert(self, db: sqlite3.Connection, new: Sequence[Entry], after: int) -> None:
        rows = [(self._id, n, saving.dump(entry)) for n, entry in enumerate(new, after + 1)]
        db.executemany("INSERT INTO lines VALUES (?, ?, ?)", rows)
