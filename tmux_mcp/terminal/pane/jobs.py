"""The jobs that this server has in memory, by number."""

import itertools

from tmux_mcp.errors import Ability, NotFound, Step
from tmux_mcp.terminal.pane.events import Numbered
from tmux_mcp.terminal.pane.job import Job

_JOBS_KEPT = 1000


class Jobs:
    """The latest jobs that this server has run or read. `History` has those of all servers."""

    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._jobs: dict[int, Job] = {}

    def add(self, job: Job) -> None:
        """Numbers a job that has no number yet."""
        if not job.id:
            job.apply(Numbered(next(self._numbers)))
        self._jobs[job.id] = job
        if len(self._jobs) > _JOBS_KEPT and (old := next((j for j in self._jobs.values() if j.ended), None)):
            self.remove(old)

    def remove(self, job: Job) -> None:
        job.output.discard()
        self._jobs.pop(job.id, None)

    def find(self, number: int) -> Job | None:
        return self._jobs.get(number)

    def get(self, number: int, client: str) -> Job:
        job = self.find(number)
        if job is None or not job.belongs_to(client):
            raise no_job(number)
        return job


def no_job(number: int) -> NotFound:
    return NotFound(
        f"Job {number} not found: it is unknown, another's, or no longer kept.",
        next_steps=[Step("use the job= number from a reply of ", Ability.RUN), Step("see ", Ability.LIST_JOBS)],
    )
