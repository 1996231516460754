"""Checks whether the person's shells use `shell-init`."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tmux_mcp.backends.logs.note_files import LocalNoteFiles
from tmux_mcp.cli.checks.finding import Finding, note, ok
from tmux_mcp.cli.settings import Settings

_USES_IT = re.compile(r"^(?:# >>> |[^#\n]*)tmux[-_]mcp\b.*\bshell-init\b", re.MULTILINE)


async def check_shell_init(settings: Settings) -> Finding:
    files = [str(path) for path in _rc_files() if _uses_it(path)]
    homes = await LocalNoteFiles().note_homes(settings.state_path / "output")
    shells = sum(_is_alive(about.parent) for home in homes for about in Path(home).glob("shell-*/about"))
    where = f" ({', '.join(files)})" if files else ""
    if shells:
        return ok(f"in use in {shells} running shell{'s' * (shells > 1)}{where}")
    if files:
        return ok(f"in use{where}, though no shell in tmux is noting its commands now")
    return note("not in use, so your own commands are not listed. `tmux-mcp shell-init --help` says how to add it")


def _rc_files() -> Iterator[Path]:
    home = Path.home()
    fish = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "fish")
    yield from (home / name for name in (".bashrc", ".bash_profile", ".profile"))
    yield Path(os.environ.get("ZDOTDIR") or home, ".zshrc")
    yield from (fish / "config.fish", *sorted(fish.glob("conf.d/*.fish")))


def _uses_it(path: Path) -> bool:
    with suppress(OSError):
        return bool(_USES_IT.search(path.read_text(errors="replace")))
    return False


def _is_alive(notes: Path) -> bool:
    with suppress(OSError, ValueError):
        os.kill(int(notes.name.removeprefix("shell-").partition("x")[0]), 0)
        return True
    return False
