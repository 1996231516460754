"""The SQLite file that holds shared counters and approvals."""

import os
import random
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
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


class Database:
    """A connection to the SQLite file that servers share.

    Opened on first use. Transactions take microseconds, so they run on the event loop and never wait there.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / "state.sqlite3"
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    async def transaction(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """One writer at a time, across processes."""
        give_up = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                connection = self._connect()
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    return work(connection)
            except (sqlite3.Error, OSError, OverflowError) as error:
                busy = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_PROTOCOL"))
                if not busy or time.monotonic() > give_up:
                    self.close()
                    raise StoreFailure(
                        f"The state store {self.path} cannot be used: {error}. "
                        "Repair or remove it, or choose another --state-dir"
                    ) from None
            await anyio.sleep(random.uniform(0.001, 0.005))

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
            _prepare(connection)
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        return connection


def _prepare(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA page_size = 1024")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise sqlite3.DatabaseError(f"it has format {version}, from a newer tmux-mcp")
        if version == 0:
            for statement in (*_TABLES, f"PRAGMA user_version = {FORMAT_VERSION}"):
                connection.execute(statement)
