"""The coding agents that are known by name: how each is started, resumed and recognised."""

import re
from collections.abc import Iterable, Mapping, Sequence

# Started as a person would start them: no flag here may turn off a permission prompt.
AGENTS = {"claude": "claude", "codex": "codex", "gemini": "gemini", "opencode": "opencode", "goose": "goose session"}

SESSION_ID = r"[A-Za-z0-9][A-Za-z0-9_.:-]{0,127}"  # nothing that a shell or an option parser would act on

# The words before a conversation's id, and those that mean the latest one.
_RESUMING = {
    "claude": ("--resume", "--continue"),
    "codex": ("resume", "resume --last"),
    "gemini": (None, "--resume latest"),
    "opencode": ("--session", "--continue"),
    "goose": ("--resume --session-id", "--resume"),
}


def command_of(agent: str, own: Mapping[str, str]) -> str:
    """The person's own command for an agent comes first."""
    return own.get(agent) or AGENTS[agent]


def resume_command(agent: str, session_id: str | None, own: Mapping[str, str]) -> str:
    by_id, latest = _RESUMING[agent]
    return f"{command_of(agent, own)} {f'{by_id} {session_id}' if by_id and session_id else latest}"


def recognise(command_lines: Iterable[Sequence[str]]) -> tuple[str | None, str | None]:
    """The agent among these processes, and its conversation's id if it was started with one."""
    for argv in command_lines:
        names = [word.rpartition("/")[2] for word in argv[:2]]
        # Several are scripts, which show under their interpreter's name.
        agent = (
            names[-1] if names and re.fullmatch(r"node|bun|(?:ba|da)?sh|python[\d.]*", names[0]) else "".join(names[:1])
        )
        if agent in AGENTS:
            by_id = _RESUMING[agent][0]
            found = by_id and re.search(rf" {by_id}[ =]({SESSION_ID})(?: |$)", " ".join(argv))
            return agent, found[1] if found else None
    return None, None
