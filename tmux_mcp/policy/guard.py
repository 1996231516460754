"""Enforces a policy: the engine's verdict, a person's approval, then the charge."""

import itertools
import secrets
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from tmux_mcp.errors import Ability, Denied, Step, StoreFailure
from tmux_mcp.model import Answer, Reading, Risk, Submission
from tmux_mcp.policy import engine
from tmux_mcp.policy.approvals import Channel, Question, Requests
from tmux_mcp.policy.audit import AuditLog, Entry
from tmux_mcp.policy.counters import Clock, Snapshot
from tmux_mcp.policy.counters.ledger import Ledger, Notes, asking_whatever_the_counts
from tmux_mcp.policy.files.source import PolicySource
from tmux_mcp.policy.model import Action, Decision, Effect, Place, Policy, Verdict

_SECONDS_LEFT_TO_RUN = 5.0
_MOST_QUESTIONS = 3  # about one call, whose pane keeps changing
_ASK_AGAIN = (Step("if you mean it there, repeat the call, and the person is asked about that"),)
_SEND_IT_WHOLE = (
    Step("give it whole to ", Ability.RUN),
    Step("type it whole with ", Ability.SEND_TEXT, otherwise="type the whole line in one call"),
)
_LEAVE_STORED_OUTPUT = (Step("name only paths that leave that folder out"), Step("read a pane with ", Ability.CAPTURE))


Result = TypeVar("Result")


@dataclass(frozen=True)
class Call(Generic[Result]):
    """An action, and the function that runs it."""

    action: Action
    run: Callable[[], Awaitable[Result]]
    as_now: Callable[[], Awaitable[Action]] | None = None  # if the action depends on what can change meanwhile


