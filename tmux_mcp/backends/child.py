"""Runs a child process and exchanges data with it, under a deadline."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

Child = subprocess.Popen[bytes]

_starting = threading.Lock()  # a start takes eight descriptors, of which the child keeps three


def start(argv: Sequence[str], environ: Mapping[str, str], folder: Path | None = None) -> Child:
    """With no terminal, so that it can neither prompt nor get the person's Ctrl-C."""
    pipe = subprocess.PIPE
    with _starting:
        return subprocess.Popen(
            argv, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, env=environ, cwd=folder, start_new_session=True
        )


def exchange(child: Child, stdin: bytes, seconds: float, last_words: bytes | None = None) -> tuple[str, str]:
    """Returns stdout and stderr once both end, or as soon as stdout ends with `last_words`.

    Raises TimeoutError after killing the program and whatever it started. Otherwise, call `reap` later.
    """
    try:
        return _pump(child, stdin, seconds, lambda out, _: bool(last_words and out.endswith(last_words)), once=True)
    except BaseException:
        reap(child, 0)
        raise


class Outcome(NamedTuple):
    """The exit status and output of a child process."""

    status: int
    stdout: str
    stderr: str


def run(argv: Sequence[str], environ: Mapping[str, str], seconds: float, stdin: bytes = b"") -> Outcome:
    """From start to end. Raises OSError, of which TimeoutError is one."""
    child = start(argv, environ)
    stdout, stderr = exchange(child, stdin, seconds)
    reap(child)
    return Outcome(child.returncode, stdout, stderr)


def converse(child: Child, stdin: bytes, seconds: float, last_words: bytes) -> tuple[str, str]:
    """As `exchange`, for a program that stays, and that ends both streams with the same words."""
    return _pump(child, stdin, seconds, lambda out, err: out.endswith(last_words) and last_words in err, once=False)


def reap(child: Child, seconds: float = 1.0) -> None:
    with child:
        assert child.stdin
        child.stdin.close()
        try:
            child.wait(seconds)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)


def _pump(
    child: Child, stdin: bytes, seconds: float, done: Callable[[bytearray, bytearray], bool], *, once: bool
) -> tuple[str, str]:
    assert child.stdin and child.stdout and child.stderr
    unsent, deadline = memoryview(stdin), time.monotonic() + seconds
    stdout, stderr = bytearray(), bytearray()
    os.set_blocking(child.stdin.fileno(), False)
    with selectors.PollSelector() as selector:
        selector.register(child.stdin, selectors.EVENT_WRITE)
        selector.register(child.stdout, selectors.EVENT_READ, stdout)
        selector.register(child.stderr, selectors.EVENT_READ, stderr)
        while selector.get_map() and not done(stdout, stderr):
            if (remaining := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            for key, _ in selector.select(remaining):
                if key.data is None:
                    if not (unsent := _send(child.stdin, unsent)):
                        selector.unregister(child.stdin)
                        if once:
                            child.stdin.close()
                elif data := os.read(key.fd, 1 << 16):
                    key.data.extend(data)
                else:
                    selector.unregister(key.fd)
    return stdout.decode(errors="replace"), stderr.decode(errors="replace")


def _send(pipe: IO[bytes], data: memoryview) -> memoryview:
    try:
        return data[os.write(pipe.fileno(), data) :]
    except BrokenPipeError:
        return data[:0]
