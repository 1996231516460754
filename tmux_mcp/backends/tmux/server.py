"""The only way to tmux: libtmux's server, with a deadline, exact quoting and batches."""

import os
import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import anyio
import anyio.lowlevel
import anyio.to_thread
import libtmux
from libtmux.common import tmux_cmd

from tmux_mcp.backends.tmux import environment, script
from tmux_mcp.backends.tmux.formats import PANE
from tmux_mcp.backends.tmux.host import READ_SCRIPT, Address, Host, Transport
from tmux_mcp.backends.tmux.local import LocalHost
from tmux_mcp.backends.tmux.locate import check_version
from tmux_mcp.errors import Ability, BackendFailure, BadInput, NotFound, Refused, Step, TmuxMcpError
from tmux_mcp.model import Pane
from tmux_mcp.store.scratch import Scratch

DEADLINE = 5.0
START_DEADLINE = 15.0  # a new server first loads the person's config and plugins

_EXIT_SECONDS = 2.0

_NO_SERVER = ("no server running", "No such file or directory", "Connection refused", "server exited")
_NO_TARGET = ("can't find", "no current target", "no such")


class TmuxServer(libtmux.Server):
    """Sends commands to one tmux server. Methods that are not async block, so call them in a worker thread."""

    def __init__(
        self,
        socket_path: str | None = None,
        socket_name: str | None = None,
        binary: str | None = None,
        environ: Mapping[str, str] = os.environ,
        *,
        host: Host | None = None,
    ) -> None:
        """On this machine, unless `host` is given."""
        super().__init__(socket_path=socket_path, socket_name=socket_name)
        self.host = host or LocalHost(Address(socket_path, socket_name, binary), Scratch(), environ)
        self._transport: Transport | None = getattr(self.host, "transport", None)
        self.version = check_version("".join(self._run(["-V"], b"", DEADLINE)).strip(), self.host.binary)

    def batch(
        self,
        commands: Sequence[script.Command],
        *,
        check: bool = False,
        start: bool = False,
        deadline: float | None = None,
        then: Sequence[script.Command] = (),
    ) -> list[str]:
        """Runs commands as one tmux client, and returns what each printed.

        Without `check`, one that fails prints nothing, as they all do when no server is running. Commands
        in `then` follow, and must print nothing.
        """
        batch = _Script(commands, then)
        arguments = ("start-server", ";", *READ_SCRIPT) if start else READ_SCRIPT
        limit = START_DEADLINE if start else deadline or DEADLINE
        printed, errors = self._run(arguments, batch.text, limit, None if check or start else batch.last_words)
        give_up = time.monotonic() + _EXIT_SECONDS
        # A server on its way out hangs up on new clients, and takes with it whatever they made.
        while start and "server exited" in errors and time.monotonic() < give_up:
            time.sleep(_EXIT_SECONDS / 40)
            printed, errors = self._run(arguments, batch.text, limit)
        return batch.outputs(printed, errors.strip(), check=check, start=start)

    async def batch_async(
        self, commands: Sequence[script.Command], *, then: Sequence[script.Command] = ()
    ) -> list[str]:
        """As `batch`, and with no thread where the host has a transport. A cancel waits for the answer."""
        if self._transport:
            await anyio.lowlevel.checkpoint_if_cancelled()
            batch = _Script(commands, then)
            with anyio.CancelScope(shield=True):
                answer = await self._run_async(self._transport, batch.text, DEADLINE)
            if answer:
                return batch.outputs(answer[0], answer[1].strip())
        return await anyio.to_thread.run_sync(lambda: self.batch(commands, then=then))

    def cmd(self, cmd: str, *args: Any, target: str | int | None = None) -> tmux_cmd:
        """What libtmux's objects call. On plain argv it would lose a final `;` and wait for ever."""
        command = [cmd, *(() if target is None else ("-t", str(target))), *map(str, args)]
        if cmd == "new-session" and PANE.text in command:
            output = self._lasting_session(command[1:], ())
        else:
            (output,) = self.batch([command], check=True, start=cmd == "new-session")
        result = tmux_cmd.__new__(tmux_cmd)  # its constructor would run tmux again
        result.cmd, result.returncode, result.stderr = command, 0, []
        result.stdout = output.removesuffix("\n").split("\n") if output else []
        return result

    def start_session(self, flags: script.Command, program: script.Command = ()) -> Pane:
        """A detached session that lasts, whatever the person's options. `flags` must print its pane."""
        return next(PANE.parse(self._lasting_session(flags, program)))

    def agents_variables(self) -> list[str]:
        """The flags that give a new pane this server's variables, unless tmux is the person's, with their own."""
        variables = environment.kept_from_tmux(getattr(self.host, "environ", {}))
        if not variables or self.batch([["display-message", "-p", f"#{{{environment.STARTED_OPTION}}}"]]) == ["\n"]:
            return []
        entries = (os.fsencode(f"{name}={value}").decode(errors="replace") for name, value in variables.items())
        return [word for entry in entries for word in ("-e", entry)]

    def lasting(self, session: str) -> list[script.Command]:
        """The commands that keep a session alive while nobody is attached."""
        return [
            ["set-option", "-t", session, "destroy-unattached", "off"],
            ["set-option", "-s", "exit-unattached", "off"],
        ]

    def _lasting_session(self, flags: script.Command, program: script.Command) -> str:
        variables = [] if program else self.agents_variables()
        printed = self._named_session([*variables, *flags], program)
        if variables:  # they were for its first pane, and not for the windows that the person opens there
            session, names = next(PANE.parse(printed)).session_id, [each.partition("=")[0] for each in variables[1::2]]
            self.batch([["set-environment", "-u", "-t", session, name] for name in names])
        return printed

    def _named_session(self, flags: script.Command, program: script.Command) -> str:
        with suppress(NotFound):
            return self._new_session([*flags, *program], [["set-option", "-s", "exit-unattached", "off"]])
        # destroy-unattached took it. Only a name that tmux will not alter lets the same script reach the session.
        interim = f"new-{secrets.token_hex(4)}"
        try:
            printed = self._new_session([*flags, "-s", interim, *program], self.lasting(f"={interim}:"))
        except NotFound:
            raise BackendFailure(
                "The new session ended at once. Check tmux's default-command, default-shell and hooks."
            ) from None
        pane = next(PANE.parse(printed))
        name = flags[flags.index("-s") + 1] if "-s" in flags else pane.session_id[1:]
        try:
            rename = ["rename-session", "-t", pane.session_id, "--", name]
            return self.batch([rename, ["display-message", "-p", "-t", pane.id, PANE.text]], check=True)[1]
        except BadInput:
            if "-s" not in flags:
                return printed
            self.batch([["kill-session", "-t", pane.session_id]])
            raise

    def _new_session(self, arguments: script.Command, then: Sequence[script.Command]) -> str:
        """Raises NotFound unless the session outlives the client that made it."""
        first = environment.after_start(self.host.binary) if self.host.is_local else []
        # A client that can start the server needs a PATH, which would replace the person's own in the new pane.
        lacks_path = not environment.chosen_path(getattr(self.host, "environ", {}))
        start = not (lacks_path and self._has_sessions())
        printed = self.batch([*first, ["new-session", *arguments]], check=True, start=start, then=then)[-1]
        self.batch(self.lasting(next(PANE.parse(printed)).session_id), check=True)
        return printed

    def _has_sessions(self) -> bool:
        return self.batch([["list-sessions", "-F", "#{session_id}"]]) != [""]

    def refuse_crashing_window(self) -> None:
        """Call before making a window. From 3.3 on, tmux crashes if sizes are manual for all windows."""
        if self.version >= (3, 3) and self.batch([["show-options", "-gwv", "window-size"]]) == ["manual\n"]:
            raise Refused(
                "With the global option window-size set to manual, a new window would crash tmux, so none was made. "
                "Unset it with `tmux set -gu window-size`, and size single windows instead."
            )

    def session(self, session_id: str) -> libtmux.Session:
        """A handle by id. libtmux's own lookups go round `cmd`, and so round the deadline."""
        return libtmux.Session(server=self, session_id=session_id)

    def pane(self, pane_id: str) -> libtmux.Pane:
        return libtmux.Pane(server=self, pane_id=pane_id)

    def stream(self, *arguments: str, data: bytes = b"") -> str:
        """For a command that reads or writes `-`, which a batch cannot hold."""
        printed, errors = self._run(arguments, data, DEADLINE)
        if errors.strip():
            raise _explained(errors.strip())
        return printed

    def _run(
        self, arguments: Sequence[str], data: bytes, limit: float, last_words: bytes | None = None
    ) -> tuple[str, str]:
        try:
            return self.host.run(arguments, data, limit, last_words)
        except TimeoutError:
            raise _hung(limit) from None

    async def _run_async(self, transport: Transport, data: bytes, limit: float) -> tuple[str, str] | None:
        try:
            return await transport.run_async(data, limit)
        except TimeoutError:
            raise _hung(limit) from None


