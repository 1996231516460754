"""Runs commands one after another in a `sh` on another machine."""

import secrets
import shlex

from tmux_mcp.backends.child import Child, converse, reap

_PLAIN = bytes(range(32, 127)) + b"\n"


class Dropped(Exception):
    """The shell ended before it answered. The message is what ssh said."""


class Shell:
    """One long-lived `sh` at the far end of an ssh connection."""

    def __init__(self, child: Child) -> None:
        self.child = child

    @property
    def alive(self) -> bool:
        return self.child.poll() is None

    def run(self, command: str, seconds: float) -> tuple[str, str]:
        """Its stdout and stderr, or TimeoutError. In braces, so that nothing runs unless all of it arrives."""
        end = secrets.token_hex(8)
        text = f"{{ {command}\necho {end}; echo {end} >&2\n}} </dev/null\n"
        printed, errors = converse(self.child, text.encode(), seconds, f"{end}\n".encode())
        if not printed.endswith(f"{end}\n"):
            raise Dropped(errors.strip())
        return printed.removesuffix(f"{end}\n"), errors.partition(end)[0]

    def close(self, seconds: float = 1.0) -> None:
        reap(self.child, seconds)


def path_word(path: str) -> str:
    """Quoted, but for a leading ~, which means the home folder there."""
    return f'"$HOME"{shlex.quote(path[1:])}' if path == "~" or path.startswith("~/") else shlex.quote(path)


def fed(command: str, data: bytes) -> str:
    """The command, with exactly these bytes as its input."""
    if data.endswith(b"\n") and not data.translate(None, _PLAIN):
        end = secrets.token_hex(8)
        return f"{command} <<'{end}'\n{data.decode()}{end}"
    escaped = "".join(f"\\{byte:03o}" for byte in data)
    return f"printf '{escaped}' | {command}" if data else command
