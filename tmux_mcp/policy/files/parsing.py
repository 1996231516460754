"""Reads a whole policy file into a `Policy`."""

import difflib
import re
from collections.abc import Collection, Mapping

from tmux_mcp.model import Risk
from tmux_mcp.policy.files.characters import as_typed
from tmux_mcp.policy.files.commands import read_commands
from tmux_mcp.policy.files.document import read_document
from tmux_mcp.policy.files.fields import Field
from tmux_mcp.policy.files.problems import Problems, suggestion
from tmux_mcp.policy.files.rules import ENTRY_KEYS, RuleReader
from tmux_mcp.policy.files.upstream import read_upstream
from tmux_mcp.policy.model import EVERY_TOOL, OWN_IDLE_PANE, Policy, Rule

Offered = Mapping[str, Collection[str]]  # each tool's name, and the names of its arguments

_SECTIONS = (
    "version",
    "description",
    "default",
    "hide",
    "tools",
    "all_tools",
    "categories",
    "sessions",
    "commands",
    "redact",
    "upstream",
)
_GLOBAL_SCOPE = "_global"
_RESOLVED_ARGUMENTS = ("session_name", "pane_id", OWN_IDLE_PANE)


def parse_policy(data: bytes, file: str, offered: Offered) -> Policy:
    """Raises InvalidPolicy with every error found."""
    problems = Problems(file)
    root = Field(read_document(data, problems), "", problems)
    fragments = _bare_tools(root)
    root.names((*_SECTIONS, *fragments))
    if root["version"].given and str(root["version"].value) not in ("1", "1.0"):
        root["version"].expect('"1", the only version there is')
    root["description"].text()

    upstream = read_upstream(root["upstream"])
    known = {**dict.fromkeys(upstream, ()), **offered}
    reader = RuleReader()
    entries = {name: root["tools"][name] for name in root["tools"].names()} | {name: root[name] for name in fragments}
    tools: dict[str, tuple[Rule, ...]] = {}
    for name, entry in entries.items():
        _warn_unless_offered(entry, name, known)
        tools[name] = reader.entry(entry, _GLOBAL_SCOPE if name == EVERY_TOOL else name)
    if for_all := reader.entry(root["all_tools"], _GLOBAL_SCOPE):
        tools[EVERY_TOOL] = tools.get(EVERY_TOOL, ()) + for_all
    categories = {
        Risk(name): reader.entry(root["categories"][name], f"_{name}")
        for name in root["categories"].names([risk.value for risk in Risk])
    }
    _check_paths(reader, offered)
    hosted = any(entry[key].given for entry in entries.values() for key in ("require", "deny_if", "limits"))
    if hosted and root["version"].given and not root["default"].given:
        root["default"].warn("a hosted policy always has one, so it may be lost. Tools not listed are allowed")

    root["sessions"].names(("deny", "read_only"))
    policy = Policy(
        default_deny=root["default"].choice(("allow", "deny")) == "deny",
        hidden=_hidden(root["hide"], known),
        tools=tools,
        categories=categories,
        denied_sessions=_globs(root["sessions"]["deny"]),
        read_only_sessions=_globs(root["sessions"]["read_only"]),
        commands=read_commands(root["commands"]),
        redact=root["redact"].flag(),
        counters=reader.counters if reader.state_paths else {},
        warnings=tuple(problems.warnings),
        upstream=upstream,
    )
    problems.raise_errors()
    return policy


def _bare_tools(root: Field) -> list[str]:
    """The catalogue prints `{tool: {rules: ...}}` with nothing around it."""
    if not isinstance(root.value, dict) or root["tools"].given:
        return []
    return [
        name
        for name, node in root.value.items()
        if isinstance(node.value, dict)
        and (node.value.keys() & ENTRY_KEYS or not node.value)
        and not difflib.get_close_matches(name.lower()[:80], _SECTIONS, cutoff=0.8)
    ]


def _hidden(hide: Field, offered: Offered) -> frozenset[str]:
    names: set[str] = set()
    for item in hide:
        if name := item.text(required=True):
            if name in names:
                item.error(f"{name!r} is repeated. Remove one")
            _warn_unless_offered(item, name, offered)
            names.add(name)
    return frozenset(names)


def _globs(globs: Field) -> tuple[str, ...]:
    """A session may be named by a number. tmux puts `_` for each `.` and `:` in a name; other terminals do not."""
    forms: list[str] = []
    for item in globs:
        glob = str(item.value) if type(item.value) is int else item.text(required=True) or ""
        if re.search(r"^[%@$]\d+$|^[=^]|\$$|\.[*+]|[|{]|, |:\d+(?:\.\d+)?$", glob):
            item.warn(f"{glob!r} is taken as a glob of one session's name, not as a target, a regex or a list")
        forms += [glob, as_typed(glob), re.sub(r"[.:]", "_", as_typed(glob))]
    return tuple(dict.fromkeys(forms))


def _warn_unless_offered(where: Field, name: str, offered: Offered) -> None:
    if name != EVERY_TOOL and name not in offered:
        close = difflib.get_close_matches(name.lower()[:80], offered, n=1, cutoff=0.8)
        hint = ' Only "*" alone is a wildcard.' if "*" in name else f" Did you mean {close[0]}?" if close else ""
        where.warn(f"this server offers no tool {name!r}, so this has no effect.{hint}")


def _check_paths(reader: RuleReader, offered: Offered) -> None:
    for path in reader.state_paths:
        if path.value.removeprefix("state.") not in reader.counters:
            known = [f"state.{key}" for key in reader.counters]
            path.error(
                f"no state block declares {path.value}. {suggestion(path.value, known) if known else 'Add one.'}"
            )
    for tool, path in reader.argument_paths:
        known = [*offered.get(tool, ()), *_RESOLVED_ARGUMENTS]
        if tool in offered and (name := path.value.split(".")[1]) not in known:
            path.warn(f"{tool} has no argument {name!r}, so it is always missing. {suggestion(name, known)}")
