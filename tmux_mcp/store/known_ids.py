"""Remembers in which run of tmux each client got each id, also after this server has ended."""

import fcntl
import hashlib
import json
import logging
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import anyio
import anyio.to_thread

from tmux_mcp.paths import replace_file

_VERSION = 1
_MOST_IDS = 10_000
_MOST_BYTES = 1 << 20
_LOCK_TRIES, _LOCK_PAUSE = 20, 0.005
_STAMP = re.compile(r"[0-9]{1,20}-[0-9]{1,20}")  # it goes into tmux's scripts

logger = logging.getLogger(__name__)


class KnownIds:
    """The ids that one client has, each with the stamp of its run; a file that fails only loses the memory."""

    def __init__(self, state_folder: Path, *owner: str) -> None:
        name = hashlib.sha256(json.dumps(owner).encode()).hexdigest()[:32]
        self._path = state_folder / f"ids-{name}.json"
        self.stamps = self._read() or {}
        self._unsaved: dict[str, str] = {}
        self._saving = anyio.Lock()

    async def learn(self, stamps: Mapping[str, str]) -> None:
        """Returns once what was new is on disk. Calls that end together share a write."""
        changes = {id_: stamp for id_, stamp in stamps.items() if self.stamps.get(id_) != stamp}
        if changes:
            self.stamps = _updated(self.stamps, changes)
            self._unsaved |= changes
            async with self._saving:
                changes, self._unsaved = self._unsaved, {}
                if changes:
                    await anyio.to_thread.run_sync(self._save, changes)

    def _save(self, changes: Mapping[str, str]) -> None:
        """Only the changes, as another server may have written since."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with _locked(self._path.parent):
                if (saved := self._read()) is not None:
                    replace_file(
                        self._path, json.dumps({"version": _VERSION, "ids": _updated(saved, changes)}).encode()
                    )
        except OSError as error:
            logger.debug("Cannot write %s: %s", self._path, error)

    def _read(self) -> dict[str, str] | None:
        """None for the file of a newer release, which is left alone."""
        try:
            with os.fdopen(os.open(self._path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                saved = json.loads(file.read(_MOST_BYTES))
            if saved["version"] > _VERSION:
                return None
            return {id_: stamp for id_, stamp in saved["ids"].items() if _STAMP.fullmatch(stamp)}
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return {}


def _updated(stamps: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, str]:
    kept = [(id_, stamp) for id_, stamp in stamps.items() if id_ not in changes]
    return dict([*kept, *changes.items()][-_MOST_IDS:])


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Goes on without the lock after a moment, as a stopped server may hold it."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        for _ in range(_LOCK_TRIES):
            with suppress(OSError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(_LOCK_PAUSE)
        yield
    finally:
        os.close(descriptor)
