"""The SDK's two streams of messages, straight on the pipes. Its own pass each message through a further task."""

import logging
from typing import Self

import mcp_types
from mcp.server._malformed import check_request_id, error_reply
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from tmux_mcp.server import pipes, sharing

logger = logging.getLogger(__name__)


class _Stream:
    """A stream that lasts as long as the process."""

    async def aclose(self) -> None:
        pass

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()


class Outgoing(_Stream):
    """The messages to the client."""

    def __init__(self) -> None:
        self._output = pipes.Output()

    async def send(self, item: SessionMessage, /) -> None:
        await self._output.write(item.message.model_dump_json(by_alias=True, exclude_unset=True) + "\n")

    async def aclose(self) -> None:
        await self._output.flush()


class Incoming(_Stream):
    """The messages from the client. A malformed request is answered here."""

    def __init__(self, outgoing: Outgoing) -> None:
        self._lines, self._outgoing = pipes.input_lines(), outgoing

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> SessionMessage | Exception:
        line = await anext(self._lines)
        try:
            message = mcp_types.jsonrpc_message_adapter.validate_json(line, by_name=False)
            check_request_id(message, line)
        except ValidationError as error:
            if reply := error_reply(line, error):
                logger.warning("Rejected malformed request (id %r): %s", reply.id, reply.error.message)
                await self._outgoing.send(SessionMessage(reply))
            return error
        if refusal := sharing.refusal(message):
            await self._outgoing.send(SessionMessage(refusal))
            return await self.__anext__()
        return SessionMessage(message)

    receive = __anext__
