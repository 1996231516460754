"""Loads the policy in force from a preset or a file, and follows the file as it changes."""

import logging
import stat
import time
from collections.abc import Callable
from pathlib import Path

from tmux_mcp.errors import InvalidPolicy
from tmux_mcp.paths import expanded
from tmux_mcp.policy.files.parsing import Offered, parse_policy
from tmux_mcp.policy.model import Policy

_PRESET_FOLDER = Path(__file__).parents[1] / "presets"
_MOST_BYTES = 1 << 20
_SETTLE_SECONDS = 0.1  # half of a file that is being written could be valid, and allow too much

Fit = Callable[[Policy], Policy]  # gives the part that applies to some use, or raises InvalidPolicy

logger = logging.getLogger(__name__)


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_PRESET_FOLDER.glob("*.yaml"))}


def locate(name: str) -> Path:
    """A preset's name is never taken for a file, which an agent could create."""
    return presets().get(name) or expanded(name)


def load(path: Path, offered: Offered) -> Policy:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InvalidPolicy(f"The policy {path} is not a file. Name a YAML or JSON file.")
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InvalidPolicy(
            f"The policy {path} cannot be read: {error.strerror}. Name a file or a preset: {', '.join(presets())}."
        ) from None
    if len(data) > _MOST_BYTES:
        raise InvalidPolicy(f"The policy {path} is larger than 1 MB. Check that it is the right file.")
    return parse_policy(data, str(path), offered)


class PolicySource:
    """Gives the policy in force, and reloads it when its file changes. After an invalid edit, the last one stays."""

    def __init__(self, name: str | None, offered: Offered, *, fit: Fit | None = None) -> None:
        """With no name, everything is allowed."""
        self.path = None if name is None else locate(name)
        self.trouble: str | None = None  # why the file on disk is not the policy in force
        self._offered, self._fit = offered, fit
        self._loaded = self._seen = self._signature()
        self._seen_at = 0.0
        self.last = self._load(self.path) if self.path else Policy()

    def current(self) -> Policy:
        signature = self._signature()
        if signature != self._loaded and self._has_settled(signature):
            self._reload(signature)
        return self.last

    def _load(self, path: Path) -> Policy:
        policy = load(path, self._offered)
        return self._fit(policy) if self._fit else policy

    def _has_settled(self, signature: tuple[float, ...]) -> bool:
        if signature != self._seen:
            self._seen, self._seen_at = signature, time.monotonic()
        changed_long_ago = bool(signature) and time.time() - signature[0] >= _SETTLE_SECONDS
        return changed_long_ago or time.monotonic() - self._seen_at >= _SETTLE_SECONDS

    def _reload(self, signature: tuple[float, ...]) -> None:
        assert self.path
        try:
            policy, trouble = self._load(self.path), None
        except InvalidPolicy as error:
            policy, trouble = self.last, str(error)
        if signature != self._signature():
            return
        self.last, self._loaded, self.trouble = policy, signature, trouble
        if trouble:
            logger.warning("%s\nThe last good policy stays in force.", trouble)
        else:
            logger.warning("%s", "\n".join([f"Reloaded the policy {self.path}.", *policy.warnings]))

    def _signature(self) -> tuple[float, ...]:
        try:
            found = self.path.stat() if self.path else None
        except OSError:
            found = None
        return (found.st_ctime, found.st_mtime_ns, found.st_size, found.st_ino) if found else ()
