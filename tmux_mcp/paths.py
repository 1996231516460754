"""Expands paths as people write them, finds programs, and replaces files in one step."""

import os
import shutil
import stat
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

# Desktop apps start us with a PATH that lacks these.
USUAL_FOLDERS = (
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/opt/local/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "~/.linuxbrew/bin",
    "~/.nix-profile/bin",
    "/nix/var/nix/profiles/default/bin",
    "/run/current-system/sw/bin",
    "~/.local/bin",
    "/usr/bin",
    "/bin",
)


def with_home(path: str | Path) -> str:
    return os.path.expanduser(path)  # noqa: PTH111 (Path would drop a ./, and raise for an unknown ~user)


def expanded(path: str | Path) -> Path:
    return Path(with_home(path)).absolute()


def find_program(name: str, environ: Mapping[str, str], its_folders: Sequence[str] = ()) -> str | None:
    folders = [environ.get("PATH", ""), *map(with_home, (*its_folders, *USUAL_FOLDERS))]
    return shutil.which(with_home(name), path=os.pathsep.join(filter(None, folders)))


def replace_file(path: Path, data: bytes, like: os.stat_result | None = None) -> None:
    """With no file to be like, only its owner can read it."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            if like:
                with suppress(PermissionError):
                    os.fchown(descriptor, like.st_uid, like.st_gid)
                os.fchmod(descriptor, stat.S_IMODE(like.st_mode))
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)
