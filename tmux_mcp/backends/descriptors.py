"""Recognises a failure that came from running out of file descriptors, however it was wrapped."""

import errno
import resource
from collections.abc import Iterator
from contextlib import contextmanager

from tmux_mcp.errors import Denied, OutOfDescriptors, Step


@contextmanager
def shortage_explained() -> Iterator[None]:
    try:
        yield
    except Denied:  # still a denial, and its text has the cause
        raise
    except Exception as error:
        found = _shortage_behind(error)
        if found is None or (isinstance(found, OutOfDescriptors) and not isinstance(error, ExceptionGroup)):
            raise
        raise (found if isinstance(found, OutOfDescriptors) else _explained(found)) from None


def _shortage_behind(error: BaseException | None) -> OSError | OutOfDescriptors | None:
    while error is not None:
        if isinstance(error, OutOfDescriptors) or (
            isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE)
        ):
            return error
        if isinstance(error, BaseExceptionGroup):
            return next(filter(None, map(_shortage_behind, error.exceptions)), None)
        error = error.__context__
    return None


def _explained(error: OSError) -> OutOfDescriptors:
    if error.errno == errno.ENFILE:
        cause, remedy = "This machine has run out of file descriptors", "close some programs"
    else:
        limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        cause = f"tmux-mcp has run out of file descriptors, of which `ulimit -n` allows it {limit}"
        remedy = "start the server with a higher `ulimit -n`"
    return OutOfDescriptors(
        f"{cause} (too many open files). Look at the pane before you repeat any input.",
        next_steps=[Step("try again in a minute with fewer panes at once"), Step(f"ask the person to {remedy}")],
    )
