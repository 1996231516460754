"""A chat program that asks for bracketed paste, and prints each message that it is sent."""

import os
import re
import tty

tty.setcbreak(0)
print("\x1b[?2004hyou: ", end="", flush=True)
draft, is_pasting = "", False
while data := os.read(0, 4096).decode():
    for key in re.findall(r"\x1b\[20[01]~|.", data, re.DOTALL):
        if len(key) > 1:
            is_pasting = key == "\x1b[200~"
        elif key in "\r\n" and not is_pasting:
            print(f"\nmessage {draft!r}\nyou: ", end="", flush=True)
            draft = ""
        else:
            draft += key
