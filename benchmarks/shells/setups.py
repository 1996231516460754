"""The set-ups to try: a shell, and the files of rc/ that its start-up file is made of."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from benchmarks.shells.languages import BASH, FISH, NUSHELL, SH, TCSH, XONSH, ZSH, Language

_TOOLS = Path(__file__).parents[2] / ".tools"
_RC = Path(__file__).with_name("rc")
_PLUGINS = {
    "autosuggestions": "/usr/share/zsh-autosuggestions",
    "highlighting": "/usr/share/zsh-syntax-highlighting",
    "kitty": "/usr/lib/kitty/shell-integration",
}
_PROGRAMS = ("starship", "direnv")

PATH = os.pathsep.join([*(f"{_TOOLS}/{name}/bin" for name in (*_PROGRAMS, "nushell")), os.environ["PATH"]])


@dataclass(frozen=True)
class Setup:
    """One person's shell."""

    shell: str
    program: str
    language: Language
    parts: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return ", ".join([self.shell, *self.parts])

    @property
    def is_installed(self) -> bool:
        words = [part.partition("-")[0] for part in self.parts]
        programs = [self.program, *(word for word in words if word in _PROGRAMS)]
        plugins = [Path(_PLUGINS[word]) for word in words if word in _PLUGINS]
        return all(shutil.which(each, path=PATH) for each in programs) and all(map(Path.exists, plugins))

    @property
    def has_preexec(self) -> bool:
        return self._file("preexec").exists()

    def furnish(self, home: Path) -> None:
        parts = ["base", *self.parts, *["preexec"] * self.has_preexec]
        start_up = home / self.language.start_up_file
        start_up.parent.mkdir(parents=True, exist_ok=True)
        start_up.write_text("".join(self._file(part).read_text() for part in parts))
        # Without these folders, fish starts a slow scan of the manual pages.
        for folder in (".local/share", ".cache"):
            (home / folder / "fish/generated_completions").mkdir(parents=True)

    def _file(self, part: str) -> Path:
        return _RC / f"{part}.{self.language.suffix}"


def _each(shell: str, language: Language, *choices: str, program: str = "") -> list[Setup]:
    """The plain shell, then one set-up for each choice of parts. A name with a version is a folder of .tools."""
    name, _, version = shell.partition(" ")
    program = program or (f"{_TOOLS}/{name}-{version}/bin/{name}" if version else name)
    return [Setup(shell, program, language, tuple(choice.split())) for choice in ("", *choices)]


SETUPS = [
    *_each(
        "bash",
        BASH,
        *("vi", "starship", "direnv", "kitty", "powerline", "rebuilt", "announcing", "title"),
        *("slow", "shared-history", "strict"),
    ),
    *_each("bash 5.1", BASH),
    *_each("bash 5.0", BASH, "starship"),
    *_each("bash 4.4", BASH, "vi"),
    *_each(
        "zsh",
        ZSH,
        *("vi", "starship", "direnv", "kitty", "powerline", "autosuggestions", "highlighting", "autopair"),
        *(
            "transient",
            "clock",
            "slow empty-enter",
            "shared-history",
            "strict",
            "vi starship direnv autosuggestions highlighting",
        ),
    ),
    *_each("zsh 5.8", ZSH),
    *_each("zsh 5.6", ZSH),
    *_each("fish", FISH, "vi", "starship", "starship-transient", "direnv", "kitty", "autopair", "clock"),
    *_each("fish 4", FISH, "vi", "starship-transient", "autopair"),
    *_each("dash", SH),
    *_each("tcsh", TCSH),
    *_each("nushell", NUSHELL, program="nu"),
    *_each("xonsh", XONSH, program=f"{_TOOLS}/xonsh/bin/xonsh"),
]
