"""Words the question about a call that needs approval, and stores the requests that wait for `tmux-mcp approve`."""

import hashlib
import json
import secrets
import sqlite3
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import StrEnum

from tmux_mcp.errors import NotFound
from tmux_mcp.model import Answer, Reading, printable
from tmux_mcp.policy.counters import Clock
from tmux_mcp.policy.model import Action, Decision
from tmux_mcp.policy.secrecy import storable_arguments
from tmux_mcp.store.database import Database

PENDING_SECONDS = 3600
ANSWER_SECONDS = 600
_MOST_PENDING = 100

TOKEN_CLIENT = "token:"  # starts the id of a client that a token names


@dataclass(frozen=True)
class Question:
    """A call that needs a person's approval, with the decision that says why."""

    action: Action
    decision: Decision
    client: str = ""

    @property
    def token_name(self) -> str | None:
        """None for a client on this machine, which is the person's own."""
        return self.client.removeprefix(TOKEN_CLIENT) if self.client.startswith(TOKEN_CLIENT) else None

    @property
    def fingerprint(self) -> str:
        """Equal only for the same call on the same pane, in the same folder, with the same token."""
        action = self.action
        call = [
            action.tool,
            action.arguments,
            action.sessions,
            action.pane_id,
            action.pane_pid,
            action.others,
            action.folders,
            repr(action.submissions),
            *filter(None, [self.token_name]),
        ]
        return hashlib.sha256(json.dumps(call, sort_keys=True).encode()).hexdigest()

    def text(self, *, for_storage: bool = False) -> str:
        """The agent's lines are indented and its control characters spelled out, so it cannot dress up a call."""
        action = self.action
        place = [f"pane {action.pane_id}"] * bool(action.pane_id) + [f"session {name}" for name in action.sessions]
        agent = f"The agent with the token named {self.token_name}" if self.token_name else "The agent"
        lines = [f"{agent} wants to call {action.tool}" + (f" on {', '.join(place)}" if place else "")]
        if action.folders:
            lines.append("In: " + ", ".join(dict.fromkeys(action.folders)).replace("\n", "\\n"))
        if action.others:
            lines.append("Also on: " + ", ".join(f"{pane or 'session'} ({name})" for pane, name in action.others))
        for name, value in (storable_arguments(action) if for_storage else action.arguments).items():
            if name not in ("pane_id", "session_name"):
                shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                lines.append(f"{name}: " + shown.replace("\n", "\n    "))
        if for_storage and action.at_secret_prompt:
            return printable("\n".join([*lines, f"Why you are asked: {self.decision.rule}"]))
        for text in dict.fromkeys(each.text for each in action.submissions if each.reading is not Reading.STRAY):
            if text not in action.arguments.values():
                lines.append("The whole input, with what is already there: " + text.replace("\n", "\n    "))
        reason = self.decision.reason.replace("\n", "\n    ")
        return printable("\n".join([*lines, f"Why you are asked: {reason} ({self.decision.rule})"]))


Channel = Callable[[Question, float], Awaitable[Answer | None]]  # gets seconds; None if nobody can be asked


class Standing(StrEnum):
    """Whether a stored request has been answered, and how."""

    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Request:
    """A stored question, as `tmux-mcp approvals` lists it."""

    id: str
    text: str
    standing: str
    expires: float


class Requests:
    """Stores questions and their answers in SQLite, for clients that cannot ask the person themselves."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database, self._clock = database, clock

    async def take_answer(self, question: Question) -> Answer | None:
        """An answer is good once, whichever server takes it."""

        def take(db: sqlite3.Connection) -> Answer | None:
            answered = "FROM approvals WHERE fingerprint = ? AND status != 'pending'"
            row = self._live(db).execute(f"SELECT status {answered}", [question.fingerprint]).fetchone()
            db.execute(f"DELETE {answered}", [question.fingerprint])
            return None if row is None else Answer.YES if row[0] == Standing.APPROVED else Answer.NO

        return await self._database.transaction(take)

    async def file(self, question: Question, text: str) -> str:
        """The id, which stays the same while the call is repeated."""

        def file(db: sqlite3.Connection) -> str:
            row = (secrets.token_hex(4), question.fingerprint, text, Standing.PENDING)
            db.execute(
                "INSERT OR IGNORE INTO approvals VALUES (?, ?, ?, ?, ?)",
                [*row, self._clock() + PENDING_SECONDS],
            )
            newest = f"SELECT id FROM approvals WHERE status = 'pending' ORDER BY rowid DESC LIMIT {_MOST_PENDING}"
            db.execute(f"DELETE FROM approvals WHERE status = 'pending' AND id NOT IN ({newest})")
            return str(db.execute("SELECT id FROM approvals WHERE fingerprint = ?", [row[1]]).fetchone()[0])

        return await self._database.transaction(lambda db: file(self._live(db)))

    async def withdraw(self, question: Question) -> None:
        """Once the person has answered elsewhere, an old id must not grant a second run."""
        await self._database.transaction(
            lambda db: db.execute("DELETE FROM approvals WHERE fingerprint = ?", [question.fingerprint])
        )

    async def pending(self) -> list[Request]:
        query = "SELECT id, text, status, expires FROM approvals WHERE status = 'pending' ORDER BY rowid"
        return await self._database.transaction(lambda db: [Request(*row) for row in self._live(db).execute(query)])

    async def answer(self, request_id: str, standing: Standing) -> str:
        """Returns the request's text."""

        def answer(db: sqlite3.Connection) -> str:
            waiting = "WHERE id = ? AND status = 'pending'"
            row = self._live(db).execute(f"SELECT text FROM approvals {waiting}", [request_id]).fetchone()
            if row is None:
                raise NotFound(
                    f"No request {request_id!r} is waiting in {self._database.path.parent}: it may have expired or "
                    "been answered. See `tmux-mcp approvals`, with the same --state-dir as the server."
                )
            expires = self._clock() + ANSWER_SECONDS
            db.execute(f"UPDATE approvals SET status = ?, expires = ? {waiting}", [standing, expires, request_id])
            return str(row[0])

        return await self._database.transaction(answer)

    def _live(self, db: sqlite3.Connection) -> sqlite3.Connection:
        db.execute("DELETE FROM approvals WHERE expires <= ?", [self._clock()])
        return db
