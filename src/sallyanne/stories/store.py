"""Many live stories in one SQLite file. Once a change has returned, it is on the disk."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Self

from sallyanne.errors import SallyanneError
from sallyanne.files import located, parse_json, replacing
from sallyanne.minds.rules import EVERYDAY, Rules, preset
from sallyanne.readings.editing import Change
from sallyanne.readings.entries import Entry
from sallyanne.readings.reading import Reader, Reading, Settings
from sallyanne.stories import saving
from sallyanne.stories.story import Story, reading_of

_APPLICATION = 0x53414C59
_PATIENCE = 30
"""Seconds to wait for another writer."""
_MIGRATIONS = (
    (
        """CREATE TABLE stories (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,
        header TEXT NOT NULL, rewrites INTEGER NOT NULL DEFAULT 0)""",
        """CREATE TABLE lines (story INTEGER NOT NULL, line INTEGER NOT NULL, entry TEXT NOT NULL,
        PRIMARY KEY (story, line)) WITHOUT ROWID""",
        f"PRAGMA application_id = {_APPLICATION}",
    ),
    (
        # A story counts its changes, and a line has the count at which it was last written. So
        # another process catches up by reading only the lines that are newer than its own count.
        "ALTER TABLE stories RENAME COLUMN rewrites TO revision",
        "ALTER TABLE lines ADD COLUMN revision INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX changes ON lines (story, revision)",
    ),
)
"""The statements that lead to each format from the one before."""
VERSION = len(_MIGRATIONS)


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
            version = self._version(db)
        if version < VERSION:
            with self._transaction() as db:
                for statements in _MIGRATIONS[self._version(db) :]:
                    for statement in statements:
                        db.execute(statement)
                db.execute(f"PRAGMA user_version = {VERSION}")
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

    def _version(self, db: sqlite3.Connection) -> int:
        """0 for a new file. Raises for a file that is not ours to write to."""
        names = ("application_id", "user_version", "schema_version")
        application, version, schema = (db.execute(f"PRAGMA {n}").fetchone()[0] for n in names)
        if schema or application:
            with located(str(self.path)):
                saving.check_version(version * (application == _APPLICATION), VERSION, "store")
        return int(version) if schema else 0

    def story(
        self,
        name: str,
        *,
        rules: str | Rules | None = None,
        reader: Reader = "auto",
        cast: Iterable[str] = (),
        strict: bool = False,
    ) -> Story:
        """The story of that name. If there is none, it is started with these settings."""
        _check_name(name)
        query = "SELECT id, header FROM stories WHERE name = ?"
        with self._transaction(write=False) as db:
            row = db.execute(query, [name]).fetchone()
        if row is None:
            new = Story(rules=rules or EVERYDAY, reader=reader, cast=cast, strict=strict)
            header = saving.header(reading_of(new))
            with self._transaction() as db:
                db.execute(
                    "INSERT OR IGNORE INTO stories (name, header) VALUES (?, ?)", [name, header]
                )
                row = db.execute(query, [name]).fetchone()
        if (story := self._open.get(name)) is None or story._id != row[0]:
            with located(f"{self.path}, story {name!r}"):
                settings = saving.settings(parse_json(row[1]))
            story = self._open[name] = _StoredStory(self, row[0], settings)
        if rules is not None and preset(rules) != story.rules:
            raise SallyanneError(f"{name!r} has the {story.rules.name} rules. Leave out rules.")
        if strict and not story.strict:
            raise SallyanneError(f"{name!r} was not started as strict. Start another story.")
        return story

    def keep(self, name: str, story: Story) -> Story:
        """Store a copy of a story, such as a fork, under a new name, and return that copy."""
        _check_name(name)
        reading = reading_of(story)
        header, rows = saving.header(reading), map(_checked, reading.entries)
        lines = list(enumerate(rows, 1))
        with self._transaction() as db:
            query = "INSERT OR IGNORE INTO stories (name, header) VALUES (?, ?)"
            if not (added := db.execute(query, [name, header])).rowcount:
                raise SallyanneError(f"{self.path} already has a story {name!r}. Use another name.")
            values = [(added.lastrowid, *line) for line in lines]
            db.executemany("INSERT INTO lines VALUES (?, ?, ?, 0)", values)
        return self.story(name)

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

    def backup(self, path: str | Path) -> None:
        """Write a copy with every change so far, whole or not at all, while the store is in use."""
        if Path(path).exists() and self.path.exists() and self.path.samefile(path):
            raise SallyanneError(f"{path} is the store itself. Name another file.")
        if Path(f"{path}-wal").exists():
            raise SallyanneError(f"{path} is a store that is in use. Name another file.")
        try:
            with self._lock, replacing(Path(path)) as scratch:
                if self.path.is_file() and not Path(path).exists():
                    scratch.touch(self.path.stat().st_mode & 0o777 | 0o600)
                with closing(sqlite3.connect(scratch)) as copy:
                    self._db.backup(copy)
                    copy.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.Error as error:
            raise SallyanneError(f"{path}: cannot be written ({error}). Try another.") from None

    def close(self) -> None:
        """Lines that were added and never needed are read first, so that reopening reads none."""
        try:
            while self._open:
                if (story := self._open.popitem()[1])._has_added:
                    with suppress(SallyanneError):
                        story._current().settle()
        finally:
            self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is not None:
            self._open.clear()
        self.close()

    @contextmanager
    def _transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """One within another is part of it."""
        with self._lock, self._errors():
            if self._db.in_transaction:
                yield self._db
                return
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

    def __init__(self, store: Store, id: int, settings: Settings) -> None:
        rules, reader, cast, strict = settings
        super().__init__(rules=rules, reader=reader, cast=cast, strict=strict)
        self._store, self._id, self._revision, self._has_added = store, id, -1, False
        self._reading.keep = self._keep

    def _current(self) -> Reading:
        with self._store._transaction(write=False) as db:
            self._catch_up(db)
        return self._reading

    def _append(self, new: Sequence[Entry]) -> int:
        rows = list(map(_checked, new))
        with self._store._transaction() as db:
            last = self._length(db)
            self._write(db, enumerate(rows, last))
        self._has_added |= any(entry.read and entry.events is None for entry in new)
        return last + len(new)

    def _rewrite(self, change: Callable[[Sequence[Entry]], Change]) -> None:
        with self._store._lock:
            with self._store._transaction() as db:
                self._catch_up(db)
                start, new = change(self._reading.entries)
                db.execute("DELETE FROM lines WHERE story = ? AND line > ?", [self._id, start])
                revision = self._write(db, enumerate(map(_checked, new), start))
            self._reading.splice(start, new)
            self._revision, self._has_added = revision, True

    def _keep(self, indexes: set[int]) -> None:
        """Write new estimates, unless their lines have changed meanwhile. An answer does not
        depend on this, so it is given even if the disk is full."""
        entries = self._reading.entries
        with self._store._lock, suppress(SallyanneError):
            with self._store._transaction() as db:
                changed = self._changed(db)
                if min([self._length(db), *changed]) < len(entries):
                    return
                revision = self._write(db, ((n, saving.dump(entries[n])) for n in indexes))
            self._revision = self._revision if changed else revision

    def _catch_up(self, db: sqlite3.Connection) -> None:
        if (revision := self._revision_in(db)) == self._revision:
            return
        old, length = self._reading.entries, self._length(db)
        new = {index: _entry(row) for index, row in self._changed(db).items()}
        start = min([length, len(old), *new])
        lines = (
            new.get(n) or (old[n] if n < len(old) else _entry("")) for n in range(start, length)
        )
        self._reading.splice(start, list(lines))
        self._revision = revision

    def _revision_in(self, db: sqlite3.Connection) -> int:
        row = db.execute("SELECT revision FROM stories WHERE id = ?", [self._id]).fetchone()
        if row is None:
            raise SallyanneError(f"This story has been deleted from {self._store.path}.")
        return int(row[0])

    def _length(self, db: sqlite3.Connection) -> int:
        query = "SELECT coalesce(max(line), 0) FROM lines WHERE story = ?"
        return int(db.execute(query, [self._id]).fetchone()[0])

    def _changed(self, db: sqlite3.Connection) -> dict[int, str]:
        """The rows that have been written since we last caught up, by index."""
        query = (
            "SELECT line - 1, entry FROM lines INDEXED BY changes WHERE story = ? AND revision > ?"
        )
        return dict(db.execute(query, [self._id, self._revision]))

    def _write(self, db: sqlite3.Connection, rows: Iterable[tuple[int, str]]) -> int:
        revision = self._revision_in(db) + 1
        values = [(self._id, index + 1, row, revision) for index, row in rows]
        db.executemany("INSERT OR REPLACE INTO lines VALUES (?, ?, ?, ?)", values)
        db.execute("UPDATE stories SET revision = ? WHERE id = ?", [revision, self._id])
        return revision


def _check_name(name: str) -> None:
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise SallyanneError("A story's name must be some printable text.")


def _checked(entry: Entry) -> str:
    """A row, once it is certain that it can be read back."""
    row = saving.dump(entry)
    saving.entry(parse_json(row))
    return row


def _entry(row: str) -> Entry:
    """A row that cannot be used keeps its line, so that the rest of the story opens."""
    try:
        return saving.entry(parse_json(str(row)))
    except SallyanneError as error:
        problem = f"its row in the store is damaged: {error} Use edit or undo on it"
        return Entry(events=(), unread=True, damage=(problem, str(row)))
