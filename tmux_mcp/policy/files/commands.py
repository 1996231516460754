"""Reads the `commands` section of a policy file."""

import shlex

from tmux_mcp.policy.commands.model import CommandClass
from tmux_mcp.policy.files.fields import Field
from tmux_mcp.policy.model import CommandRule, Commands, Verdict

_VERDICTS = {str(verdict): verdict for verdict in Verdict}


def read_commands(section: Field) -> Commands:
    names = section.names([*(each.value for each in CommandClass), "rules"])
    classes = {CommandClass(name): _verdict(section[name]) for name in names if name != "rules"}
    return Commands(classes, tuple(map(_rule, section["rules"])))


def _rule(rule: Field) -> CommandRule:
    rule.names(("match", "action", "reason", "name"))
    match = rule["match"].text(required=True) or "?"
    try:
        program, *words = shlex.split(match)
    except ValueError:
        rule["match"].error("has an open quote. Write a program and words, such as: git push")
        program, words = "", []
    if any("*" in word for word in (program, *words)):
        rule["match"].warn("* is no wildcard here. Other words may always stand between and after the ones given")
    name = rule["name"].text() or f"{rule.path} ({match})"
    return CommandRule(name, (program.rpartition("/")[2], *words), _verdict(rule["action"]), rule["reason"].text())


def _verdict(action: Field) -> Verdict:
    return _VERDICTS[action.choice(_VERDICTS, required=True) or "deny"]
