"""Words the question about a call that needs approval, and stores the requests that wait for `tmux-mcp approve`."""

import hashlib
import json
import os
import secrets
import sqlite3
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from tmux_mcp.errors import NotFound
from tmux_mcp.model import Answer, Reading, Risk, printable
from tmux_mcp.policy.counters import Clock
from tmux_mcp.policy.model import Action, Decision
from tmux_mcp.policy.secrecy import may_hold_secret, storable_arguments
from tmux_mcp.store.database import Database

PENDING_SECONDS = 3600
ANSWER_SECONDS = 600
SESSION_SECONDS = 86_400  # the longest that an approval for a session lasts
_MOST_PENDING = 100
_SAY_NOTHING_OF_WHAT_RUNS = {"pane_id", "session_name", "job", "name", "wait_for", "timeout", "max_chars", "at_prompt"}

ONLY_ONCE = "This one can be allowed only once."
TOKEN_CLIENT = "token:"  # starts the id of a client that a token names


@dataclass(frozen=True)
class Question:
    """A call that needs a person's approval, with the decision that says why."""

    action: Action
    decision: Decision
    client: str = ""
    is_conditional: bool = field(default=False, kw_only=True)  # a rule asks about some arguments and not others

    @property
    def token_name(self) -> str | None:
        """None for a client on this machine, which is the person's own."""
        return self.client.removeprefix(TOKEN_CLIENT) if self.client.startswith(TOKEN_CLIENT) else None

    @cached_property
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
            *(place.identity for place in action.places if place.program),
        ]
        if self._may_hold_secret:  # from a quick digest, a stored request would give its password away to guessing
            return hashlib.scrypt(_as_bytes(call), salt=b"tmux-mcp", n=1 << 14, r=8, p=1, dklen=32).hex()
        return hashlib.sha256(_as_bytes(call)).hexdigest()

    @property
    def can_be_remembered(self) -> bool:
        is_unread = any(each.reading is Reading.UNREADABLE for each in self.action.submissions)
        return not (is_unread or self._may_hold_secret)

    def subject_in(self, session: str) -> str:
        """Equal for the same command in the same folder and session, in any pane and however it is waited for."""
        action = self.action
        subject: object = self.fingerprint
        is_command = action.submissions and action.folders  # a proxy knows no folder
        if is_command and not (self.is_conditional or action.others or action.risk is Risk.DESTRUCTIVE):
            subject = [
                action.tool,
                {name: value for name, value in action.arguments.items() if name not in _SAY_NOTHING_OF_WHAT_RUNS},
                repr(action.submissions),
                sorted({os.path.realpath(folder) for folder in action.folders}),
                [place.identity for place in action.places if place.program],
            ]
        return hashlib.sha256(_as_bytes([session, self.client, self.decision.rule, subject])).hexdigest()

    def text(self, *, for_storage: bool = False) -> str:
        """The agent's lines are indented and its control characters spelled out, so it cannot dress up a call."""
        action, withholds = self.action, for_storage and self._may_hold_secret
        target = [f"pane {action.pane_id}"] * bool(action.pane_id) + [f"session {name}" for name in action.sessions]
        agent = f"The agent with the token named {self.token_name}" if self.token_name else "The agent"
        lines = [f"{agent} wants to call {action.tool}" + (f" on {', '.join(target)}" if target else "")]
        is_plain = not any(place.program for place in action.places)
        if folders := dict.fromkeys(action.folders if is_plain else map(str, action.places)):
            lines.append("In: " + ", ".join(folders).replace("\n", "\\n"))
        lines += [f"At the prompt: {place.prompt}" for place in action.places if place.prompt and not withholds]
        if action.others:
            lines.append("Also on: " + ", ".join(f"{pane or 'session'} ({name})" for pane, name in action.others))
        for name, value in (storable_arguments(action) if for_storage else action.arguments).items():
            if name not in ("pane_id", "session_name") or not target:
                shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                lines.append(f"{name}: {shown}".replace("\n", "\n    "))
        for text in dict.fromkeys(each.text for each in action.submissions if each.reading is not Reading.STRAY):
            if text not in action.arguments.values() and not withholds:
                lines.append("The whole input, with what is already there: " + text.replace("\n", "\n    "))
        why = self.decision.rule if withholds else f"{self.decision.reason} ({self.decision.rule})"
        lines.append(f"Why you are asked: {why}".replace("\n", "\n    "))
        return printable("\n".join(lines if self.can_be_remembered else [*lines, ONLY_ONCE]))

    @cached_property
    def _may_hold_secret(self) -> bool:
        return may_hold_secret(self.action)


def _as_bytes(value: object) -> bytes:
    return json.dumps(value, sort_keys=True).encode()


Channel = Callable[[Question, float], Awaitable[Answer | None]]  # gets seconds; None if nobody can be asked


class Standing(StrEnum):
    """Whether a stored request has been answered, and how."""

    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    APPROVED_FOR_SESSION = "approved_for_session"
    REMEMBERED = "remembered"  # no request, but what such an approval leaves once its client has taken it


_ANSWERS = {Standing.APPROVED.value: Answer.YES, Standing.APPROVED_FOR_SESSION.value: Answer.SESSION}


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
            return None if row is None else _ANSWERS.get(row[0], Answer.NO)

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

    async def remember(self, subject: str) -> None:
        row = [subject, subject, "", Standing.REMEMBERED, self._clock() + SESSION_SECONDS]
        await self._database.transaction(lambda db: db.execute("REPLACE INTO approvals VALUES (?, ?, ?, ?, ?)", row))

    async def remembers(self, subject: str) -> bool:
        query, values = "SELECT 1 FROM approvals WHERE id = ? AND expires > ?", [subject, self._clock()]
        return await self._database.query(lambda db: db.execute(query, values).fetchone() is not None)

    async def forget(self) -> int:
        """Ends every approval for a session, and returns how many there were."""
        query = "DELETE FROM approvals WHERE status IN (?, ?)"
        lasting = [Standing.REMEMBERED, Standing.APPROVED_FOR_SESSION]
        return await self._database.transaction(lambda db: self._live(db).execute(query, lasting).rowcount)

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
