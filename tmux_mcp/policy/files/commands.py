"""Reads the `commands` section of a policy file."""

import re
import shlex

from tmux_mcp.policy.commands.model import CommandClass
from tmux_mcp.policy.files.characters import as_typed
from tmux_mcp.policy.files.fields import Field
from tmux_mcp.policy.model import CommandRule, Commands, Verdict

_VERDICTS = {str(verdict): verdict for verdict in Verdict}
_CLASSES = [each.value for each in CommandClass]


def read_commands(section: Field) -> Commands:
    names = section.names([*_CLASSES, "housekeeping", "rules"])
    classes = {CommandClass(name): _verdict(section[name]) for name in names if name in _CLASSES}
    housekeeping = _verdict(section["housekeeping"]) if "housekeeping" in names else None
    fields = list(section["rules"])
    commands = Commands(classes, tuple(map(_rule, fields)), housekeeping)
    if fields:
        from tmux_mcp.policy.files.rule_checks import warn_of_futile_rules  # loads the classifier

        warn_of_futile_rules(commands, fields)
    return commands


def _rule(rule: Field) -> CommandRule:
    rule.names(("match", "action", "paths", "reason", "name"))
    match = rule["match"].text(required=True) or "?"
    program, *words = _words(rule["match"], as_typed(match)) or [""]
    name = rule["name"].text() or f"{rule.path} ({match})"
    verdict, reason = _verdict(rule["action"]), rule["reason"].text()
    return CommandRule(name, (program.rpartition("/")[2], *words), verdict, reason, _paths(rule["paths"]))


def _words(match: Field, text: str) -> list[str]:
    for each in (text, match.value):  # an apostrophe that is made plain may open a quote
        try:
            return shlex.split(each)
        except ValueError:
            continue
    match.error("has an open quote. Write a program and words, such as: git push")
    return []


def _paths(paths: Field) -> tuple[str, ...]:
    items = [paths] if isinstance(paths.value, str) else list(paths)
    if paths.given and not items:
        paths.error("is empty. Name globs, such as [/tmp/**], or leave it out")
    return tuple(map(_glob, items))


def _glob(item: Field) -> str:
    glob = re.sub(r"^\$(?:HOME|\{HOME\})(?=/|$)", "~", as_typed(item.text(required=True) or "."))
    if re.search(r"[${\\]|^~[^/]|(?:^|/)\.\.(?:/|$)", glob):
        item.error(
            f"{glob!r} has a variable, braces, a backslash, ~user or `..`, which are not expanded. Write the path out"
        )
    return re.sub(r"(?:\*\*/)+", "**/", glob)


def _verdict(action: Field) -> Verdict:
    return _VERDICTS[action.choice(_VERDICTS, required=True) or "deny"]
