"""Judges redirects by their targets, and works out what a command gets as input."""

import posixpath
import re
from dataclasses import replace

from tmux_mcp.policy.commands.flow.written import WrittenFiles
from tmux_mcp.policy.commands.model import CommandClass, Part
from tmux_mcp.policy.commands.paths import located_words
from tmux_mcp.policy.commands.programs.finding import found_paths
from tmux_mcp.policy.commands.syntax.escapes import decode_escapes
from tmux_mcp.policy.commands.syntax.grammar import Command
from tmux_mcp.policy.commands.syntax.tokens import MAX_CHARACTERS, Redirect, TooComplex, Word

_NO_FILE = re.compile(r"/dev/(?:null|zero|stdout|stderr|tty|fd/[12])")
_DESCRIPTOR = re.compile(r"\d+-?|-")
_DEVICE = re.compile(r"/dev/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper/|loop|k?mem)|/proc/sysrq-trigger")
_PRECIOUS = re.compile(
    r"^/etc/(?:passwd|shadow|group|sudoers|fstab|hosts)$|^/boot/|\.ssh/(?:id_[^.]*|authorized_keys)$"
    r"|\.(?:bashrc|zshrc|bash_profile|profile|\w+_history|sqlite3?|db)$"
)
_ECHO_OPTION = re.compile(r"-[neE]+")
_FORMAT_FIELD = re.compile(r"%[sb]")


def judge_redirect(redirect: Redirect, output: Word | None, folders: tuple[str, ...] = (".",)) -> Part | None:
    """None unless it writes a file. `output` is what the command prints, if that is known."""
    part = _judge_target(redirect, output)
    return part and replace(part, folders=folders, targets=located_words([redirect.target], folders))


def _judge_target(redirect: Redirect, output: Word | None) -> Part | None:
    operator, target = redirect.operator, posixpath.normpath(redirect.target.text)
    argv = (operator, redirect.target.text)
    if ">" not in operator or _NO_FILE.fullmatch(target) or redirect.target.text.startswith(">("):
        return None
    if operator.endswith("&") and _DESCRIPTOR.fullmatch(target):
        return None
    if _DEVICE.match(target):
        return Part(argv, CommandClass.DESTRUCTIVE, f"writes straight to {target}")
    if operator.endswith((">>", "<>")):
        return Part(argv, CommandClass.WRITE, f"adds to {target}")
    if output and not output.computed and not output.text.strip() and not operator.startswith("2"):
        return Part(argv, CommandClass.DESTRUCTIVE, f"empties {target}")
    if _PRECIOUS.search(target):
        return Part(argv, CommandClass.DESTRUCTIVE, f"replaces the contents of {target}")
    return Part(argv, CommandClass.WRITE, f"writes to {target}")


def input_of(command: Command, inherited: Word | None, files: WrittenFiles | None = None) -> Word | None:
    """None for the terminal, and a computed word for input that cannot be known."""
    if redirected := _redirected_input(command, files):
        return redirected
    if command.source:
        return output_of(command.source, files) or Word(computed=True, stands_for=_listed_by(command.source))
    return Word(computed=True) if command.piped else inherited


def output_of(command: Command, files: WrittenFiles | None = None) -> Word | None:
    """What the command prints, in the few cases where its text says so."""
    texts = [word.text for word in command.words]
    if not command.runs or texts[:1] == ["exec"]:
        return None
    if texts == ["cat"] or texts == ["cat", "-"] or not texts:
        return _redirected_input(command, files) or (None if texts else Word())
    if texts[0] == "cat" and files and (content := files.read(command.words[1:])):
        return content
    if texts[0] in (":", "true", "false") or texts == ["cat", "/dev/null"]:
        return Word()
    if texts[0] not in ("echo", "printf"):
        return None
    computed = any(word.computed or word.pattern for word in command.words)
    arguments = texts[1:]
    while arguments and texts[0] == "echo" and _ECHO_OPTION.fullmatch(arguments[0]):
        arguments = arguments[1:]
    if texts[0] == "echo" or not arguments:
        text = " ".join(arguments)
        # Whether echo decodes escapes depends on the shell, so both readings are kept.
        return Word(text if "\\" not in text else f"{text}\n{decode_escapes(text)}", computed=computed)
    form, *values = arguments
    computed |= "%" in _FORMAT_FIELD.sub("", form) or form.startswith("-")
    return Word(decode_escapes(_fill(form, values)), computed=computed)


def _listed_by(command: Command) -> tuple[str, ...]:
    """What the lines that the command prints stand for."""
    texts = [word.text for word in command.words]
    if texts[:1] in (["find"], ["gfind"]) and not {"-exec", "-execdir"}.intersection(texts):
        return found_paths(command.words[1:])
    return ("$!",) if texts in (["jobs", "-p"], ["jobs", "-pr"], ["jobs", "-rp"]) else ()


def _fill(form: str, values: list[str]) -> str:
    """As printf does, repeats the format until the values are used up."""
    *before_fields, tail = _FORMAT_FIELD.split(form)
    if len(form) * len(values) > MAX_CHARACTERS:
        raise TooComplex
    if not before_fields:
        return form
    padded = iter(values)
    rounds = max(1, -(-len(values) // len(before_fields)))
    return "".join("".join(piece + next(padded, "") for piece in before_fields) + tail for _ in range(rounds))


def _redirected_input(command: Command, files: WrittenFiles | None) -> Word | None:
    inputs = [redirect for redirect in command.redirects if redirect.operator.lstrip("0").startswith("<")]
    if not inputs:
        return None
    if len(inputs) > 1:  # zsh joins them, and bash takes the last
        return Word("\n".join(each.body.text for each in inputs if each.body), computed=True)
    if inputs[0].operator.endswith("<<<"):
        return inputs[0].target
    written = files.read([inputs[0].target]) if files else None
    return inputs[0].body or written or Word(computed=inputs[0].target.text != "/dev/null")
