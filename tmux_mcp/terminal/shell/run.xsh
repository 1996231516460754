# Runs one command in an interactive xonsh, between a start marker and an end marker.
# It is plain Python, and has globals of its own. template.py explains the notation; base.py and xonsh.py list the values.

import contextlib, os, sys
from xonsh.built_ins import XSH

shell, history, line = XSH.shell.shell, XSH.history, @LINE@


def say(text):
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
    with open("/dev/tty", "wb") as terminal:
        terminal.write(text.encode(errors="replace"))


# As a shell reports it: a signal is negative here, and `sys.exit` takes any value.
def exit_code(status):
    if not isinstance(status, int):
        return int(status is not None)
    return 128 - status if status < 0 else int(status)


# Each line editor has a list of its own for the Up key.
def recall_command():
    if hasattr(shell, "prompter"):
        recalled = shell.prompter.history._loaded_strings
        if recalled and @NONCE@ in recalled[0]:
            recalled[0] = line
    else:
        import readline
        last = readline.get_current_history_length()
        if @NONCE@ in readline.get_history_item(last):
            readline.replace_history_item(last - 1, line)


# `default` is what the prompt calls. It gives no status for bad syntax, and may wait for more lines instead.
def run():
    def compiled(**event):
        ran.append(True)

    ran = []
    XSH.builtins.events.on_precommand(compiled)
    try:
        shell.default(line)
        if shell.need_more_lines:
            shell.emptyline()
        if shell.need_more_lines:
            shell.reset_buffer()
            print("SyntaxError: the command is unfinished", file=sys.stderr)
        has_code = any(each.strip()[:1] not in ("", "#") for each in line.splitlines())
        return XSH.env["LAST_RETURN_CODE"] if ran else int(has_code)
    except KeyboardInterrupt:
        return 130
    except SystemExit as leaving:
        XSH.exit = exit_code(leaving.code)
    finally:
        XSH.builtins.events.on_precommand.discard(compiled)


with contextlib.suppress(Exception):
    recall_command()
say(@DISPLAY@ + @START_MARK@ % exit_code(XSH.env.get("LAST_RETURN_CODE")))
status = run()

# An `exit` in a script ends only the script.
code = exit_code(status if XSH.exit is None else XSH.exit)
if XSH.exit is not None: raise SystemExit(code)  #if leaves
XSH.exit = None

# The shell is about to record the typed line, and to take its status for the last one.
if history is not None:
    history.last_cmd_rtn = code
    history.append = lambda entry: delattr(history, "append")

# A control character in the folder would end its mark early.
with contextlib.suppress(OSError), open(@RECEIPT@, "a") as receipt:
    receipt.write(str(code))
folder = XSH.env.get("PWD", "")
say(@FOLDER_MARK@ % folder if folder.isprintable() else "")  #unless visible
say(@END_MARK@ % code)

# The line editor takes it that its prompt starts a row. These spaces reach the next one only after an unfinished line.
with contextlib.suppress(OSError):
    say(" " * os.get_terminal_size(0).columns + "\r\x1b[K")
