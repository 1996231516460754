"""A chat-style TUI that, like the coding agents', takes a Return inside a fast burst for part of a paste."""

import os
import time
import tty

tty.setcbreak(0)
print("chat> ", end="", flush=True)
draft, last_input = b"", 0.0
while data := os.read(0, 4096):
    for byte in data:
        in_burst, last_input = time.monotonic() - last_input < 0.1, time.monotonic()
        if byte in b"\r\n" and not in_burst:
            print(f"\nsubmitted {draft!r}\nchat> ", end="", flush=True)
            draft = b""
        else:
            draft += bytes([byte])
