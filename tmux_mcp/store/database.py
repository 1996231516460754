"""A versioned SQLite file that servers share. By default, the one for counters and approvals."""

import os
import random
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import anyio

from tmux_mcp.errors import StoreFailure

FORMAT_VERSION = 1

_BUSY_SECONDS = 5.0
_TABLES = (
    "CREATE TABLE counters (key TEXT, seconds INTEGER, start INTEGER, value INTEGER, PRIMARY KEY (key, seconds))"
    " WITHOUT ROWID",  # so that a charge writes one page, and not an index too
    "CREATE TABLE approvals (id TEXT PRIMARY KEY, fingerprint TEXT UNIQUE, text TEXT, status TEXT, expires REAL)",
)

Result = TypeVar("Result")


@dataclass(frozen=True)
class Schema:
    """What a file is called, and how to make it."""

    file_name: str
    title: str
    version: int
    statements: tuple[str, ...]


_STATE = Schema("state.sqlite3", "state store", FORMAT_VERSION, _TABLES)


class Database:
    """A connection to the SQLite file that servers share.

    Opened on first use. Transactions take microseconds, so they run on the event loop and never wait there.
    """

    def __init__(self, folder: Path, schema: Schema = _STATE, *, blocks: bool = False) -> None:
        """One that `blocks` while another process writes needs no event loop."""
        self.path, self._schema, self._blocks = folder / schema.file_name, schema, blocks
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    async def transaction(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """One writer at a time, across processes."""
        return await self._attempt("BEGIN IMMEDIATE", work)

    async def query(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """Only reads, and so waits for no writer."""
        return await self._attempt("BEGIN", work)

    def scrub(self) -> None:
        """Empties the write-ahead log, where deleted rows would stay readable."""
        with suppress(sqlite3.Error, OSError):
            self._connect().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    async def _attempt(self, begin: str, work: Callable[[sqlite3.Connection], Result]) -> Result:
        give_up = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                connection = self._connect()
                with connection:
                    connection.execute(begin)
                    return work(connection)
            except (sqlite3.Error, OSError, OverflowError) as error:
                busy = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_PROTOCOL"))
                if not busy or time.monotonic() > give_up:
                    self.close()
                    raise StoreFailure(
                        f"The {self._schema.title} {self.path} cannot be used: {error}. "
                        "Repair or remove it, or choose another --state-dir"
                    ) from None
            pause = random.uniform(0.001, 0.005)
            if self._blocks:
                time.sleep(pause)
            else:
                await anyio.sleep(pause)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _connect(self) -> sqlite3.Connection:
        # If the file was replaced, other servers count in the new one.
        with suppress(FileNotFoundError):
            if self._connection and self.path.stat().st_ino == self._inode:
                return self._connection
        self.close()
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not self.path.exists():
            os.close(os.open(self.path, os.O_CREAT, 0o600))
        self._inode = self.path.stat().st_ino
        connection = sqlite3.connect(self.path, timeout=0, isolation_level=None, check_same_thread=False)
        try:
            _prepare(connection, self._schema)
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        return connection


def _prepare(connection: sqlite3.Connection, schema: Schema) -> None:
    """The version comes first, so that a file which is damaged or newer is left as it is."""
    is_new = not _version(connection, schema)
    connection.execute("PRAGMA page_size = 1024")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA secure_delete = ON")
    if is_new:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if not _version(connection, schema):
                for statement in (*schema.statements, f"PRAGMA user_version = {schema.version}"):
                    connection.execute(statement)


def _version(connection: sqlite3.Connection, schema: Schema) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > schema.version:
        raise sqlite3.DatabaseError(f"it has format {version}, from a newer tmux-mcp")
    return version
