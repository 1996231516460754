"""Writes the command that starts the shell of an own pane."""

import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from tmux_mcp.backends.tmux.environment import PATH_CARRIER
from tmux_mcp.programs.lookup import can_drive, dialect_of
from tmux_mcp.programs.profile import Dialect

_STAND_INS = ("bash", "zsh", "/bin/sh")
_BEFORE_A_SHELL = re.compile(
    r"\s*(?:exec\s+)?(?:(?:\S*/)?reattach-to-user-namespace\s+(?:-l\s+)?)?(?:(?:\S*/)?env\s+)?"
)
_ASSIGNMENTS = re.compile(r"""(?:(?=['"]?\w+=)(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+\s+)*""")
_RUNS_TEXT = re.compile(r"-[A-Za-z]*c[A-Za-z]*|--command.*")


def launcher_variables(launchers: Mapping[Dialect, str]) -> dict[str, str]:
    """The variables that bring `shell_command` its launchers. Without them, it starts the shell plainly."""
    return {_carrier(dialect): code for dialect, code in launchers.items()}


def shell_command(
    default_command: str,
    login_shell: str,
    unset: Sequence[str],
    *,
    keep_path: bool,
    launchers: Collection[Dialect] = (),
) -> list[str]:
    """The first shell that is installed and can run commands, the person's own if possible. It holds no value."""
    carriers = [_carrier(dialect) for dialect in launchers]
    unset = [name for name in dict.fromkeys([PATH_CARRIER, *unset]) if name not in carriers]
    steps = [f"PATH=${{{PATH_CARRIER}:-$PATH}}", f"unset {' '.join(unset)}"]
    for program, assignments, command in _candidates(default_command, login_shell, keep_path):
        start = [f"export {assignments}"] * bool(assignments) + [f"set -- {command}"]
        if (dialect := dialect_of(program)) and dialect in launchers:
            start.append(f'eval "${_carrier(dialect)}"')
        start += [f"unset {' '.join(carriers)}"] * bool(carriers) + ['exec "$@"']
        steps.append(f"command -v {shlex.quote(program)} >/dev/null && {{ {'; '.join(start)}; }}")
    return ["/bin/sh", "-c", "; ".join(steps)]


def _carrier(dialect: Dialect) -> str:
    return f"TMUX_MCP_LAUNCH_{dialect.name}"


def _candidates(default_command: str, login_shell: str, keep_path: bool) -> Iterator[tuple[str, str, str]]:
    """Each is a program, the variables to set for it, and the command that starts it."""
    command = _BEFORE_A_SHELL.sub("", default_command, count=1)
    if shell := _only_shell_in(command, login_shell):
        rest = _ASSIGNMENTS.sub("", command, count=1)
        yield shell, command.removesuffix(rest).strip(), rest
    if can_drive(login_shell):
        loses_path = keep_path and dialect_of(login_shell) in (Dialect.BASH, Dialect.POSIX) and _profile_resets_path()
        yield login_shell, "", shlex.quote(login_shell) + ("" if loses_path else " -l")
    yield from ((shell, "", shell) for shell in _STAND_INS)


def _only_shell_in(command: str, login_shell: str) -> str | None:
    """The shell, if the command does nothing but start one that can run commands."""
    if re.search(r"[;&|<>`(\n#]", command):
        return None
    with suppress(ValueError):
        shell, *options = [word for word in shlex.split(command) if not re.match(r"\w+=", word)]
        shell = login_shell if shell in ("$SHELL", "${SHELL}") else shell
        scripts = [word for before, word in zip(["", *options], options, strict=False) if _is_script(before, word)]
        if can_drive(shell) and not scripts and not any(map(_RUNS_TEXT.fullmatch, options)):
            return shell
    return None


def _is_script(before: str, word: str) -> bool:
    return not word.startswith(("-", "+")) and before not in ("--rcfile", "--init-file", "-o", "+o", "-O", "+O")


def _profile_resets_path() -> bool:
    """As Debian's does."""
    with suppress(OSError):
        return bool(re.search(rb"(?m)^\s*(?:export )?PATH=[^$\n]*$", Path("/etc/profile").read_bytes()))
    return False