class _Script:
    """Commands as one script, with a random line after each to tell their outputs apart."""

    def __init__(self, commands: Sequence[script.Command], then: Sequence[script.Command]) -> None:
        marker, last = secrets.token_hex(8), secrets.token_hex(8)
        text = "".join(f"{script.line(command)}\ndisplay-message -p {marker}\n" for command in commands)
        text += "".join(f"{script.line(command)}\n" for command in then)
        self.text, self.last_words = f"{text}display-message -p {last}\n".encode(), f"{last}\n".encode()
        self._marker, self._count = f"{marker}\n", len(commands)

    def outputs(self, printed: str, errors: str, *, check: bool = False, start: bool = False) -> list[str]:
        outputs = printed.split(self._marker)[:-1]
        if len(outputs) == self._count:
            if check and errors:
                raise _explained(errors)
            return outputs
        if not start and (any(sign in errors for sign in _NO_SERVER) or not (errors or printed)):
            if check:
                raise NotFound(
                    "The tmux server is gone.",
                    next_steps=[
                        Step("start again with ", Ability.CREATE_SESSION, otherwise="ask the person to start it")
                    ],
                )
            return [""] * self._count
        raise BackendFailure(
            f"tmux failed: {errors or printed[-200:].strip() or 'no answer'}. Check that plain `tmux ls` "
            "works, and that --socket and --tmux name the server and the binary that started it."
        )


def _hung(limit: float) -> BackendFailure:
    return BackendFailure(
        f"tmux did not answer within {limit:g} seconds: it is hung or stopped. "
        "Check it with `tmux ls`, and look at the pane before you repeat any input."
    )


def _explained(errors: str) -> TmuxMcpError:
    if any(sign in errors for sign in _NO_TARGET):
        look = Step("see ", Ability.LIST_PANES, " for what exists now", otherwise="name something that still exists")
        return NotFound(f"tmux: {errors}.", next_steps=[look])
    if errors.startswith("duplicate session"):
        name = errors.partition(": ")[2]
        return BadInput(f"Session {name!r} already exists. Use that one, or choose another name.")
    return BackendFailure(f"tmux refused: {errors}. Change the request and try again.")
