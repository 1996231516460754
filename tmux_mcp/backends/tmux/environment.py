"""Chooses the variables of an agent's own panes, and of a tmux server that we start."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from tmux_mcp.backends.tmux import script
from tmux_mcp.paths import USUAL_FOLDERS, with_home

PATH_CARRIER = "TMUX_MCP_PATH"  # tmux replaces a new pane's PATH with its client's, so ours travels in this
STARTED_OPTION = "@tmux-mcp-started"  # of a tmux server that we started

_PAGERS = "PAGER GIT_PAGER MANPAGER SYSTEMD_PAGER GH_PAGER GLAB_PAGER BAT_PAGER DELTA_PAGER PSQL_PAGER JJ_PAGER"
FOR_AGENTS = {**dict.fromkeys(_PAGERS.split(), "cat"), "AWS_PAGER": "", "AI_AGENT": "tmux-mcp"}

_OUR_SECRETS = r"TMUX_MCP_\w*|CMUX_SOCKET_(?:PASSWORD|CAPABILITY)"
_CLIENT_MARKERS = (
    r"CLAUDECODE|CLAUDE_CODE_(?!USE_)\w+|CLAUDE_(?:PROJECT_DIR|PLUGIN_\w+|AGENT_SDK_\w+|SESSION_ID|ENV_FILE|PID)"
    r"|CODEX_(?:SANDBOX\w*|THREAD_ID|CI|SHELL|MANAGED_\w+|INTERNAL_\w+)|CURSOR_(?:AGENT|CLI|TRACE_ID|SANDBOX)"
    r"|GEMINI_CLI(?:_NO_RELAUNCH|_IDE_\w+)?|QWEN_CODE|OPENCODE(?:_CLIENT|_PID)?|GOOSE_TERMINAL|CLINE_ACTIVE|ROO_ACTIVE"
    r"|COPILOT_CLI|AUGMENT_AGENT|AMP_CURRENT_THREAD_ID|AGENT|AGENT_SESSION_ID|ELECTRON_RUN_AS_NODE|VSCODE_(?!GIT_)\w+"
)
_OF_THE_SERVERS_TERMINAL = (
    r"TMUX|TMUX_PANE|TERM|TERM_PROGRAM\w*|TERM_SESSION_ID|TERMCAP|COLUMNS|LINES|STY|WINDOW|GPG_TTY|SSH_TTY"
    r"|SHELL|SHLVL|PWD|OLDPWD|_|PS[0-4]|PROMPT_COMMAND|SHELLOPTS|BASHOPTS"
)
_WITHHELD = re.compile(f"{_OUR_SECRETS}|{_CLIENT_MARKERS}")
_NOT_PASSED = re.compile(f"{_WITHHELD.pattern}|{_OF_THE_SERVERS_TERMINAL}|PATH")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")

# What a login gives the person, and what tmux needs to find its socket and its config.
_OF_A_LOGIN = re.compile(
    r"HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_[A-Z]+|LOCALE_ARCHIVE|LOCPATH|TZ|TZDIR|TMPDIR|TERM|TERMINFO(?:_DIRS)?"
    r"|TMUX|TMUX_PANE|TMUX_TMPDIR|XDG_(?:[A-Z]+_(?:HOME|DIRS)|RUNTIME_DIR)|ZDOTDIR|ENV|DISPLAY|WAYLAND_DISPLAY"
    r"|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK|__CF_USER_TEXT_ENCODING|WSL_(?:DISTRO_NAME|INTEROP)"
)
_TO_RUN_TMUX = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_SYSTEM_FOLDERS = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
_BARE_FOLDERS = {*_SYSTEM_FOLDERS, "/usr/games", "/usr/local/games", "/snap/bin", ""}


def passed_on(environ: Mapping[str, str]) -> dict[str, str]:
    """Those of the server's variables that its clients' panes get, apart from PATH."""
    return {
        name: value
        for name, value in environ.items()
        if _NAME.fullmatch(name) and not _NOT_PASSED.fullmatch(name) and name not in FOR_AGENTS
    }


def kept_from_tmux(environ: Mapping[str, str]) -> dict[str, str]:
    """Those that a tmux server which we start does not get, and that the panes which the agent makes there do."""
    return {name: value for name, value in passed_on(environ).items() if not _OF_A_LOGIN.fullmatch(name)}


def withheld_in(listing: str) -> list[str]:
    """The names in the output of `show-environment` that an own pane must not inherit from tmux either."""
    return [name for name in re.findall(r"(?m)^(\w+)=", listing) if _NAME.fullmatch(name) and _WITHHELD.fullmatch(name)]


def chosen_path(environ: Mapping[str, str]) -> str | None:
    """None for the bare PATH that a desktop app gives its servers."""
    path = environ.get("PATH", "")
    return None if _BARE_FOLDERS.issuperset(path.split(os.pathsep)) else path


def without_bare_path(environ: Mapping[str, str]) -> dict[str, str]:
    """For a client of a running server. tmux gives a new pane its client's PATH, if it has one, and else its own."""
    return {name: value for name, value in environ.items() if name != "PATH" or chosen_path(environ)}


def usual_path(binary: str) -> str:
    """With tmux's own folder, as plugins call it by name."""
    folders = dict.fromkeys([*map(with_home, USUAL_FOLDERS), *_SYSTEM_FOLDERS, str(Path(binary).absolute().parent)])
    return os.pathsep.join(folder for folder in folders if Path(folder).is_dir())


def server_environment(environ: Mapping[str, str], binary: str) -> dict[str, str]:
    """For a tmux client that may start the server, which hands its variables to every later session."""
    path = chosen_path(environ) or usual_path(binary)
    kept = {name: value for name, value in environ.items() if _OF_A_LOGIN.fullmatch(name) or name in _TO_RUN_TMUX}
    return kept | {"PATH": path, PATH_CARRIER: path}


def after_start(binary: str) -> list[script.Command]:
    """Removes what only the start needed, if `server_environment` started it. A PATH from the config stays."""
    unset = [["set-environment", "-gu", name] for name in (PATH_CARRIER, *_TO_RUN_TMUX)]
    still_ours = f"#{{&&:#{{{PATH_CARRIER}}},#{{==:#{{PATH}},#{{{PATH_CARRIER}}}}}}}"
    return [
        ["if-shell", "-F", still_ours, script.line(["set-environment", "-g", "PATH", usual_path(binary)])],
        ["if-shell", "-F", f"#{{{PATH_CARRIER}}}", script.in_turn(*unset, ["set-option", "-g", STARTED_OPTION, "1"])],
    ]
