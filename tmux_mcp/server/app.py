"""Translates MCP requests into calls on the gate, which makes every decision."""

import asyncio
import base64
import functools
import itertools
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import anyio
import mcp_types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions
from mcp.server.lowlevel.helper_types import ReadResourceContents
from mcp.server.mcpserver import Context, MCPServer
from mcp.shared.exceptions import MCPError

from tmux_mcp import __version__
from tmux_mcp.errors import ApprovalInFlight, TmuxMcpError
from tmux_mcp.gate import Caller, Gate
from tmux_mcp.server import pipes, resources
from tmux_mcp.server.elicitation import Elicitation, asks_by_retry, input_required
from tmux_mcp.server.listing import describe, instructions
from tmux_mcp.server.messages import Incoming, Outgoing
from tmux_mcp.server.prompts import PROMPTS
from tmux_mcp.tools.tool import Png

MOST_SESSIONS = 1000
_PROGRESS_SECONDS = 2.0
_PARSE_TEXT_AS_JSON = ("gemini-cli", "qwen-c")  # by the start of their names; Qwen Code is a fork

Result = mcp_types.CallToolResult | mcp_types.InputRequiredResult

logger = logging.getLogger(__name__)


class TmuxMcpServer(MCPServer[None]):
    """An MCP server that offers a gate's tools, with the resources and prompts that build on them."""

    def __init__(self, gate: Gate, holder: Caller | None = None) -> None:
        """`holder` is whose token every request to this server carried."""
        super().__init__("tmux-mcp", instructions=instructions(gate.tools), version=__version__, log_level=None)
        self.gate = gate
        self._holder = holder
        self._elicitation = Elicitation()
        self._hidden: dict[str | None, frozenset[str]] = {}  # by session, when it last listed
        self._prompts_added = False
        self.protocol = self._lowlevel_server
        # The SDK's HTTP sessions take no options, and call this with none.
        self.protocol.create_initialization_options = functools.partial(  # type: ignore[method-assign]
            self.protocol.create_initialization_options, NotificationOptions(tools_changed=gate.guard is not None)
        )

    async def _handle_list_tools(
        self, ctx: ServerRequestContext[None], params: mcp_types.PaginatedRequestParams | None
    ) -> mcp_types.ListToolsResult:
        """`list_tools` is not told who asks."""
        if self.gate.guard:
            self._hidden[_session_id(ctx)] = self.gate.guard.policy.hidden
            if len(self._hidden) > MOST_SESSIONS:
                del self._hidden[next(iter(self._hidden))]
        return await super()._handle_list_tools(ctx, params)

    async def list_tools(self) -> list[mcp_types.Tool]:
        return [describe(tool) for tool in self.gate.listed()]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> Result:
        if context is not None:
            await self._announce_changed_list(context)
        with _progress_reports(context):
            caller = self._caller(context)
            return _for_client(caller.program, await self._answer(caller, name, arguments))

    async def list_resources(self) -> list[mcp_types.Resource]:
        return resources.fixed({tool.name for tool in self.gate.listed()})

    async def list_resource_templates(self) -> list[mcp_types.ResourceTemplate]:
        return resources.templates({tool.name for tool in self.gate.listed()})

    async def read_resource(
        self, uri: Any, context: Context[None, Any] | None = None
    ) -> Iterable[ReadResourceContents] | mcp_types.InputRequiredResult:
        try:
            resource, arguments = resources.call_for(str(uri))
            reply = await self.gate.call(self._caller(context), resource.tool, dict(arguments))
        except ApprovalInFlight as pending:
            return input_required(pending)
        except TmuxMcpError as error:
            raise MCPError(mcp_types.INVALID_PARAMS, str(error)) from None
        return [ReadResourceContents(reply, resource.mime_type)]

    async def list_prompts(self) -> list[mcp_types.Prompt]:
        self._add_prompts()
        return await super().list_prompts()

    async def get_prompt(
        self, name: str, arguments: dict[str, Any] | None = None, context: Context[None, Any] | None = None
    ) -> mcp_types.GetPromptResult | mcp_types.InputRequiredResult:
        self._add_prompts()
        return await super().get_prompt(name, arguments, context)

    def _add_prompts(self) -> None:
        """On first use, as the SDK builds a model for each."""
        for prompt in () if self._prompts_added else PROMPTS:
            self.prompt()(prompt)
        self._prompts_added = True

    async def run_stdio_async(self) -> None:
        if pipes.are_pipes():
            outgoing = Outgoing()
            await self.protocol.run(Incoming(outgoing), outgoing, self.protocol.create_initialization_options())
        else:
            await super().run_stdio_async()

    async def _announce_changed_list(self, context: Context[None, Any]) -> None:
        """A reloaded policy may hide other tools. Each era hears only one of the two notices."""
        session = _session_id(context.request_context)
        if self.gate.guard and self._hidden.get(session) not in (None, self.gate.guard.source.last.hidden):
            del self._hidden[session]
            await context.session.send_tool_list_changed()
            await context.notify_tools_changed()

    def _caller(self, context: Context[None, Any] | None) -> Caller:
        """On stdio the process is the client session. Over HTTP the token is, whatever the client calls itself."""
        hello = context.session.client_params if context else None
        caller = self._holder or Caller("stdio", hello.client_info.name if hello else "unknown")
        if context is None:
            return caller
        caller = replace(caller, program=hello.client_info.name if hello else "")
        ask = functools.partial(self._elicitation.ask, context)
        return replace(caller, ask=ask, asks_by_retry=asks_by_retry(context))

    async def _answer(self, caller: Caller, name: str, arguments: dict[str, Any]) -> Result:
        try:
            return _result(await self.gate.call(caller, name, arguments))
        except ApprovalInFlight as pending:
            return input_required(pending)
        except TmuxMcpError as error:
            return _result(str(error), is_error=True)
        except Exception as error:
            logger.exception("%r failed", name)
            advice = "Look at the pane before you repeat any input. The server's log has the details."
            return _result(f"Internal error in tmux-mcp ({error!r}). {advice}", is_error=True)


async def follow_policy(gate: Gate) -> None:
    """Every call checks the file too. This reports a broken edit while the person is still at it."""
    while gate.guard:
        gate.guard.source.current()
        await anyio.sleep(0.25)


def _session_id(context: ServerRequestContext[None]) -> str | None:
    return context.request.headers.get("mcp-session-id") if context.request else None


def _result(text: str | Png, *, is_error: bool = False) -> mcp_types.CallToolResult:
    if isinstance(text, Png):
        picture = mcp_types.ImageContent(type="image", data=base64.b64encode(text).decode(), mime_type="image/png")
        caption = [mcp_types.TextContent(type="text", text=text.caption)] if text.caption else []
        return mcp_types.CallToolResult(content=[picture, *caption])
    return mcp_types.CallToolResult(content=[mcp_types.TextContent(type="text", text=text)], is_error=is_error)


def _for_client(program: str, result: Result) -> Result:
    """Gemini CLI takes text that parses as JSON for structured content, and fails the call unless that is an object.

    An empty object keeps it from trying. Other clients would show the model that in place of the text.
    """
    if isinstance(result, mcp_types.CallToolResult) and program.startswith(_PARSE_TEXT_AS_JSON):
        result.structured_content = {}
    return result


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
