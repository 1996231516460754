"""Defines the MCP resources. Each is another name for a reading tool, and so passes the same gate."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

import mcp_types

from tmux_mcp.errors import NotFound

_JSON, _TEXT = "application/json", "text/plain"


@dataclass(frozen=True)
class Resource:
    """An MCP resource, and the tool that is called to read it."""

    uri: str  # a template, if it names an argument of its tool
    tool: str
    description: str
    mime_type: str

    @property
    def argument(self) -> str | None:
        return found[1] if (found := re.search(r"\{(\w+)\}", self.uri)) else None


RESOURCES = (
    Resource("tmux://sessions", "tmux_list_sessions", "All sessions.", _JSON),
    Resource("tmux://panes", "tmux_list_panes", "All panes.", _JSON),
    Resource("tmux://sessions/{session_name}", "tmux_list_panes", "The panes of one session.", _JSON),
    Resource("tmux://panes/{pane_id}", "tmux_capture_pane", "A pane's screen. For pane %3, write 3.", _TEXT),
)


def fixed(tools: set[str]) -> list[mcp_types.Resource]:
    return [
        mcp_types.Resource(
            uri=each.uri, name=each.uri.removeprefix("tmux://"), description=each.description, mime_type=each.mime_type
        )
        for each in RESOURCES
        if each.tool in tools and not each.argument
    ]


def templates(tools: set[str]) -> list[mcp_types.ResourceTemplate]:
    return [
        mcp_types.ResourceTemplate(
            uri_template=each.uri,
            name=each.argument.partition("_")[0],
            description=each.description,
            mime_type=each.mime_type,
        )
        for each in RESOURCES
        if each.tool in tools and each.argument
    ]


def call_for(uri: str) -> tuple[Resource, dict[str, str]]:
    for resource in RESOURCES:
        start = resource.uri.partition("{")[0]
        if uri == resource.uri and not resource.argument:
            return resource, {}
        if resource.argument and uri.startswith(start):
            value = uri.removeprefix(start)
            if resource.argument == "pane_id":  # 3, or %3 with its sign escaped or not
                return resource, {"pane_id": "%" + re.sub(r"^%(?:25(?=.))?", "", value)}
            return resource, {resource.argument: unquote(value)}
    raise NotFound(f"No resource {uri[:200]!r}. There are: {', '.join(each.uri for each in RESOURCES)}.")
