"""The jobs that have been run, by number."""

import itertools

from tmux_mcp.errors import Ability, NotFound, Step
from tmux_mcp.terminal.pane.job import Job

_JOBS_KEPT = 1000


class Jobs:
    """The latest jobs, by number."""

    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._jobs: dict[int, Job] = {}

    def add(self, job: Job) -> None:
        job.id = next(self._numbers)
        self._jobs[job.id] = job
        if len(self._jobs) > _JOBS_KEPT and (old := next((j for j in self._jobs.values() if j.ended), None)):
            old.output.discard()
            del self._jobs[old.id]

    def get(self, number: int, client: str) -> Job:
        job = self._jobs.get(number)
        if job is None or job.client != client:
            raise NotFound(
                f"Job {number} not found: the last {_JOBS_KEPT} are kept while this server runs.",
                next_steps=[Step("use the job= number from a reply of ", Ability.RUN)],
            )
        return job
