"""Speaks the cmux app's socket protocol: getting admitted, then a line out and a line back."""

import json
import secrets
import socket
import time
import weakref
from collections.abc import Mapping
from typing import Any

from tmux_mcp.backends.cmux.locate import MODE_SETTING, Address
from tmux_mcp.errors import BackendFailure, BadInput, NotFound, Refused, TmuxMcpError

Json = dict[str, Any]

_NOT_ADMITTED = (
    "cmux refused the connection: by default it admits only programs started in its own terminals. "
    f"Start this server from one, or set {MODE_SETTING} to automation or password, and restart the app."
)
_QUOTED_CHARS = 500


class Dropped(BackendFailure):
    """The connection ended before the reply."""


class Rejected(BackendFailure):
    """The app answered with an error. Its messages are localised, so go by the code."""

    def __init__(self, message: str, code: str, data: Any) -> None:
        super().__init__(message)
        self.code = code
        self.data: Json = data if isinstance(data, dict) else {}


class Wire:
    """One blocking connection to the app.

    It is unusable after any failure but an error reply, so that a late reply is never taken for another's.
    """

    def __init__(self, address: Address, seconds: float) -> None:
        self._socket = address.connect(seconds)
        self.close = weakref.finalize(self, self._socket.close)
        self._prefix = f"_cmux_capability_v1 {address.capability} " if address.capability else ""
        self._secrets = [address.capability]
        self._unread = bytearray()
        try:
            self._get_admitted(address, seconds)
        except BaseException:
            self.close()
            raise

    def is_usable(self) -> bool:
        """Between requests there is nothing to read, unless the app has hung up."""
        try:
            self._socket.settimeout(0)
            self._socket.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def request(self, method: str, params: Mapping[str, Any], seconds: float) -> Json:
        id_ = secrets.token_hex(8)
        line = self._exchange(json.dumps({"id": id_, "method": method, "params": params}), method, seconds)
        reply = _parse(line)
        if reply is None or "ok" not in reply or reply.get("id") not in (id_, None):
            self.close()
            if line.startswith("ERROR: Access denied"):
                raise BackendFailure(_NOT_ADMITTED)
            raise BackendFailure(
                f"The answer to {method} is not in cmux's protocol: {self._quoted(line)!r}. "
                "Check CMUX_SOCKET_PATH, or update the app."
            )
        if not reply["ok"]:
            raise self._failure(method, reply.get("error") or {})
        return result if isinstance(result := reply.get("result"), dict) else {}

    def command(self, line: str, seconds: float) -> str:
        """A text command. Its reply has no end marker, so the reply to a ping serves as one."""
        name, mark = line.partition(" ")[0], secrets.token_hex(8)
        lines = [self._exchange(line, name, seconds)]
        if lines[0].startswith("ERROR"):
            raise BackendFailure(f"cmux rejected {name}: {self._quoted(lines[0])}. Check the values, and try again.")
        lines.append(self._exchange(json.dumps({"id": mark, "method": "system.ping"}), name, seconds))
        while mark not in lines[-1]:
            lines.append(self._exchange(None, name, seconds))
        return "\n".join(lines[:-1])

    def _get_admitted(self, address: Address, seconds: float) -> None:
        """With a ping, so that a refusal never leaves doubt about whether input was typed."""
        try:
            self.request("system.ping", {}, seconds)
        except Dropped:
            raise BackendFailure(_NOT_ADMITTED) from None
        except Rejected as error:
            if error.code != "auth_required":
                raise
            self._log_in(address.password(), seconds)

    def _log_in(self, password: str, seconds: float) -> None:
        advice = f"Set CMUX_SOCKET_PASSWORD to the one in the app's settings, or set {MODE_SETTING} to automation."
        if not password:
            raise BackendFailure(f"cmux asks for a password, and none is set here. {advice}") from None
        self._secrets.append(password)
        try:
            self.request("auth.login", {"password": password}, seconds)
        except Rejected as error:
            raise BackendFailure(f"cmux did not accept the password ({error.code}). {advice}") from None

    def _exchange(self, line: str | None, name: str, seconds: float) -> str:
        deadline = time.monotonic() + seconds
        try:
            if line is not None:
                self._socket.settimeout(seconds)
                self._socket.sendall(f"{self._prefix}{line}\n".encode(errors="replace"))
            return self._read_line(deadline)
        except OSError as error:
            self.close()
            doubt = "It may have been carried out, and was not sent again."
            if isinstance(error, TimeoutError):
                raise BackendFailure(
                    f"cmux did not answer {name} within {seconds:g} s. {doubt} See whether the app hangs."
                ) from None
            raise Dropped(f"cmux closed the connection during {name}. {doubt} Look before you repeat it.") from None

    def _read_line(self, deadline: float) -> str:
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._socket.settimeout(left)
            if not (data := self._socket.recv(1 << 18)):
                raise ConnectionResetError
            self._unread += data
        line = self._unread[:end].decode(errors="replace")
        del self._unread[: end + 1]
        return line

    def _failure(self, method: str, error: Json) -> TmuxMcpError:
        code = str(error.get("code"))
        said = f"cmux rejected {method}: {self._quoted(str(error.get('message'))).rstrip('.')} ({code})."
        match code:
            case "not_found":
                return NotFound(f"{said} See what exists now, and try again.")
            case "invalid_params":
                return BadInput(f"{said} Correct the arguments.")
            case "process_exited" | "input_queue_full" | "surface_unavailable":
                return Refused(f"{said} That terminal takes no input now: focus it, or use another.")
            case "method_not_found":
                said += " Update the app."
            case "browser_disabled":
                said += " Turn the browser on in the app's settings."
        return Rejected(said, code, error.get("data"))

    def _quoted(self, text: str) -> str:
        for secret in filter(None, self._secrets):
            text = text.replace(secret, "[secret]")
        return text[:_QUOTED_CHARS]


def _parse(line: str) -> Json | None:
    try:
        value = json.loads(line)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
