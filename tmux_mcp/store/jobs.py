"""The SQLite file that issues job ids and holds each job's result, and the files that hold their output."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path

from tmux_mcp.model import Pane
from tmux_mcp.store.database import Database, Schema

OUTPUT_PREFIX = "job-"
JOBS_KEPT = 1000

_UNFINISHED_SECONDS = 30 * 86_400  # for a job whose end no server ever saw
_UNCLAIMED_FILE_SECONDS = 3600


@dataclass(frozen=True)
class Beginning:
    """What is known of a job before it is typed, and is enough for any server to take it up."""

    owner: str
    place: str  # which tmux: its machine and socket
    pane_id: str
    session: str
    server_pid: int
    server_started: int
    pane_pid: int
    shell_pid: int | None
    command: str
    cwd: str | None
    started: float
    nonce: str
    ending: str
    prompt: str
    alternate_screen: bool
    log: str | None  # None if its marks are on the screen
    log_offset: int
    receipt: str | None
    keep: int  # the --keep-output of the server that began it
    later_sessions: str = ""  # those that its pane has been seen in since, each followed by a newline
    note: str | None = None  # the file in which the shell noted it, if the person typed it
    outer_prompt: str = ""  # the token of the prompt at which that shell was started

    @property
    def sessions(self) -> list[str]:
        return [self.session, *self.later_sessions.split("\n")[:-1]]

    def is_in_tmux_of(self, pane: Pane) -> bool:
        return (pane.server_pid, pane.server_started) == (self.server_pid, self.server_started)


@dataclass(frozen=True)
class Result:
    """How a job ended, and where its output is."""

    status: str
    exit_code: int | None
    ended: float | None  # None if no server was there to see when
    has_run: bool
    overran: bool
    lost: str | None
    dropped_frames: int
    lost_lines: int
    lost_bytes: int
    lines: int
    bytes: int
    output: str | None  # the file's name
    expires: float


@dataclass(frozen=True)
class Record:
    """One stored job."""

    id: int
    beginning: Beginning
    result: Result | None


_BEGINNING, _RESULT = ([field.name for field in fields(each)] for each in (Beginning, Result))

# Spelt out, as a change to the classes above must not change what version 1 means.
_SCHEMA = Schema(
    "jobs.sqlite3",
    "job store",
    version=1,
    statements=(
        "CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT, place TEXT, pane_id TEXT, session TEXT,"
        " server_pid INTEGER, server_started INTEGER, pane_pid INTEGER, shell_pid INTEGER, command TEXT, cwd TEXT,"
        " started REAL, nonce TEXT, ending TEXT, prompt TEXT, alternate_screen INTEGER, log TEXT, log_offset INTEGER,"
        " receipt TEXT, keep INTEGER, later_sessions TEXT, note TEXT, outer_prompt TEXT, status TEXT,"
        " exit_code INTEGER, ended REAL,"
        " has_run INTEGER, overran INTEGER, lost TEXT, dropped_frames INTEGER, lost_lines INTEGER, lost_bytes INTEGER,"
        " lines INTEGER, bytes INTEGER, output TEXT, expires REAL)",
        "CREATE INDEX unfinished ON jobs (pane_id) WHERE status IS NULL",
        "CREATE INDEX nonces ON jobs (nonce)",
    ),
)


class JobStore:
    """The jobs of all servers that share a state folder. Its methods raise StoreFailure."""

    def __init__(self, folder: Path) -> None:
        self.output_folder = folder / "output"
        self._database = Database(folder, _SCHEMA)
        self.path = self._database.path

    def make_output_folder(self) -> Path:
        self.output_folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.output_folder.mkdir(0o700, exist_ok=True)
        return self.output_folder

    async def add(self, beginning: Beginning, after: int = 0) -> int:
        """The id is above `after` too, which matters if the file was removed meanwhile."""

        def add(db: sqlite3.Connection) -> int:
            # Another server may have just taken a line that an agent typed for the person's.
            db.execute("DELETE FROM jobs WHERE nonce = ? AND note NOT NULL", [beginning.nonce])
            return _insert(db, beginning, after)

        return await self._database.transaction(add)

    async def add_once(self, beginnings: Sequence[Beginning], after: int = 0) -> list[Record]:
        """Returns a record for each, which is the earlier one if its nonce is already stored."""

        def add(db: sqlite3.Connection, new: Beginning) -> Record:
            known = _select(db, "nonce = ? AND pane_id = ?", [new.nonce, new.pane_id])
            return known[0] if known else Record(_insert(db, new, after), new, None)

        return await self._database.transaction(lambda db: [add(db, each) for each in beginnings]) if beginnings else []

    async def set_command(self, number: int, command: str) -> None:
        update = "UPDATE jobs SET command = ? WHERE id = ?"
        await self._database.transaction(lambda db: db.execute(update, (command, number)))

    async def finish(self, number: int, nonce: str, result: Result) -> bool:
        """False if the job is forgotten, or another server has stored a result that is no worse."""

        def update(db: sqlite3.Connection) -> bool:
            known = _select(db, "id = ? AND nonce = ?", [number, nonce])
            old = known[0].result if known else None
            if not known or (old and _worth(old) >= _worth(result)):
                return False
            columns = ", ".join(f"{name} = ?" for name in _RESULT)
            db.execute(
                f"UPDATE jobs SET {columns} WHERE id = ?", (*(getattr(result, name) for name in _RESULT), number)
            )
            self._unlink(old.output if old else None)
            return True

        return await self._database.transaction(update)

    async def add_session(self, number: int, session: str) -> None:
        update = "UPDATE jobs SET later_sessions = later_sessions || ? WHERE id = ?"
        await self._database.transaction(lambda db: db.execute(update, (f"{session}\n", number)))

    async def earlier_nonces(self, record: Record) -> set[str]:
        """Of the jobs that began in the same log before it, and so may be the shells that it runs in."""
        earlier = await self._find("log = ? AND started < ?", [record.beginning.log, record.beginning.started])
        return {each.beginning.nonce for each in earlier}

    async def remove(self, number: int) -> None:
        await self._database.transaction(lambda db: db.execute("DELETE FROM jobs WHERE id = ?", [number]))

    async def get(self, number: int) -> Record | None:
        found = await self._find("id = ?", [number]) if 0 < number < 1 << 63 else []
        return found[0] if found else None

    async def unfinished(self, place: str, pane_id: str | None = None) -> list[Record]:
        in_pane = " AND pane_id = ?" if pane_id else ""
        return await self._find(f"status IS NULL AND place = ?{in_pane}", [place, *filter(None, [pane_id])])

    async def has_job_in(self, place: str, pane_id: str, shell_pid: int | None) -> bool:
        condition = "place = ? AND pane_id = ? AND shell_pid IS ?"
        return bool(await self._find(f"id = (SELECT max(id) FROM jobs WHERE {condition})", [place, pane_id, shell_pid]))

    async def everything(self) -> list[Record]:
        """Oldest first. The person's get their ids late, so ids do not give the order."""
        return sorted(await self._find("1", []), key=lambda each: each.beginning.started)

    async def sweep(self, room: int, removed_logs: Sequence[str]) -> None:
        """Removes the jobs that are past their time or too many, and the oldest output that does not fit."""

        def sweep(db: sqlite3.Connection) -> bool:
            now, before = time.time(), db.total_changes
            db.executemany(
                "DELETE FROM jobs WHERE status IS NULL AND note IS NULL AND log = ?", [[each] for each in removed_logs]
            )
            db.execute(
                "DELETE FROM jobs WHERE expires < ? OR (status IS NULL AND started < ?) OR id IN"
                " (SELECT id FROM jobs WHERE status NOT NULL ORDER BY started DESC LIMIT -1 OFFSET ?)",
                (now, now - _UNFINISHED_SECONDS, JOBS_KEPT),
            )
            removed, used = db.total_changes > before, 0
            kept: set[str] = set()
            outputs = db.execute("SELECT id, output, bytes FROM jobs WHERE output NOT NULL ORDER BY started DESC")
            for number, name, size in outputs.fetchall():
                used += size
                if used <= room or not kept:
                    kept.add(name)
                else:
                    db.execute("UPDATE jobs SET output = NULL WHERE id = ?", [number])
            being_stored = {number for (number,) in db.execute("SELECT id FROM jobs WHERE status IS NULL")}
            self._remove_output(lambda path: path.name not in kept and not _is_being_written(path, being_stored))
            return removed

        if self.path.exists() and await self._database.transaction(sweep):
            self._database.scrub()

    async def forget(self) -> int:
        """Returns how many jobs there were. Their ids are still never used again."""
        self._remove_output(lambda path: True)
        if not self.path.exists():
            return 0
        count = await self._database.transaction(lambda db: db.execute("DELETE FROM jobs").rowcount)
        self._database.scrub()
        return count

    def close(self) -> None:
        self._database.close()

    async def _find(self, condition: str, values: list[object]) -> list[Record]:
        if not self.path.exists():
            return []
        unexpired = f"{condition} AND (expires IS NULL OR expires >= ?)"
        return await self._database.query(lambda db: _select(db, unexpired, [*values, time.time()]))

    def _remove_output(self, is_unwanted: Callable[[Path], bool]) -> None:
        for path in self.output_folder.glob(f"{OUTPUT_PREFIX}*"):
            with suppress(OSError, ValueError):
                if is_unwanted(path):
                    path.unlink()

    def _unlink(self, name: str | None) -> None:
        if name:
            (self.output_folder / name).unlink(missing_ok=True)


def _insert(db: sqlite3.Connection, beginning: Beginning, after: int) -> int:
    number = "max(?, coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'jobs'), 0)) + 1"
    insert = f"INSERT INTO jobs (id, {', '.join(_BEGINNING)}) VALUES ({number}{', ?' * len(_BEGINNING)})"
    return db.execute(insert, (after, *vars(beginning).values())).lastrowid or 0


def _select(db: sqlite3.Connection, condition: str, values: list[object]) -> list[Record]:
    rows = db.execute(f"SELECT id, {', '.join(_BEGINNING + _RESULT)} FROM jobs WHERE {condition} ORDER BY id", values)
    split = 1 + len(_BEGINNING)
    return [Record(row[0], Beginning(*row[1:split]), Result(*row[split:]) if row[split] else None) for row in rows]


def _worth(result: Result) -> tuple[bool, ...]:
    return result.status == "finished", result.lost is None, result.output is not None, result.ended is not None


def _is_being_written(path: Path, unfinished: set[int]) -> bool:
    """A server writes the file first, and the row after."""
    return int(path.name.split("-")[1]) in unfinished and time.time() - path.stat().st_mtime < _UNCLAIMED_FILE_SECONDS
