"""Checks each HTTP request, and hands it to the MCP server of its token."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from tmux_mcp.gate import Caller, Gate
from tmux_mcp.policy.approvals import TOKEN_CLIENT
from tmux_mcp.server.app import MOST_SESSIONS, TmuxMcpServer
from tmux_mcp.server.http.address import PATH
from tmux_mcp.server.http.sites import Sites
from tmux_mcp.server.http.tokens import Tokens

IDLE_SECONDS = 30 * 60
MOST_BODY_BYTES = 4 << 20


class Endpoint:
    """The ASGI application, which checks a request's host, origin and token. Each token has its own MCP server."""

    def __init__(self, gate: Gate, tokens: Tokens, sites: Sites) -> None:
        self._tokens, self._sites = tokens, sites
        # With a server each, no token can reach another's sessions or questions, or use up its room for them.
        self._managers = {
            name: StreamableHTTPSessionManager(
                TmuxMcpServer(gate, Caller(TOKEN_CLIENT + name, name)).protocol,
                session_idle_timeout=IDLE_SECONDS,
                max_request_body_size=MOST_BODY_BYTES,
                max_sessions=MOST_SESSIONS,
            )
            for name in tokens.names
        }

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for manager in self._managers.values():
                await stack.enter_async_context(manager.run())
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._handler(scope)(scope, receive, send)

    def _handler(self, scope: Scope) -> ASGIApp:
        headers = Headers(scope=scope)
        # Joined, a repeated header matches nothing.
        host, origin, authorization = ("\n".join(headers.getlist(name)) for name in ("host", "origin", "authorization"))
        if not self._sites.allows_host(host, scope["server"][0]):
            return _refusal(421, "invalid_host", "This Host is not allowed. Name it in the server's --http-hosts.")
        if "origin" in headers and not self._sites.allows_origin(origin, host):
            return _refusal(
                403, "invalid_origin", "This Origin is not allowed. Name it in the server's --http-origins."
            )
        if scope["path"].removesuffix("/") != PATH:
            return _refusal(404, "not_found", f"Nothing is here. MCP is served at {PATH}.")
        if name := self._tokens.name_of(authorization.encode("latin-1")):
            return self._managers[name].handle_request
        refusal = _refusal(401, "invalid_token", "The token is missing or wrong. Send `Authorization: Bearer TOKEN`.")
        refusal.headers["WWW-Authenticate"] = 'Bearer realm="tmux-mcp"'
        return refusal


def _refusal(status: int, error: str, description: str) -> JSONResponse:
    return JSONResponse({"error": error, "error_description": description}, status)
