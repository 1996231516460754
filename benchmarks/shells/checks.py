"""The checks of one set-up. What a person sees is compared with a twin shell, in which they typed the same."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager

from benchmarks.shells.seat import Seat, comes_true
from benchmarks.shells.setups import Setup

_COMMANDS = ("echo one", "sh -c 'exit 3'", "echo two")
_HALF_A_LINE = "touch theirs "
_ODD_OUTPUT = f"a  b\n\n{7:0150d}\né {{x}} (y) end"


class Trial:
    """Runs every check that applies to a set-up, and keeps the evidence of those that fail."""

    def __init__(self, setup: Setup, new_seat: Callable[[], AbstractContextManager[Seat]]) -> None:
        self._setup, self._language, self._new_seat = setup, setup.language, new_seat
        self.checked: set[str] = set()
        self.faults: dict[str, str] = {}

    def run(self) -> None:
        with self._new_seat() as seat, self._new_seat() as twin:
            self._as_if_typed(seat, twin)
            self._results(seat)
            self._unfinished_input(seat, "")
            # No agent has been in the twin.
            self._unfinished_input(twin, " at first contact")

    def _as_if_typed(self, seat: Seat, twin: Seat) -> None:
        for command, result in zip(_COMMANDS, [(0, "one"), (3, ""), (0, "two")], strict=True):
            self._gives("exit code", seat, command, result)
            twin.enter(command)
        self._same("screen", seat.screen, twin.screen)
        if self._setup.has_preexec:
            self._same("preexec", lambda: _seen_by_preexec(seat), lambda: _entries(twin, "preexec.log"))
        if self._language.has_editor:
            recalled = [_recalled(each) for each in (seat, twin)]
            self._note("Up", recalled[0] == recalled[1], f"{recalled[0]}\n-- and when typed --\n{recalled[1]}")
        if self._language.save_history:
            for each in (seat, twin):
                each.enter(self._language.save_history)
            self._same("history", lambda: _entries(seat, "history.txt"), lambda: _entries(twin, "history.txt"))

    def _results(self, seat: Seat) -> None:
        self._gives("output", seat, r"""sh -c 'printf "a  b\n\n%0150d\né {x} (y) end" 7'""", (0, _ODD_OUTPUT))
        self._gives("several lines", seat, self._language.loop, (0, "row1\nrow2"))
        self._gives("`!` and `#`", seat, self._language.bang_and_hash, (0, "a!b c#d"))
        if self._language.last_argument:
            self._gives("`$_`", seat, "mkdir made", (0, ""))
            self._gives("`$_`", seat, self._language.last_argument, (0, "made"))

    def _unfinished_input(self, seat: Seat, when: str) -> None:
        seat.settled_screen()
        seat.type(_HALF_A_LINE)
        self._refuses(f"half-typed line{when}", seat)
        if self._language.unfinished:
            seat.enter(self._language.unfinished)
            self._refuses(f"unfinished command{when}", seat)
        if "vi" in self._setup.parts:
            seat.press("Escape")
            self._vi_command_mode(f"vi command mode{when}", seat, may_refuse=bool(when))
        self._gives(f"after C-c{when}", seat, "echo again", (0, "again"))

    def _vi_command_mode(self, check: str, seat: Seat, *, may_refuse: bool) -> None:
        before, reply = seat.settled_screen(), seat.run("echo moded")
        if reply.is_error:
            holds = may_refuse and comes_true(lambda: seat.screen() == before)
        else:
            holds = reply.status == "finished" and reply.result == (0, "moded")
        self._note(check, holds, f"{reply.raw}\n-- screen --\n{seat.screen()}")
        seat.press("C-c")
        seat.press("Enter")

    def _refuses(self, check: str, seat: Seat) -> None:
        before, reply = seat.screen(), seat.run("touch ours")
        is_intact = comes_true(lambda: seat.settled_screen() == before)
        ran = [path for name in ("ours", "theirs") if (path := seat.home / name).exists()]
        evidence = f"{reply.raw}\nmade: {ran}\n-- before --\n{before[-300:]}\n-- after --\n{seat.screen()[-400:]}"
        self._note(check, reply.is_error and is_intact and not ran, evidence)
        for path in ran:
            path.unlink()
        seat.press("C-c")

    def _gives(self, check: str, seat: Seat, command: str, result: tuple[int, str]) -> None:
        reply = seat.run(command)
        holds = not reply.is_error and reply.status == "finished" and reply.result == result
        self._note(check, holds, f"{command!r} gave {reply.raw!r}\n-- screen --\n{seat.screen()[-800:]}")

    def _same(self, check: str, ours: Callable[[], str], typed: Callable[[], str]) -> None:
        holds = comes_true(lambda: ours() == typed() and _COMMANDS[0] in typed(), seconds=3)
        self._note(check, holds, f"{ours()}\n-- and when typed --\n{typed()}")

    def _note(self, check: str, holds: bool, evidence: str) -> None:
        self.checked.add(check)
        if not holds:
            self.faults.setdefault(check, evidence)


def _entries(seat: Seat, name: str) -> str:
    """Without their numbers."""
    return re.sub(r"(?m)^ *\d+ +", "", seat.read(name))


def _seen_by_preexec(seat: Seat) -> str:
    """Without the line that brings the hooks, which has to be entered like any other."""
    return re.sub(r"\A.*\beval\b.*\n", "", _entries(seat, "preexec.log"))


def _recalled(seat: Seat) -> list[str]:
    """The last row after each press of Up, to one beyond the first command."""
    rows = []
    for _ in range(len(_COMMANDS) + 1):
        seat.press("Up")
        rows.append(seat.screen().rpartition("\n")[2])
    seat.press("C-c")
    return rows
