"""Makes and claims the windows in which agents work."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tmux_mcp.backends.own_panes import HEIGHT, MAIN, SESSION, WIDTH, Holder, OwnPane
from tmux_mcp.backends.tmux import environment, options, own_size, script
from tmux_mcp.backends.tmux.claims import claims
from tmux_mcp.backends.tmux.formats import PANE, RecordFormat
from tmux_mcp.backends.tmux.layout import Caller
from tmux_mcp.backends.tmux.locate import client_environment
from tmux_mcp.backends.tmux.own_shell import launcher_variables, shell_command
from tmux_mcp.errors import Ability, BadInput, NotFound, Step, TmuxMcpError
from tmux_mcp.model import Pane, one_line
from tmux_mcp.programs.profile import Dialect

if TYPE_CHECKING:
    from tmux_mcp.backends.tmux.server import TmuxServer

_OWNER, _NAME, _KEPT, _VARIABLES = (f"@tmux-mcp-{word}" for word in ("owner", "name", "kept", "variables"))
_THE_PERSONS_CLIENTS = ("stdio", "cli")  # these take over from each other; any other only from its like

# Holds a new window until its shell is chosen, and closes it if we die meanwhile.
_UNFINISHED = "tmux-mcp-new-pane"
_PLACEHOLDER = ("/bin/sh", "-c", "exec sleep 60", _UNFINISHED)
_ATTEMPTS = 4
_DECIDE_THE_SHELL = ("default-command", "default-shell", "PATH")


@dataclass(frozen=True)
class _Tags:
    """What a pane's options say about its client."""

    pane_id: str
    owner: str  # the realm of its lock, its project, and the number of its lock
    name: str
    kept: str
    variables: str
    activity: str
    unfinished: str

    @property
    def lock(self) -> int:
        number = self.owner.rpartition(":")[2]
        return int(number) if number.isdecimal() and len(number) < 20 and int(number) < 1 << 62 else 0


_TAGS = RecordFormat(
    _Tags,
    pane_id=("pane_id", str),
    owner=(_OWNER, str),
    name=(_NAME, str),
    kept=(_KEPT, str),
    variables=(_VARIABLES, str),
    activity=("window_activity", str),
    unfinished=(f"m:*{_UNFINISHED}*,#{{pane_start_command}}", str),
)


