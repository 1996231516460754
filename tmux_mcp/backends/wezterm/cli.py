"""Runs `wezterm cli`, and turns its failures into ours."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import anyio.to_thread

from tmux_mcp.backends.child import run
from tmux_mcp.backends.lookups import no_pane
from tmux_mcp.errors import BackendFailure, BadInput, NotFound, Refused, TmuxMcpError
from tmux_mcp.paths import find_program

DEADLINE_SECONDS = 10.0
INSTALL = "Install WezTerm 20240203 or newer, or give the path of its `wezterm` in --wezterm or TMUX_MCP_WEZTERM."

_APP_FOLDERS = ("/Applications/WezTerm.app/Contents/MacOS", "~/Applications/WezTerm.app/Contents/MacOS")
_USAGE_ERROR = 2
_NO_PANE = re.compile(r"no such pane (\d+)|pane (\d+) not found|pane_id (\d+) (?:is )?invalid|invalid pane id (\d+)")
_NO_PLACE = re.compile(r"no such tab|window_id \d+ not found|unable to resolve current")
_LOGGED_REASON = re.compile(r'reason: "(?:Error: )?(.*)" }| > (.*); terminating')


class Cli:
    """Finds the `wezterm` binary, and runs its `cli` subcommands under a deadline."""

    def __init__(self, environ: Mapping[str, str], binary: str | None) -> None:
        # With WEZTERM_PANE, whatever lacked a pane would act on the one that hosts us.
        self._environ = {name: value for name, value in environ.items() if name != "WEZTERM_PANE"}
        self._wanted = binary

    async def run(self, *arguments: str, stdin: bytes = b"") -> str:
        """A cancel waits for the thread, so that a command is never half sent."""
        return await anyio.to_thread.run_sync(self._run, arguments, stdin)

    async def on_pane(self, subcommand: str, pane_id: str, *arguments: str, stdin: bytes = b"") -> str:
        return await self.run(subcommand, "--pane-id", number_of(pane_id), *arguments, stdin=stdin)

    async def records(self, subcommand: str) -> list[dict[str, Any]]:
        output = await self.run(subcommand, "--format", "json")
        try:
            records = json.loads(output)
        except ValueError:
            records = None
        if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
            raise BackendFailure(f"`wezterm cli {subcommand}` printed {output[:200]!r}, which is no list. {INSTALL}")
        return records

    def _run(self, arguments: Sequence[str], stdin: bytes) -> str:
        binary = self._find()
        try:
            # Without the flag, a dead socket starts a server that nobody sees.
            done = run([binary, "cli", "--no-auto-start", *arguments], self._environ, DEADLINE_SECONDS, stdin)
        except ValueError:
            raise BadInput("A name or path has a NUL or is not valid Unicode. Give another.") from None
        except TimeoutError:
            raise BackendFailure(
                f"WezTerm did not answer `{arguments[0]}` within {DEADLINE_SECONDS:g} s, and may still carry it out. "
                "See whether it is frozen, or set WEZTERM_UNIX_SOCKET to the socket of another."
            ) from None
        except OSError as error:
            raise BackendFailure(f"{binary} cannot be run: {error.strerror}. {INSTALL}") from None
        if done.status:
            raise self._failure(arguments[0], done.status, done.stderr.strip())
        return done.stdout

    def _find(self) -> str:
        if found := find_program(self._wanted or "wezterm", self._environ, _APP_FOLDERS):
            return found
        where = f"at {self._wanted}" if self._wanted else "on PATH or in the usual folders"
        raise BackendFailure(f"WezTerm was not found {where}. {INSTALL}")

    def _failure(self, subcommand: str, status: int, stderr: str) -> TmuxMcpError:
        if status == _USAGE_ERROR:
            complaint = stderr.partition("\n")[0][:200]
            return BackendFailure(f"This WezTerm is too old for `{subcommand}`: it says {complaint!r}. {INSTALL}")
        logged = _LOGGED_REASON.search(stderr.rpartition("unexpected response")[2])
        reason = (logged[1] or logged[2] if logged else stderr)[-300:] or f"exit status {status}"
        if "failed to connect" in stderr:
            socket = self._environ.get("WEZTERM_UNIX_SOCKET")
            return BackendFailure(
                f"WezTerm is not running {f'at {socket}' if socket else f'where it was looked for ({reason})'}. "
                "Start it, or set WEZTERM_UNIX_SOCKET to the value that it has in one of WezTerm's panes."
            )
        if missing := _NO_PANE.search(reason):
            return no_pane(f"%{missing[missing.lastindex or 0]}")
        if _NO_PLACE.search(reason):
            return NotFound(f"That pane, tab or window has closed ({reason}). List the panes again.")
        if "No space for split" in reason:
            return no_room()
        return BackendFailure(
            f"WezTerm rejected `{subcommand}`: {reason}. "
            "Check that --wezterm and WEZTERM_UNIX_SOCKET name the same release of WezTerm."
        )


def number_of(pane_id: str) -> str:
    if not re.fullmatch(r"%[0-9]{1,18}", pane_id):
        raise no_pane(pane_id)
    return pane_id[1:]


def no_room() -> Refused:
    return Refused("There is no room to split that pane. Enlarge it or its window, or use a new tab.")
