"""Observations of real programs, as data. `python -m tests.support.observations` records them again."""

import json
import os
import shutil
import tempfile
import time
from dataclasses import MISSING, asdict, fields, replace
from functools import cache
from pathlib import Path

import anyio

from tests.support.tmux import BINARY, PROMPT, Tmux, furnish, until
from tmux_mcp.cli.build import build_terminal
from tmux_mcp.cli.settings import Settings
from tmux_mcp.model import Foreground, Pane, Process, Screen
from tmux_mcp.terminal.screen.state import Observation, detect_state

FILE = Path(__file__).with_suffix(".jsonl")
WIDTH, HEIGHT = 60, 8
PANE_FIELDS = ("command", "dead", "alternate_screen", "cursor_x", "cursor_y")

# For each scene: what is typed at bash, a line at a time, and how some row ends once that has taken effect.
LOCAL = {
    "bash": [],
    "bash, half typed": [("echo hi", "echo hi")],
    "bash, open quote": [("echo 'a\r", ">")],
    "zsh": [("zsh -d\r", PROMPT)],
    "zsh, open quote": [("zsh -d\r", PROMPT), ("echo 'a\r", "quote>")],
    "fish": [("fish\r", PROMPT)],
    "fish, read": [("fish\r", PROMPT), ("read -P 'Name: ' name\r", "Name:")],
    "dash": [("dash\r", PROMPT)],
    "dash, read": [("dash\r", PROMPT), ("printf 'Name: '; read name\r", "Name:")],
    "busybox": [("busybox sh\r", PROMPT)],
    "tcsh": [("tcsh\r", "box:~>")],
    "mksh": [("ENV= PS1='box# ' mksh\r", "box#")],
    "sleep": [("echo begun.; sleep 99\r", "begun.")],
    "cat": [("echo begun.; cat\r", "begun.")],
    "question": [("read -p 'Go on? [y/n] '\r", "[y/n]")],
    "password": [("read -s -p 'Password: '\r", "Password:")],
    "python": [("python3 -q\r", ">>>")],
    "node": [("node\r", ">")],
    "sqlite3": [("sqlite3\r", "sqlite>")],
    "redis-cli": [("redis-cli -s none\r", "not connected>")],
    "gdb": [("gdb -q\r", "(gdb)")],
    "vim": [("vim -u NONE\r", "~")],
    "less": [("seq 99 | less\r", ":")],
    "less -X": [("seq 99 | less -X\r", ":")],
}
RELAYED = ("bash", "bash, half typed", "sleep", "question", "password", "tcsh", "vim", "less")
RELAYED += ("python", "node", "sqlite3", "redis-cli", "gdb")
SCENES = {
    **LOCAL,
    **{f"relayed {name}": [("script -qc bash /dev/null\r", PROMPT), *LOCAL[name]] for name in RELAYED},
    "relayed tcsh, bare prompt": [("script -qc 'env BARE=1 tcsh' /dev/null\r", ">")],
    "nested tmux": [("env -u TMUX tmux -S inner new 'echo inside; exec bash'\r", PROMPT)],
}


def observed(scene):
    """The recorded screen and processes, with the state that today's code derives from them."""
    record = _records()[scene]
    blank = {
        each.name: each.type() for each in fields(Pane) if each.default is MISSING and each.type in (int, str, bool)
    }
    pane = Pane(**blank | {"exit_code": None, "pid": 1, "width": WIDTH, "height": HEIGHT} | record["pane"])
    screen = Screen(pane, record["rows"], record["lines"], 0, record["lines"])
    facts = dict(record["foreground"])
    root = Process(1, ("bash",), 0)
    group = [Process(pid, tuple(argv), 0) for pid, argv in enumerate(facts.pop("processes"), start=2)]
    foreground = Foreground(tuple(group), root, **facts)
    return Observation(screen, foreground, detect_state(screen, foreground))


def showing(observation, *lines, argv=None):
    """The same modes with other text, the cursor at its end, and perhaps another program."""
    rows = [line.rstrip() for line in lines] + [""] * (HEIGHT - len(lines))
    pane = replace(observation.screen.pane, cursor_x=len(lines[-1]), cursor_y=len(lines) - 1)
    foreground = observation.foreground
    if argv:
        foreground = replace(foreground, processes=(Process(2, argv, 0),))
        pane = replace(pane, command=foreground.processes[0].name)
    screen = Screen(pane, rows, list(lines), 0, list(lines))
    return Observation(screen, foreground, detect_state(screen, foreground))


@cache
def _records():
    return {record["scene"]: record for record in map(json.loads, FILE.read_text().splitlines())}


async def _record(tmux, scene):
    print(scene, flush=True)
    pane = tmux.shell(size=(WIDTH, HEIGHT))
    for keys, ending in SCENES[scene]:
        before = tmux.screen(pane)
        tmux.type(pane, keys, enter=False)
        until(lambda old=before, end=ending: (now := tmux.screen(pane)) != old and f"{end}\n" in f"{now}\n", 15)
    backend = build_terminal(Settings(socket=tmux.socket, tmux=BINARY)).backend
    looks = []
    while len(looks) < 10 or looks[-10:] != [looks[-1]] * 10:  # until it has settled
        screen = await backend.look(pane)
        looks.append((screen, await backend.foreground(screen.pane)))
        time.sleep(0.05)
    await backend.close()
    screen, foreground = looks[-1]
    facts = {name: value for name, value in asdict(foreground).items() if name not in ("root", "wakeups")}
    facts["processes"] = [[each.name, *each.argv[1:]] for each in foreground.processes]
    return {
        "scene": scene,
        "pane": {name: getattr(screen.pane, name) for name in PANE_FIELDS},
        "rows": screen.rows,
        "lines": screen.lines,
        "foreground": facts,
    }


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = Path(folder)
        furnish(home)
        (home / ".tcshrc").write_text("set prompt='box:~> '\nif ($?BARE) set prompt='> '\n")
        with (home / ".tmux.conf").open("a") as settings:
            settings.write("set -g status-right ''\n")
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=folder, ENV=f"{folder}/.shrc", LANG="C.UTF-8", PATH=path, SHELL=shutil.which("bash"))
        tmux = Tmux(home / "socket", home)
        try:
            records = [anyio.run(_record, tmux, scene) for scene in SCENES]
        finally:
            Tmux(home / "inner", home).stop()
            tmux.stop()
    FILE.write_text("".join(json.dumps(record) + "\n" for record in records))


if __name__ == "__main__":
    main()
