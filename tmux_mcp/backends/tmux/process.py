"""Runs one short-lived program under a deadline."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

Child = subprocess.Popen[bytes]


def start(argv: Sequence[str], environ: Mapping[str, str]) -> Child:
    pipe = subprocess.PIPE
    return subprocess.Popen(
        argv, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, env=environ, start_new_session=True
    )


def exchange(process: Child, stdin: bytes, seconds: float) -> tuple[str, str]:
    """Like `communicate`, which with a timeout polls for the exit and so adds a millisecond.

    Raises TimeoutError after killing the program and whatever it started.
    """
    with process:
        try:
            return _exchange(process, stdin, time.monotonic() + seconds)
        except BaseException:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            raise


def _exchange(process: Child, stdin: bytes, deadline: float) -> tuple[str, str]:
    assert process.stdin and process.stdout and process.stderr
    unsent = memoryview(stdin)
    received = {process.stdout.fileno(): bytearray(), process.stderr.fileno(): bytearray()}
    os.set_blocking(process.stdin.fileno(), False)
    with selectors.PollSelector() as selector:
        selector.register(process.stdin, selectors.EVENT_WRITE)
        for descriptor in received:
            selector.register(descriptor, selectors.EVENT_READ)
        while selector.get_map():
            if (remaining := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            for key, _ in selector.select(remaining):
                if key.fd not in received:
                    unsent = _send(key.fd, unsent)
                    if not unsent:
                        selector.unregister(process.stdin)
                        process.stdin.close()
                elif data := os.read(key.fd, 1 << 16):
                    received[key.fd] += data
                else:
                    selector.unregister(key.fd)
    while process.poll() is None:
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.0001)
    stdout, stderr = (data.decode(errors="replace") for data in received.values())
    return stdout, stderr


def _send(descriptor: int, data: memoryview) -> memoryview:
    try:
        return data[os.write(descriptor, data) :]
    except BrokenPipeError:
        return data[:0]