@dataclass(frozen=True)
class Guard:
    """Applies the policy and the audit log to each call that the gate hands it."""

    source: PolicySource
    ledger: Ledger
    requests: Requests
    audit: AuditLog | None
    clock: Clock
    own_files: tuple[Path, ...] = ()  # besides the policy
    approve_options: str = ""  # what `tmux-mcp approve` needs to find this server's requests
    private_files: tuple[Path, ...] = ()  # what may not even be read
    _: KW_ONLY
    program: str = "tmux-mcp"  # as the person must type it
    session: str = field(default_factory=lambda: secrets.token_hex(8))  # approvals for a session end with it

    @property
    def policy(self) -> Policy:
        return self.source.current()

    def recording(self, client: str, tool: str, raw: dict[str, Any]) -> AbstractContextManager[Entry]:
        return self.audit.recording(client, tool, raw, self.mask) if self.audit else nullcontext(Entry())

    def refuse_outright(self, entry: Entry, tool: str, risk: Risk) -> None:
        """For a call that failed early: a forbidden tool says so, and not which panes exist."""
        if decision := engine.denied_outright(self.policy, tool, risk):
            raise _denied(entry, decision)

    async def decide(
        self, client: str, action: Action, notes: Notes | None = None, *, charge: bool = False, approved: bool = False
    ) -> Decision:
        """Changes nothing, unless `charge` is set and the call may run."""
        policy = self.policy if approved else self.source.last  # the gate has just looked at the file
        notes = {} if notes is None else notes
        try:
            seen = await self.ledger.read(engine.counters_read(policy, action), notes)
            if seen is None:
                policy, seen = asking_whatever_the_counts(policy), Snapshot({}, self.clock())
            decision = engine.decide(policy, action, seen.counts, seen.now, self._judge_text(policy, action))
            take = charge and (approved or decision.verdict is Verdict.ALLOW)
            refusal = await self.ledger.reserve(client, decision.claims, notes, take=take) if decision.claims else None
            return refusal or decision
        except StoreFailure as failure:
            return _store_failed(failure)

    async def carry_out(
        self, entry: Entry, client: str, call: Call[Result], channels: Sequence[Channel], deadline: float
    ) -> Result:
        """Runs the call once it is admitted and on record."""
        await self.admit(entry, client, call.action, channels, deadline, as_now=call.as_now)
        try:
            entry.write_ahead()
        except StoreFailure as failure:
            raise _denied(entry, _store_failed(failure)) from None
        return await call.run()

    async def admit(
        self,
        entry: Entry,
        client: str,
        action: Action,
        channels: Sequence[Channel],
        deadline: float,
        *,
        as_now: Callable[[], Awaitable[Action]] | None = None,
    ) -> None:
        """Returns only if the call may run now. A denied or declined call is charged nothing."""
        approved = False
        try:
            if self.audit:
                self.audit.check()
            if self.source.trouble:
                entry.notes["policy"] = "last good one; the file is broken"
            for asked in itertools.count():
                entry.action = action
                # The policy and the counts may have changed while the person thought, and so may the pane.
                decision = await self.decide(client, action, entry.notes, charge=True, approved=approved)
                entry.decision = decision
                if approved or decision.verdict is not Verdict.REQUIRE_APPROVAL:
                    break
                question = self._question(client, action, decision)
                asking = channels if asked < _MOST_QUESTIONS else ()
                await self._approve(entry, question, asking, deadline - _SECONDS_LEFT_TO_RUN)
                now = await as_now() if as_now else action
                approved = _is_as_shown(action, now)
                action = now
        except StoreFailure as failure:
            decision = _store_failed(failure)
        if decision.verdict is Verdict.DENY:
            raise _denied(entry, decision)

    def moved(self, entry: Entry, place: Place) -> None:
        """For a pane that has changed since the call was admitted. Raises unless it is plainly allowed there too."""
        assert entry.action and entry.decision
        folders = (place.folder,) if place.folder else ()
        decision = self._judge_text(self.policy, replace(entry.action, folders=folders, places=(place,)))
        if decision and decision.verdict is Verdict.DENY:
            raise _denied(entry, decision)
        if decision or entry.was_approved:
            what = "approved" if entry.was_approved else "judged"
            reason = (
                f"Pane {place.pane_id} has changed since this was {what}, so it was not typed. It is now in {place}"
            )
            rule = (decision or entry.decision).rule
            raise _denied(entry, Decision(Verdict.REQUIRE_APPROVAL, rule, reason), _ASK_AGAIN)

    def close(self) -> None:
        if self.audit:
            self.audit.close()

    def vetting(self, entry: Entry) -> Callable[[Sequence[Submission]], None] | None:
        """None if there is only an audit log, and so no need to follow what is typed."""
        return partial(self._vet, entry) if self.source.path else None

    def _vet(self, entry: Entry, submissions: Sequence[Submission]) -> None:
        """For lines that came to light only while typing. It is too late to ask, so they must be plainly allowed."""
        assert entry.action
        admitted = entry.action.submissions
        # A program's name is known only once it runs: `claude` turns out to be `node`.
        for_programs = {each.text for each in admitted if each.reading is Reading.PROGRAM}
        unseen = tuple(
            each
            for each in submissions
            if each not in admitted
            and not (each.reading in (Reading.PROGRAM, Reading.STRAY) and each.text in for_programs)
        )
        decision = self._judge_text(self.policy, replace(entry.action, submissions=unseen))
        if decision and decision.verdict is Verdict.REQUIRE_APPROVAL:
            raise _denied(entry, replace(decision, reason=f"{decision.reason}. That needs approval"), _SEND_IT_WHOLE)
        if decision and decision.verdict is Verdict.DENY:
            raise _denied(entry, decision)

    def decide_uncounted(self, action: Action) -> Decision:
        """As if no call had been counted yet."""
        policy = self.source.last
        return engine.decide(policy, action, {}, self.clock(), self._judge_text(policy, action))

    def mask(self, text: str) -> str:
        if not self.redacts:
            return text
        from tmux_mcp.policy.redaction.masking import redact

        return redact(text)

    @property
    def redacts(self) -> bool:
        return self.source.last.redact

    def _judge_text(self, policy: Policy, action: Action) -> Decision | None:
        if not (action.submissions and self.source.path):
            return None
        from tmux_mcp.policy import protection, typed  # the parser is loaded when first needed

        parts = [part for submission in action.submissions for part in typed.parts_of(submission)]
        own_files = [self.source.path, *self.own_files]
        named = [part for submission in action.submissions for part in protection.unjudged_names(submission.text)]
        decisions = [
            *protection.refusals(policy, [*parts, *named], own_files, action.folders, self.private_files),
            *typed.verdicts(policy.commands, parts, action.folders),
        ]
        strictest = max(decisions, key=lambda decision: decision.verdict, default=None)
        return replace(strictest, of_text=True) if strictest and strictest.verdict is not Verdict.ALLOW else None

    def _question(self, client: str, action: Action, decision: Decision) -> Question:
        rules = self.source.last.rules_for(action.tool, action.risk)
        is_conditional = any(rule.effect is Effect.ASK and rule.conditions for rule in rules)
        return Question(action, decision, client, is_conditional=is_conditional)

    async def _approve(self, entry: Entry, question: Question, channels: Sequence[Channel], until: float) -> None:
        subject = question.subject_in(self.session) if question.can_be_remembered else None
        if subject and await self.requests.remembers(subject):
            entry.notes |= {"approval": Answer.YES, "scope": "remembered"}
            return
        answer = await self.requests.take_answer(question)
        for channel in channels:
            if answer is None:
                answer = await channel(question, max(until - time.monotonic(), 0))
                if answer not in (None, Answer.SILENCE):
                    await self.requests.withdraw(question)
        if answer in (Answer.YES, Answer.SESSION):
            entry.notes["approval"] = Answer.YES
            if subject and answer is Answer.SESSION:
                entry.notes["scope"] = "session"
                await self.requests.remember(subject)
            return
        entry.notes["approval"] = answer or "pending"
        reason = question.decision.reason.removesuffix(".")
        if answer is Answer.NO:
            reason += ". The person declined; do not try another way without asking them"
        else:
            request = entry.notes["request"] = await self.requests.file(
                question, self.mask(question.text(for_storage=True))
            )
            reason += (
                f". {'Nobody answered in time' if answer else 'This needs approval, and nobody was asked'}: ask the "
                f"person to run `{self.program} approve {request}{self.approve_options}`"
                + " on the server's machine" * bool(question.token_name)
                + " (with --session, it holds for this session)" * bool(subject)
                + ", then repeat exactly this call"
            )
        raise _denied(entry, replace(question.decision, reason=reason))


def _is_as_shown(shown: Action, now: Action) -> bool:
    """Whether an approval of the one covers the other."""
    facts = [(each.pane_id, each.pane_pid, each.sessions, each.others, each.submissions) for each in (shown, now)]
    if facts[0] != facts[1] or len(shown.places) != len(now.places):
        return False
    return all(map(Place.still_holds, shown.places, now.places)) and bool(shown.places or shown.folders == now.folders)


def _store_failed(failure: StoreFailure) -> Decision:
    return Decision(Verdict.DENY, "(store failure)", str(failure))


def _denied(entry: Entry, decision: Decision, next_steps: Sequence[Step] = ()) -> Denied:
    entry.decision = decision
    if decision.of_text:
        from tmux_mcp.policy.protection import STORED_OUTPUT  # already loaded, to judge that text

        next_steps = _LEAVE_STORED_OUTPUT if decision.reason == STORED_OUTPUT else next_steps
    cause = f"[POLICY DENIED] {decision.reason.removesuffix('.')}."
    return Denied(cause, of_text=decision.of_text, rule=decision.rule, next_steps=next_steps)
