import os
import pty
import select
import subprocess

from tests.support.tmux import until


class Person:
    """A real tmux client on a terminal of its own."""

    def __init__(self, tmux):
        self.keyboard, terminal = pty.openpty()
        environment = os.environ | {"TERM": "xterm"}
        self.client = subprocess.Popen([*tmux.argv, "attach"], stdin=terminal, stdout=terminal, env=environment)
        os.close(terminal)
        until(lambda: tmux("list-clients"))

    def reads(self, text):
        seen = bytearray()

        def more():
            while select.select([self.keyboard], [], [], 0)[0]:
                seen.extend(os.read(self.keyboard, 65536))
            return text.encode() in seen

        try:
            until(more)
        except AssertionError:
            raise AssertionError(f"{text!r} is not in {bytes(seen[-300:])}") from None
        return seen.decode(errors="replace")

    def presses(self, keys):
        os.write(self.keyboard, keys.encode())

    def leave(self):
        os.close(self.keyboard)
        self.client.kill()
        self.client.wait()
