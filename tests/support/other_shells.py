"""tcsh, and the shells that scripts/install-shells puts in .tools."""

import os
import shlex
import shutil
import sys

from tests.support.needs import require
from tests.support.node import TOOLS
from tests.support.tmux import PROMPT

PROGRAMS = {"tcsh": "tcsh", "nushell": "nu", "xonsh": "xonsh"}

START_UP_FILES = {
    ".tcshrc": f"set prompt='{PROMPT} ' history=100\n",
    ".xonshrc": f"$PROMPT = '{PROMPT} '\n",
    ".config/nushell/env.nu": "",
    ".config/nushell/config.nu": f"$env.config.show_banner = false\n$env.PROMPT_COMMAND = '{PROMPT}'\n"
    "$env.PROMPT_INDICATOR = ' '\n$env.PROMPT_COMMAND_RIGHT = ''\n",
}


def furnished(home, name):
    """Writes the start-up files, and returns the command that starts the shell."""
    for file, text in START_UP_FILES.items():
        if not (home / file).exists():
            (home / file).parent.mkdir(parents=True, exist_ok=True)
            (home / file).write_text(text)
    path = shutil.which(PROGRAMS[name], path=f"{TOOLS / name}/bin{os.pathsep}{os.environ['PATH']}")
    require(path, name)
    return shlex.join(["env", f"HOME={home}", f"XDG_CONFIG_HOME={home}/.config", "LANG=C.UTF-8", path])


def relayed(command):
    """The command behind `script`, which hides it as ssh would."""
    require(shutil.which("script"), "script")
    if sys.platform == "darwin":
        return f"script -q /dev/null {command}"
    return f"script -qc {shlex.quote(command)} /dev/null"
