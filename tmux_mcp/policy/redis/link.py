"""Sends a command to Redis at most once, and answers or fails within a deadline."""

import ssl
import time
import weakref
from collections import deque
from typing import Any

import anyio
import redis

from tmux_mcp.errors import StoreFailure
from tmux_mcp.policy.counters import Outage
from tmux_mcp.policy.redis.dsn import Dsn

_DEADLINE_SECONDS = 2.0
_REST_SECONDS = 0.5  # after a silence, so that the calls queued behind it do not each wait out the deadline
_MOST_CONNECTIONS = 8
_TLS_HANG_UPS = (ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError)
_CONNECTIONS: dict[str, Any] = {
    "redis": redis.Connection,
    "rediss": redis.SSLConnection,
    "unix": redis.UnixDomainSocketConnection,
}

Word = str | int


class Link:
    """A pool of connections to one Redis server, which sends each command at most once.

    It uses bare connections, as redis-py's client repeats a command whose answer was lost. They block, in threads,
    so that they belong to no event loop and can be closed after it has ended.
    """

    def __init__(self, dsn: Dsn) -> None:
        self.dsn = dsn
        self._idle: deque[Any] = deque()
        self._turns = anyio.Semaphore(_MOST_CONNECTIONS)
        self._threads = anyio.CapacityLimiter(_MOST_CONNECTIONS)  # or a hung Redis would use up those of tmux
        self._rests_until = 0.0
        weakref.finalize(self, _disconnect_all, self._idle)

    async def ask(self, *command: Word) -> Any:
        # The deadline starts with the turn: a flood of calls must not pass for an outage.
        async with self._turns:
            if (now := time.monotonic()) >= self._rests_until:
                give_up = now + _DEADLINE_SECONDS
                try:
                    with anyio.fail_after(_DEADLINE_SECONDS):  # no socket timeout covers looking up the host
                        return await anyio.to_thread.run_sync(
                            self._exchange, command, give_up, abandon_on_cancel=True, limiter=self._threads
                        )
                except (TimeoutError, redis.TimeoutError):
                    self._rests_until = time.monotonic() + _REST_SECONDS
                except (redis.RedisError, OSError, ValueError) as error:
                    raise self._failure(error) from None
        raise self._outage(f"no answer in {_DEADLINE_SECONDS:g} s")

    def _exchange(self, command: tuple[Word, ...], give_up: float) -> Any:
        connection = self._proven_connection()
        try:
            if time.monotonic() >= give_up:
                raise TimeoutError  # the call has had its verdict, and must not be charged now
            answer = _round_trip(connection, *command)
        except BaseException:
            connection.disconnect()  # after a failover, the next one may reach the new primary
            raise
        self._idle.append(connection)
        return answer

    def _proven_connection(self) -> Any:
        """A ping is safe to repeat, and keeps a charge from lying in wait for a Redis that is hung."""
        while True:
            try:
                connection, fresh = self._idle.pop(), False
            except IndexError:
                connection, fresh = self._new_connection(), True
            try:
                _round_trip(connection, "PING")
                return connection
            except BaseException as error:
                connection.disconnect()
                _disconnect_all(self._idle)  # they are older still
                if fresh or not isinstance(error, redis.ConnectionError):
                    raise

    def _new_connection(self) -> Any:
        dsn = self.dsn
        options: dict[str, Any] = {
            "db": dsn.database,
            "username": dsn.username,
            "password": dsn.password or ("" if dsn.username else None),
            "socket_timeout": _DEADLINE_SECONDS,
            "socket_connect_timeout": _DEADLINE_SECONDS,
            "decode_responses": True,
            "protocol": 2,
        }
        if dsn.scheme == "unix":
            options["path"] = dsn.place
        else:
            options |= {"host": dsn.place, "port": dsn.port, "socket_keepalive": True}
        if dsn.scheme == "rediss":
            options |= {"ssl_cert_reqs": "required", "ssl_check_hostname": True, **dsn.tls_files}
        return _CONNECTIONS[dsn.scheme](**options)

    def _failure(self, error: Exception) -> StoreFailure:
        """A wrong setting is no outage: it does not pass, so failing open would end the limits for good."""
        if isinstance(error, redis.AuthenticationError):
            return self._unusable("it refused the login", "Check the user and password in --state-dsn")
        if isinstance(tls := error.__context__, ssl.SSLError) and not isinstance(tls, _TLS_HANG_UPS):
            return self._unusable(str(tls), "Check the host and the ssl_ files in --state-dsn")
        if isinstance(error, redis.ConnectionError | OSError):
            return self._outage(str(error))
        if isinstance(error, redis.ResponseError):
            said = str(error).partition(", with args")[0]  # those of AUTH
            said = said.replace(self.dsn.password, "[password]") if self.dsn.password else said
            return self._unusable(said, "Give --state-dsn a single, writable server whose user may run scripts")
        return self._unusable("its answer is not that of Redis", "Check the address in --state-dsn")

    def _outage(self, cause: str) -> Outage:
        return Outage(
            f"The state store {self.dsn} cannot be reached: {cause.rstrip('.')}. "
            "Try again once it is running, or correct --state-dsn"
        )

    def _unusable(self, cause: str, advice: str) -> StoreFailure:
        return StoreFailure(f"The state store {self.dsn} cannot be used: {cause.rstrip('.')}. {advice}")


def _round_trip(connection: Any, *command: Word) -> Any:
    connection.send_command(*command)
    return connection.read_response()


def _disconnect_all(idle: deque[Any]) -> None:
    while True:
        try:
            idle.pop().disconnect()
        except IndexError:  # other threads take from it too
            return
