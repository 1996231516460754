"""Talks to one short-lived program under a deadline."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

Child = subprocess.Popen[bytes]


def start(argv: Sequence[str], environ: Mapping[str, str]) -> Child:
    pipe = subprocess.PIPE
    return subprocess.Popen(argv, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, env=environ, start_new_session=True)


def exchange(child: Child, stdin: bytes, seconds: float, last_words: bytes | None = None) -> tuple[str, str]:
    """Returns stdout and stderr once both end, or as soon as stdout ends with `last_words`.

    Raises TimeoutError after killing the program and whatever it started. Otherwise, call `reap` later.
    """
    try:
        stdout, stderr = _pump(child, memoryview(stdin), time.monotonic() + seconds, last_words)
    except BaseException:
        reap(child, 0)
        raise
    return stdout.decode(errors="replace"), stderr.decode(errors="replace")


def reap(child: Child, seconds: float = 1.0) -> None:
    with child:
        assert child.stdin
        child.stdin.close()
        try:
            child.wait(seconds)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)


def _pump(child: Child, unsent: memoryview, deadline: float, last_words: bytes | None) -> tuple[bytearray, bytearray]:
    assert child.stdin and child.stdout and child.stderr
    stdout, stderr = bytearray(), bytearray()
    os.set_blocking(child.stdin.fileno(), False)
    with selectors.PollSelector() as selector:
        selector.register(child.stdin, selectors.EVENT_WRITE)
        selector.register(child.stdout, selectors.EVENT_READ, stdout)
        selector.register(child.stderr, selectors.EVENT_READ, stderr)
        while selector.get_map() and not (last_words and stdout.endswith(last_words)):
            if (remaining := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            for key, _ in selector.select(remaining):
                if key.data is None:
                    if not (unsent := _send(child.stdin, unsent)):
                        selector.unregister(child.stdin)
                        child.stdin.close()
                elif data := os.read(key.fd, 1 << 16):
                    key.data.extend(data)
                else:
                    selector.unregister(key.fd)
    return stdout, stderr


def _send(pipe: IO[bytes], data: memoryview) -> memoryview:
    try:
        return data[os.write(pipe.fileno(), data) :]
    except BrokenPipeError:
        return data[:0]
