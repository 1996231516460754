"""A real MCP client, with a blocking face for tests."""

import json
import os
import sys
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass

import mcp
from anyio.from_thread import start_blocking_portal

from tmux_mcp.server.app import TmuxMcpServer


@dataclass
class Reply:
    raw: str
    is_error: bool

    @property
    def facts(self):
        return dict(pair.split("=", 1) for pair in self.raw.partition("\n")[0].split())

    @property
    def text(self):
        return self.raw.partition("\n")[2]

    @property
    def status(self):
        return self.facts["status"]

    @property
    def job(self):
        return int(self.facts["job"])

    @property
    def result(self):
        """The exit code and output of a command that finished."""
        assert self.status == "finished", self.raw
        return int(self.facts["exit_code"]), self.text

    @property
    def json(self):
        return json.loads(self.raw)


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def begin(self, tool, /, on_progress=None, **arguments):
        """A future, which can be cancelled."""

        async def call():
            result = await self.client.call_tool(tool, arguments, progress_callback=on_progress)
            return Reply(result.content[0].text, bool(result.is_error))

        return self.portal.start_task_soon(call)

    def attempt(self, tool, /, **arguments):
        return self.begin(tool, **arguments).result()

    def __call__(self, tool, /, **arguments):
        reply = self.attempt(tool, **arguments)
        assert not reply.is_error, reply.raw
        return reply

    def error(self, tool, /, **arguments):
        reply = self.attempt(tool, **arguments)
        assert reply.is_error, reply.raw
        return reply.raw

    def run(self, pane, command, **arguments):
        return self("tmux_run_command", pane_id=pane, command=command, **arguments)

    def submit(self, pane, text, **arguments):
        return self("tmux_send_text", pane_id=pane, text=text, enter=True, **arguments)

    def press(self, pane, *keys, **arguments):
        return self("tmux_press_keys", pane_id=pane, keys=list(keys), **arguments)

    def denial(self, tool, /, **arguments):
        error = self.error(tool, **arguments)
        assert error.startswith("[POLICY DENIED] "), error
        return error

    def read(self, uri):
        return self.portal.call(self.client.read_resource, uri).contents[0].text

    def resource_uris(self, **values):
        fixed = self.portal.call(self.client.list_resources).resources
        templates = self.portal.call(self.client.list_resource_templates).resource_templates
        return [str(each.uri) for each in fixed] + [each.uri_template.format(**values) for each in templates]

    def tools(self):
        return self.portal.call(self.client.list_tools).tools


@contextmanager
def connected(session):
    with start_blocking_portal() as portal:
        entered = portal.wrap_async_context_manager(session)
        client = entered.__enter__()
        try:
            yield Agent(portal, client)
        finally:
            entered.__exit__(None, None, None)  # or a failed assertion would come back in nested groups


def in_process(gate, mode="legacy", **options):
    @asynccontextmanager
    async def session():
        try:
            async with mcp.Client(TmuxMcpServer(gate), mode=mode, **options) as client:
                yield client
        finally:
            await gate.close()

    return connected(session())


def over_stdio(*arguments, command=(sys.executable, "-m", "tmux_mcp"), env=None, mode="legacy", **options):
    """The server as its own process. Give it a socket: it gets only a few of our variables."""
    private = {name: os.environ[name] for name in ("TMUX_TMPDIR", "TMPDIR")}
    parameters = mcp.StdioServerParameters(
        command=command[0], args=[*command[1:], *arguments], env=private | (env or {}), cwd=os.environ["HOME"]
    )
    return connected(mcp.Client(parameters, mode=mode, **options))
