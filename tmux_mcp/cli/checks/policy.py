"""Checks the toolsets, the policy, and the stores of jobs, counters, approvals and the audit log."""

from tmux_mcp.cli.build import argument_names, build_tools
from tmux_mcp.cli.checks.finding import Finding, failure, note, ok
from tmux_mcp.cli.settings import Settings
from tmux_mcp.cli.state import open_counters, open_requests
from tmux_mcp.errors import InvalidPolicy
from tmux_mcp.policy import review
from tmux_mcp.policy.audit import AuditLog
from tmux_mcp.policy.files.source import load, locate
from tmux_mcp.store.jobs import JobStore


async def check_toolsets(settings: Settings) -> Finding:
    return ok(f"{len(build_tools(settings))} tools from {', '.join(settings.toolset_names)}")


async def check_policy(settings: Settings) -> Finding:
    if not settings.policy:
        return note("none, so every call is allowed; --policy careful asks before anything destructive")
    tools = build_tools(settings)
    try:
        policy = load(locate(settings.policy), argument_names(tools))
    except InvalidPolicy as error:
        return failure(error, "Correct the file, and check it with `tmux-mcp policy validate`.")
    valid = f"{settings.policy} is valid"
    warnings = [*policy.warnings, *review.open_twins(policy, tools.values())]
    return note("\n".join([f"{valid}, with warnings:", *warnings])) if warnings else ok(valid)


async def check_state(settings: Settings) -> Finding:
    await open_counters(settings).current()
    await open_requests(settings).pending()
    await JobStore(settings.state_path).everything()
    if settings.audit_path:
        AuditLog(settings.audit_path).check()
    return ok(f"{settings.state_path}" + (f", with counters in {settings.state_dsn}" if settings.state_dsn else ""))
