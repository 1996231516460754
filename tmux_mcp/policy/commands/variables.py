"""Judges assignments: a few variables make even a reading program run something."""

import re

from tmux_mcp.policy.commands.model import CommandClass, Part

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(?:\[[^\]]*\])?\+?=")
_HOLDS_COMMAND = re.compile(
    r"\w*(?:PAGER|EDITOR|ASKPASS|BROWSER)|VISUAL|FCEDIT|PROMPT_COMMAND|LESS(?:OPEN|CLOSE)|RSYNC_RSH"
    r"|GIT_(?:SSH|SSH_COMMAND|EXTERNAL_DIFF|PROXY_COMMAND)|KUBECTL_EXTERNAL_DIFF|(?:READ)?NULLCMD"
)
_LOADS_CODE = re.compile(
    r"LD_\w+|DYLD_\w+|PATH|path|c?fpath|FPATH|BASH_ENV|ENV|ZDOTDIR|SHELL|HOME|XDG_CONFIG_HOME|SHELLOPTS|BASH_(?:ALIASES|CMDS)"
    r"|GIT_(?:CONFIG\w*|EXEC_PATH|TRACE\w*)|NODE_OPTIONS|PYTHON(?:STARTUP|HOME|PATH)|PERL5(?:OPT|LIB)|RUBY(?:OPT|LIB)"
    r"|GCONV_PATH|RIPGREP_CONFIG_PATH|TAR_OPTIONS|MANOPT|LESS|PSQLRC|HISTFILE|\w+_functions|functions|aliases"
)
_PROMPT = re.compile(r"PS[0-4]|R?PROMPT\d?|RPS1")
_SUBSCRIPT = re.compile(r"\w\[[^\]]{0,200}(?:\$\(|`)")


def judge_assignment(text: str) -> tuple[Part, str]:
    """The part, and any shell text that the value is later run as."""
    target, _, value = text.partition("=")
    name = target.partition("[")[0].rstrip("+")
    if _HOLDS_COMMAND.fullmatch(name) and value not in ("", "cat", "less", "more", "true"):
        return Part((text,), CommandClass.UNKNOWN, f"{name} names a command that is run later"), value.lstrip("|")
    if _PROMPT.fullmatch(name) and ("$(" in value or "`" in value):
        return Part((text,), CommandClass.UNKNOWN, f"{name} runs a command at each prompt"), f': "{value}"'
    if _LOADS_CODE.fullmatch(name):
        return Part((text,), CommandClass.UNKNOWN, f"{name} changes what programs load, run or write"), ""
    if _SUBSCRIPT.search(text):
        return Part((text,), CommandClass.UNKNOWN, f"{name} holds a subscript that arithmetic would run"), ""
    return Part((text,), CommandClass.READ, f"sets the variable {name}"), ""
