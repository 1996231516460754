"""Visits commands in the order of the text, and carries what is known along each way through it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from tmux_mcp.policy.commands.flow.effects import Outcome, changes, meet
from tmux_mcp.policy.commands.flow.known import EVERYTHING, FOLDER, Known, Value
from tmux_mcp.policy.commands.programs.matcher import look_up
from tmux_mcp.policy.commands.syntax.grammar import Command
from tmux_mcp.policy.commands.syntax.tokens import Token

_LOOPS = ("for", "select", "while", "until")
_ENDS_OF_LISTS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}", ")", ";;", ";&", ";;&", ""))
_NOTHING_KNOWN = Known(values={}, learns=False)


class Flow:
    """Takes each command of one list of tokens to `visit` exactly once, even if the text is not valid shell."""

    def __init__(
        self,
        tokens: Sequence[Token],
        commands: Sequence[Command],
        visit: Callable[[Command, Known], Outcome],
        list_values: Callable[[Command, Known], list[Value]],
    ) -> None:
        self._visit, self._list_values = visit, list_values
        self._items: list[Command | str] = []
        remaining = iter(commands)
        for token in tokens:
            if isinstance(token, str):
                self._items.append(token)
            elif not self._items or isinstance(self._items[-1], str):
                self._items.append(next(remaining))
        self._changes = [set() if isinstance(item, str) else changes(item) for item in self._items]
        self._functions: dict[str, set[str]] = {}  # what a call of each may change
        self._at = 0

    def run(self, known: Known) -> None:
        counts = Counter(name for names in self._changes for name in names) if any(self._changes) else {}
        unsettled = {name for name, count in counts.items() if count > 1 or name in (EVERYTHING, FOLDER, "IFS")}
        self._list(replace(known, unsettled=known.unsettled | unsettled) if unsettled else known, is_tested=False)
        while self._at < len(self._items):
            self._at += 1  # the end of a block that never began
            self._list(None)

    @property
    def _next(self) -> Command | str:
        return self._items[self._at] if self._at < len(self._items) else ""

    def _take(self, *marks: str) -> bool:
        is_next = isinstance(self._next, str) and self._next in marks
        self._at += is_next
        return is_next

    def _list(self, known: Known | None, *, is_tested: bool = True) -> Outcome:
        """`set -e` ends the shell only outside anything that may be tested, and so is trusted only at the top."""
        outcome = Outcome(known, known)
        while not (isinstance(self._next, str) and self._next in _ENDS_OF_LISTS):
            if self._take(";", "\n", "in", "&"):
                continue
            before = outcome.either
            outcome, is_alone = self._and_or(before)
            if self._take("&"):
                outcome = Outcome(before, before)
            elif is_alone and before and before.stops_on_error and not is_tested:
                outcome = Outcome(outcome.success, None)
        return outcome

    def _and_or(self, known: Known | None) -> tuple[Outcome, bool]:
        """Also whether `set -e` would end the shell on its failure."""
        is_alone = isinstance(self._next, Command)
        outcome = self._pipeline(known)
        while (operator := self._next) and self._take("&&", "||"):
            is_alone = False
            if operator == "&&":
                right = self._pipeline(outcome.success)
                outcome = Outcome(right.success, meet(outcome.failure, right.failure))
            else:
                right = self._pipeline(outcome.failure)
                outcome = Outcome(meet(outcome.success, right.success), right.failure)
        return outcome, is_alone

    def _pipeline(self, known: Known | None) -> Outcome:
        is_negated = False
        while self._take("!"):
            is_negated = not is_negated
        outcome = self._unit(known)
        while self._take("|", "|&"):
            either = meet(known, self._unit(known).either)  # zsh runs the last command in the shell itself
            outcome = Outcome(either, either)
        return Outcome(outcome.failure, outcome.success) if is_negated else outcome

    def _unit(self, known: Known | None) -> Outcome:
        item = self._next
        if isinstance(item, str) and item in _ENDS_OF_LISTS:
            return Outcome(known, known)
        self._at += 1
        if isinstance(item, Command):
            return self._command(item, known)
        if item == "{":
            outcome = self._list(known)
            self._take("}")
        elif item == "(":
            self._list(known)
            self._take(")")
            outcome = Outcome(known, known)
        else:
            left = self._if(known) if item == "if" else self._repeated(item, known)
            outcome = Outcome(left, left)
        if isinstance(redirects := self._next, Command) and not redirects.words:
            self._at += 1
            self._command(redirects, known)
        return outcome

    def _command(self, command: Command, known: Known | None) -> Outcome:
        outcome = self._visit(command, known or _NOTHING_KNOWN)
        name = next((word.text for word in command.words if "=" not in word.text and word.text != "time"), "")
        if command.defines:
            while self._take("()", "\n"):
                pass
            start = self._at
            if isinstance(self._next, str):
                self._unit(known and replace(known.later(), arguments_are_judged=not look_up(name)))
            self._functions[name] = self._changed(start, self._at)
        elif known and name in self._functions:
            left = (outcome.either or known).without(self._functions[name])
            return Outcome(left, left)
        return outcome if known else Outcome(None, None)

    def _if(self, known: Known | None) -> Known | None:
        left = None
        while True:
            condition = self._list(known)
            self._take("then")
            left, known = meet(left, self._list(condition.success).either), condition.failure
            if not self._take("elif"):
                break
        if self._take("else"):
            known = self._list(known).either
        self._take("fi")
        return meet(left, known)

    def _repeated(self, opener: str, known: Known | None) -> Known | None:
        """A loop or a `case`. Whatever it changes anywhere is unknown where each round or branch starts."""
        if opener not in (*_LOOPS, "case"):
            return known
        openers, closer = (("case",), "esac") if opener == "case" else (_LOOPS, "done")
        end, unclosed = self._at, 1
        while unclosed and end < len(self._items):
            if isinstance(item := self._items[end], str):
                unclosed += (item in openers) - (item == closer)
            end += 1
        start = outside = known and known.without(self._changed(self._at, end))
        match self._items[self._at : self._at + 3]:
            case [Command(words=[name]), "in", Command() as values] if opener == "for" and known and outside:
                start = outside.setting(name.text, self._list_values(values, known))
        while self._at < end:
            self._list(start)
            self._at += self._at < end
        return outside

    def _changed(self, start: int, end: int) -> set[str]:
        commands = (item for item in self._items[start:end] if isinstance(item, Command) and item.words)
        called = (self._functions.get(command.words[0].text, ()) for command in commands)
        return set[str]().union(*self._changes[start:end], *called)