class OwnWindows:
    """The windows that this server's clients have to themselves."""

    def __init__(self, call: Caller, environ: Mapping[str, str]) -> None:
        self._call, self._environ = call, environ
        self.launchers: Mapping[Dialect, str] = {}
        self._locks: dict[str, int] = {}  # by client
        self._known: dict[str, dict[str, OwnPane]] = {}
        self._is_local = True
        self._project: Path | None = None
        with suppress(OSError):
            self._project = Path.home() if Path.cwd() == Path("/") else Path.cwd()

    def close(self) -> None:
        """Leaves the panes to later servers."""
        while self._locks:
            claims().release(self._locks.popitem()[1])
        self._known.clear()

    def known(self, client: str) -> Mapping[str, OwnPane]:
        return self._known.get(client, {})

    def forget(self, client: str) -> None:
        self._known.pop(client, None)

    async def find(self, client: str, name: str) -> OwnPane | None:
        listed = await self._survey(client, name)
        # Newest first, as one that is being replaced has the name a moment longer.
        for pane, tags in sorted(listed, key=lambda each: -int(each[0].id[1:])):
            if (tags.owner, tags.name) == (self._owner(client), _name_tag(name)) and tags.unfinished != "1":
                kept = int(tags.kept) if tags.kept.isdecimal() else None
                return self._remember(client, OwnPane(pane, name, kept, tags.variables))
        return None

    async def holders(self, client: str) -> Mapping[str, Holder]:
        listed = await self._survey(client, MAIN)
        return {pane.id: self._holder(client, tags) for pane, tags in listed if tags.owner or tags.unfinished == "1"}

    async def project_folder(self) -> str:
        def find(server: "TmuxServer") -> str:
            if not server.host.is_local:
                return server.host.folder(None)
            if self._project is None or not self._project.is_dir():
                raise NotFound(
                    "The folder that this server was started in is gone, so no pane was made there.",
                    next_steps=[Step("restart the server"), Step("start elsewhere with ", Ability.CREATE_SESSION)],
                )
            return str(self._project)

        return await self._call(find)

    async def shell_folder(self, pane: Pane) -> str:
        def find(server: "TmuxServer") -> str | None:
            folder = pane.cwd
            if server.host.is_local:
                with suppress(OSError):
                    folder = str(Path(f"/proc/{pane.pid}/cwd").readlink())
            with suppress(BadInput):
                return folder and server.host.folder(folder)
            return None

        return await self._call(find) or await self.project_folder()

    async def make(self, client: str, name: str | None, folder: str, title: str | None = None) -> OwnPane:
        listed = await self._survey(client, name or MAIN)
        if client not in self._locks:
            self._locks[client] = claims().new()
        owner, name_tag = self._owner(client), _name_tag(name)
        earlier = [pane.id for pane, tags in listed if name_tag and (tags.owner, tags.name) == (owner, name_tag)]
        title = one_line(title or name or (self._project and self._project.name) or SESSION)

        def make(server: "TmuxServer") -> Pane:
            new = _new_window(server, title, server.host.folder(folder))
            try:
                marks = [_set(new.id, _OWNER, owner), _set(new.id, _NAME, name_tag)]
                server.batch([*marks, *own_size.first_commands(new.window_id)], check=True)
                pane = self._start_shell(server, new, None)
            except TmuxMcpError:
                with suppress(TmuxMcpError):
                    server.batch([["kill-pane", "-t", new.id]])
                raise
            if earlier:
                server.batch([_set(pane_id, _NAME, "") for pane_id in earlier])
            return pane

        return self._remember(client, OwnPane(await self._call(make), name, None, self._fingerprint))

    async def renew(self, pane: Pane, folder: str | None) -> None:
        await self._call(lambda server: self._start_shell(server, pane, folder and server.host.folder(folder)))
        for own in (own for panes in self._known.values() for own in panes.values() if own.pane.id == pane.id):
            own.kept_for, own.variables = None, self._fingerprint

    async def fit(self, own: OwnPane) -> None:
        if (own.pane.width, own.pane.height) != (WIDTH, HEIGHT):
            await self._call(lambda server: own_size.fit(server, own.pane))

    async def keep(self, own: OwnPane, job: int | None) -> None:
        if own.kept_for != job:
            own.kept_for = job
            await self._run(_set(own.pane.id, _KEPT, "" if job is None else str(job)))

    async def signal(self, group: int, name: str) -> None:
        if group > 1:
            await self._run(["run-shell", "-b", f"kill -s {name} -- -{group} >/dev/null 2>&1; true"])

    def changed_variables(self, own: OwnPane) -> Mapping[str, str | None]:
        if own.variables == self._fingerprint:
            return {}
        given = dict(entry.partition("=")[::2] for entry in own.variables.split())
        gone = environment.passed_on(dict.fromkeys(given.keys() - self._variables.keys(), ""))
        changed = {name: value for name, value in self._variables.items() if given.get(name) != _digest(name, value)}
        return {**dict.fromkeys(gone), **changed}

    async def note_variables(self, own: OwnPane) -> None:
        own.variables = self._fingerprint
        await self._run(_set(own.pane.id, _VARIABLES, own.variables))

    @cached_property
    def _variables(self) -> dict[str, str]:
        """Use only after a survey, which finds out where tmux is."""
        return environment.passed_on(self._environ) if self._is_local else {}

    @cached_property
    def _fingerprint(self) -> str:
        return " ".join(f"{name}={_digest(name, value)}" for name, value in sorted(self._variables.items()))

    def _project_tag(self, client: str) -> str:
        kind = "" if client in _THE_PERSONS_CLIENTS else client
        return f"{_digest()}:{_digest(str(self._project), kind)}:"

    def _owner(self, client: str) -> str:
        return f"{self._project_tag(client)}{self._locks.get(client, '')}"

    def _holder(self, client: str, tags: _Tags) -> Holder:
        if tags.owner == self._owner(client):
            return Holder.THIS_CLIENT
        # A client on another machine holds a lock that cannot be seen from here.
        gone = tags.owner.startswith(f"{_digest()}:") and not claims().is_taken(tags.lock)
        return Holder.GONE_CLIENT if gone else Holder.OTHER_CLIENT

    def _remember(self, client: str, own: OwnPane) -> OwnPane:
        if own.name is not None:
            self._known.setdefault(client, {})[own.name] = own
        return own

    async def _survey(self, client: str, wanted: str) -> list[tuple[Pane, _Tags]]:
        """Lists the panes, once a client that has none has taken over what it can."""
        listed = await self._call(self._list)
        if client in self._locks:
            return listed
        project = self._project_tag(client)
        left = [tags for _, tags in listed if tags.owner.startswith(project) and tags.lock]
        for tags in sorted(left, key=lambda tags: (tags.name == _name_tag(wanted), tags.activity), reverse=True):
            if claims().take(tags.lock):
                self._locks[client] = tags.lock
                return await self._call(self._list)  # its last client may have changed them since
        return listed

    def _list(self, server: "TmuxServer") -> list[tuple[Pane, _Tags]]:
        self._is_local = server.host.is_local
        panes, tags = server.batch([["list-panes", "-a", "-F", each.text] for each in (PANE, _TAGS)])
        by_id = {each.pane_id: each for each in _TAGS.parse(tags)}
        return [(pane, by_id[pane.id]) for pane in PANE.parse(panes) if pane.id in by_id]

    def _start_shell(self, server: "TmuxServer", pane: Pane, folder: str | None) -> Pane:
        """The values travel on tmux's standard input, and reach only this pane's process."""
        questions = [["display-message", "-p", "-t", pane.id, f"#{{{name}}}"] for name in _DECIDE_THE_SHELL]
        inherited = [["show-environment", "-g"], ["show-environment", "-t", pane.session_id]]
        answers = [answer.removesuffix("\n") for answer in server.batch([*questions, *inherited], check=True)]
        default_command, login_shell, tmux_path, *listings = answers
        path = environment.chosen_path(client_environment(self._environ)) if self._is_local else None
        variables = self._variables | environment.FOR_AGENTS | {environment.PATH_CARRIER: path or tmux_path}
        variables |= launcher_variables(self.launchers)
        unset = environment.withheld_in("\n".join(listings))
        respawn: script.Command = [
            *("respawn-pane", "-k", "-t", pane.id, *_in_folder(folder)),
            *(word for name, value in variables.items() for word in ("-e", os.fsencode(f"{name}={value}"))),
            *shell_command(default_command, login_shell, unset, keep_path=path is not None, launchers=self.launchers),
        ]
        marks = [_set(pane.id, _VARIABLES, self._fingerprint), _set(pane.id, _KEPT, "")]
        look = ["display-message", "-p", "-t", pane.id, PANE.text]
        return next(PANE.parse(server.batch([respawn, *marks, look], check=True)[-1]))

    async def _run(self, command: script.Command) -> None:
        await self._call(lambda server: server.batch([command]))


