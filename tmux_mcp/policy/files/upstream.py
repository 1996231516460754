"""Reads the `upstream` section of a policy file, which describes the tools of a proxied server."""

from tmux_mcp.model import Risk
from tmux_mcp.policy.files.fields import Field
from tmux_mcp.policy.model import UpstreamTool


def read_upstream(section: Field) -> dict[str, UpstreamTool]:
    return {name: _tool(name, section[name]) for name in section.names()}


def _tool(name: str, entry: Field) -> UpstreamTool:
    if "*" in name:
        entry.error("* is no wildcard here. Name each tool; one that is left out counts as execute")
    entry.names(("category", "shell"))
    category, shell = entry["category"].choice([risk.value for risk in Risk]), entry["shell"]
    arguments = list(shell) if isinstance(shell.value, list) else [shell] * shell.given
    paths = [(each.text(required=True) or "").strip().removeprefix("args.") for each in arguments]
    return UpstreamTool(Risk(category or Risk.EXECUTE), tuple(paths))
