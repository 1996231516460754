"""Follows a pane's bracketed-paste mode.

A line editor turns it on at its prompt, and off when it takes a line. That shows through ssh too.
"""

from dataclasses import dataclass

_SWITCH = b"\x1b[?2004"
_ON, _OFF = _SWITCH + b"h", _SWITCH + b"l"


@dataclass
class PasteMode:
    """Whether bracketed paste is on, and what its switching says about the prompt after a job."""

    ever_switched: bool = False
    on: bool = False
    prompted_since_job: bool = True
    still_at_that_prompt: bool = False
    times_off: int = 0

    def follow(self, data: bytes, after_job: bytes | None) -> None:
        """`after_job` is the rest of the data, if a job ended in it."""
        if _SWITCH[0] not in data or _SWITCH not in data:  # one byte is found much faster
            return
        self.ever_switched, self.on = True, data.rfind(_ON) > data.rfind(_OFF)
        self.times_off += _OFF in data
        data = data if after_job is None else after_job
        if not self.prompted_since_job and _ON in data:
            self.prompted_since_job = self.still_at_that_prompt = True
            data = data.partition(_ON)[2]
        if _OFF in data:
            self.still_at_that_prompt = False

    def job_ended(self) -> None:
        self.prompted_since_job = self.still_at_that_prompt = False

    def stream_lost(self) -> None:
        self.on = self.still_at_that_prompt = False
