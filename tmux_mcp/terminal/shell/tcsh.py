"""Describes tcsh, whose script is `run.tcsh`."""

import re
from collections.abc import Iterator

from tmux_mcp.terminal.shell.base import Plan
from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.foreign import ForeignShell, ending_by_words
from tmux_mcp.terminal.shell.template import Template

_QUOTED = r"""'(?:\\\n|[^'\n])*'|"(?:\\\n|[^"\n])*"|`(?:\\\n|[^`\n])*`"""
_TOKEN = re.compile(
    rf"(?P<opening><<[ \t]*(?P<terminator>(?:{_QUOTED}|\\.|[^\s;&|<>()])+))"
    rf"|(?P<quoted>{_QUOTED})|(?P<comment>(?<![^\s;&|(])#.*)|\\[\s\S]|\$\{{?[#!]|!(?=[=~])|[^\n#!\\$<'\"`]+|[\s\S]"
)
_HISTORY_SIGN = re.compile(r"(?<!\\)!")
_LONGEST_IN_HISTORY = 2000
_OPEN_LOOP = "echo 'A loop has no `end` on a line of its own.'; exit 1\n"
_FINISH = ";eval _tmux_mcp_end $status"


def quote(text: str) -> str:
    # A backslash goes outside the quotes, where `backslash_quote` does not change its meaning.
    return "'" + re.sub(r"['\\!]", r"'\\\g<0>'", text).replace("\n", "\\\n") + "'"


def _pieces(command: str) -> Iterator[tuple[str | None, str]]:
    """The command in pieces, each with its kind: `quoted`, `comment`, `heredoc`, its `opening`, or None."""
    at, terminators = 0, list[str]()
    while found := _TOKEN.match(command, at):
        yield found.lastgroup, found[0]
        at = found.end()
        if found["terminator"]:
            terminators.append(found["terminator"])
        while found[0] == "\n" and terminators:
            # The last line repeats the word as it was written, with its quotes.
            last = re.compile(f"(?m)^{re.escape(terminators.pop(0))}$\n?").search(command, at)
            end = last.end() if last else len(command)
            yield "heredoc", command[at:end]
            at = end


def as_sourced(command: str) -> str:
    """Escapes what a sourced file would take for a history reference, or for a comment in the middle of a word."""

    def escaped(kind: str | None, text: str) -> str:
        if kind == "quoted":
            return re.sub(r"(?<!\\)(?<!\$)!" if text[0] != "'" else _HISTORY_SIGN, r"\\!", text)
        return "\\" + text if text == "#" and kind is None else text

    code = list(_pieces(command))
    following = [*(text[:1] for _, text in code[1:]), ""]
    return "".join(
        "\\!" if (kind, text) == (None, "!") and after not in " \t\n=~(" else escaped(kind, text)
        for (kind, text), after in zip(code, following, strict=False)
    )


def _bare(command: str) -> str:
    """The command without its comments and quoted text."""
    blanks = {"quoted": "_", "heredoc": "\n", "comment": ""}
    return "".join(blanks.get(kind or "", text) for kind, text in _pieces(command))


def _ending_of(command: str) -> Ending:
    """In a sourced file, `exit` ends only the file."""
    return ending_by_words(_bare(command), leaves="exit|logout", replaces=r"exec[ \t]", by_accident=r"(?:logout|bye)\b")


def _has_open_loop(command: str) -> bool:
    """At the end of a file, tcsh would count such a loop as done after one round."""
    words = re.findall(r"(?m)^[ \t]*(foreach|while|end)(?![^\s(;])", _bare(command))
    return len(words) > 2 * words.count("end")


def _own_words(plan: Plan) -> dict[str, str]:
    code = as_sourced(plan.command)
    fits = "\n" not in code.strip() and len(code) <= _LONGEST_IN_HISTORY
    for_history = code.strip() if fits else ""
    code = _OPEN_LOOP if _has_open_loop(plan.command) else code + "\n"
    return {"CODE": code, "QUOTED_CODE": quote(code), "FOR_HISTORY": quote(for_history)}


TCSH = ForeignShell(
    dialect=Dialect.TCSH,
    quote=quote,
    ending_of=_ending_of,
    fetch_line=" set _tmux_mcp=($status);source @FILE@" + _FINISH,
    # Only a file can hold several lines. `;;` is an error in POSIX shells, and `$tcsh` in the original csh.
    hello_line=" set _tmux_mcp=($status $tcsh);;source `sh -c 'f=$(mktemp /tmp/tm.XXXXXX)||exit;echo $f;"
    "exec >$f;echo env rm $f;@READER@' $_tmux_mcp[1],tcsh`" + _FINISH,
    hello_suffix=",tcsh",
    complaints=("Illegal variable name.",),
    set_status="set _tmux_mcp=@STATUS@",
    template=Template.load("run.tcsh"),
    own_words=_own_words,
)
