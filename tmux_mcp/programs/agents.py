"""Starts, resumes and recognises the coding agents that are known by name."""

import re
from collections.abc import Iterable, Mapping, Sequence

from tmux_mcp.programs import lookup
from tmux_mcp.programs.known import CODING_AGENTS
from tmux_mcp.programs.profile import Kind

AGENTS = {agent.name: f"{agent.name} {agent.start_words}".strip() for agent in CODING_AGENTS}

SESSION_ID = r"[A-Za-z0-9][A-Za-z0-9_.:-]{0,127}"  # nothing that a shell or an option parser would act on


def command_of(agent: str, own: Mapping[str, str]) -> str:
    """The person's own command for an agent comes first."""
    return own.get(agent) or AGENTS[agent]


def resume_command(agent: str, session_id: str | None, own: Mapping[str, str]) -> str:
    profile = lookup.BY_NAME[agent]
    words = f"{profile.resume_by_id} {session_id}" if profile.resume_by_id and session_id else profile.resume_latest
    return f"{command_of(agent, own)} {words}"


def recognise(command_lines: Iterable[Sequence[str]]) -> tuple[str | None, str | None]:
    """The agent among these processes, and its conversation's id if it was started with one."""
    for argv in command_lines:
        if (profile := lookup.running_as(argv)) and profile.kind is Kind.AGENT:
            by_id = profile.resume_by_id
            found = by_id and re.search(rf" {by_id}[ =]({SESSION_ID})(?: |$)", " ".join(argv))
            return profile.name, found[1] if found else None
    return None, None
