"""The MCP server. It translates, and leaves every decision to the gate."""

import asyncio
import itertools
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import anyio
import mcp_types
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.stdio import stdio_server

from tmux_mcp import __version__
from tmux_mcp.errors import TmuxMcpError
from tmux_mcp.gate import Caller, Gate
from tmux_mcp.server import pipes
from tmux_mcp.server.listing import INSTRUCTIONS, describe

_PROGRESS_SECONDS = 2.0

logger = logging.getLogger(__name__)


class TmuxMcpServer(MCPServer[None]):
    def __init__(self, gate: Gate) -> None:
        super().__init__("tmux-mcp", instructions=INSTRUCTIONS, version=__version__, log_level=None)
        self.gate = gate

    async def list_tools(self) -> list[mcp_types.Tool]:
        return [describe(tool) for tool in self.gate.tools.values()]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> mcp_types.CallToolResult:
        with _progress_reports(context):
            return await self._answer(name, arguments)

    async def run_stdio_async(self) -> None:
        streams: Any = (pipes.input_lines(), pipes.Output()) if pipes.are_pipes() else ()
        async with stdio_server(*streams) as (incoming, outgoing):
            server = self._lowlevel_server
            await server.run(incoming, outgoing, server.create_initialization_options())

    async def _answer(self, name: str, arguments: dict[str, Any]) -> mcp_types.CallToolResult:
        try:
            return _result(await self.gate.call(Caller("stdio"), name, arguments))
        except TmuxMcpError as error:
            return _result(str(error), is_error=True)
        except Exception as error:
            logger.exception("%r failed", name)
            advice = "Look at the pane before you repeat any input. The server's log has the details."
            return _result(f"Internal error in tmux-mcp ({error!r}). {advice}", is_error=True)


def _result(text: str, *, is_error: bool = False) -> mcp_types.CallToolResult:
    return mcp_types.CallToolResult(
        content=[mcp_types.TextContent(type="text", text=text)], is_error=is_error
    )


@contextmanager
def _progress_reports(context: Context[None, Any] | None) -> Iterator[None]:
    """Begun by a timer, so that a quick call pays for no task."""
    tasks: list[asyncio.Task[None]] = []

    def begin() -> None:
        if context is not None:
            tasks.append(asyncio.create_task(_report_progress(context)))

    timer = asyncio.get_running_loop().call_later(_PROGRESS_SECONDS, begin)
    try:
        yield
    finally:
        timer.cancel()
        for task in tasks:
            task.cancel()


async def _report_progress(context: Context[None, Any]) -> None:
    for tick in itertools.count(1):
        seconds = tick * _PROGRESS_SECONDS
        await context.report_progress(seconds, None, f"Waiting for {seconds:g} s")
        await anyio.sleep(_PROGRESS_SECONDS)