def _new_window(server: "TmuxServer", title: str, folder: str) -> Pane:
    """Other servers may be making the session, or closing its last window, at this very moment."""
    server.refuse_crashing_window()
    flags = ["-d", *options.text_option("-n", title), *_in_folder(folder), *options.PRINT_PANE]
    session, attempts = f"={SESSION}:", _ATTEMPTS
    while True:
        with suppress(NotFound):
            new_window = ["new-window", "-t", session, *flags, *_PLACEHOLDER]
            return next(PANE.parse(server.batch([new_window], check=True, then=server.lasting(session))[0]))
        try:
            return server.start_session(["-E", "-s", SESSION, *flags], _PLACEHOLDER)
        except BadInput:
            if not (attempts := attempts - 1):
                raise


def _in_folder(folder: str | None) -> script.Command:
    return ["-c", os.fsencode(script.literal(folder))] if folder else []


def _set(pane_id: str, option: str, value: str) -> script.Command:
    return ["set-option", "-p", "-t", pane_id, option, value]


def _name_tag(name: str | None) -> str:
    return "" if name is None else _digest(name)


def _digest(*texts: str) -> str:
    """Keyed with a secret of this machine's, so that it tells nobody a variable's value."""
    return hashlib.sha256(os.fsencode("\0".join([claims().realm, *texts]))).hexdigest()[:12]
