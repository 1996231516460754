"""The `record` subcommand, which prints what this server is and what its tools can do under the chosen policy."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

import click

from tmux_mcp import __version__
from tmux_mcp.cli.build import argument_names, build_tools
from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.cli.upstream import OtherServer, WithUpstream, arguments_in, other_server
from tmux_mcp.model import Risk, printable
from tmux_mcp.policy import review, suggestions
from tmux_mcp.policy.files.source import PolicySource
from tmux_mcp.policy.model import Effect, Policy, Rule, UpstreamTool
from tmux_mcp.server.http.address import Address, is_loopback
from tmux_mcp.server.proxy.calls import for_a_proxy
from tmux_mcp.tools.tool import Tool, risk_record

_ON_STDIO = {"transport": "stdio", "auth": "none: only the process that starts it can call it, with that user's rights"}


class _OtherTool(NamedTuple):
    """A tool of another server, as a review sees it."""

    name: str
    risk: Risk
    ability: None = None


@click.command(cls=WithUpstream)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
@with_settings
def record(settings: Settings, as_json: bool) -> None:
    """Print the server's identity, posture and risk grade, and the risk of each tool. With COMMAND, that server's."""
    server = other_server()
    facts = _record_of(server, settings) if server else _record(settings)
    if as_json:
        click.echo(json.dumps(facts, indent=2))
    else:
        _print_table(facts)


def _record(settings: Settings) -> dict[str, Any]:
    offered = build_tools(settings)
    policy, recommended = (
        PolicySource(name, argument_names(offered)).current() for name in (settings.policy, "recommended")
    )
    tools = list(offered.values())
    usable = [tool for tool in tools if review.standing(policy, tool) not in ("denied", "hidden")]
    return {
        "identity": {
            "name": "tmux-mcp",
            "version": __version__,
            "license": "MIT",
            "verification": "self-declared",
        },
        "posture": _access(settings) | _guarding(settings, policy, usable),
        "riskGrade": review.grade(policy, tools),
        "riskGradeMethod": review.GRADE_METHOD,
        "toolsets": settings.toolset_names,
        "capabilities": list(dict.fromkeys(tool.ability or "arrange terminals" for tool in usable)),
        "toolCount": len(tools),
        "tools": [_tool_record(tool, policy, recommended) for tool in tools],
    }


def _record_of(server: OtherServer, settings: Settings) -> dict[str, Any]:
    catalogue = server.catalogue()
    policy, recommended = (
        PolicySource(name, arguments_in(catalogue), fit=for_a_proxy).current()
        for name in (settings.policy, "recommended")
    )
    records, tools, enforced = [], [], []
    for name, guess in suggestions.suggest(catalogue.tools).items():
        described = policy.upstream.get(name)
        risk = described.risk if described else guess.risk
        tools.append(_OtherTool(name, risk))
        # Without a policy, the suggestion is all there is. A proxy follows none.
        enforced.append(_OtherTool(name, (described or UpstreamTool()).risk) if settings.policy else tools[-1])
        records.append(
            {
                "name": name,
                "category": risk.value,
                "severity": risk.severity,
                "suggested": described is None,
                "reason": "The policy says so" if described else f"Suggested. {guess.reason}",
                "shell": list((described or guess).shell),
                "threats": suggestions.THREATS[risk],
                "recommendedPolicy": _short_form(*recommended.rules_for(name, risk)),
                "underPolicy": review.standing(policy, enforced[-1]).value,
            }
        )
    said = {key: str(catalogue.identity.get(key, "unknown")) for key in ("name", "version")}
    return {
        "identity": said | {"verification": "self-declared"},
        "posture": _ON_STDIO | _guarding(settings, policy, enforced),
        "riskGrade": review.grade(policy, enforced),
        "riskGradeMethod": review.GRADE_METHOD,
        "capabilities": [risk.value for risk in Risk if any(tool.risk is risk for tool in tools)],
        "toolCount": len(tools),
        "tools": records,
    }


def _guarding(settings: Settings, policy: Policy, tools: Iterable[Tool | _OtherTool]) -> dict[str, Any]:
    return {
        "policy": settings.policy,
        "rateLimited": any(rule.limit for tool in tools for rule in policy.rules_for(tool.name, tool.risk)),
        "audited": settings.audit_path is not None,
    }


def _access(settings: Settings) -> dict[str, Any]:
    if not settings.http:
        return _ON_STDIO
    address = Address.parse(settings.http)
    reach = "this machine only" if is_loopback(address.host) else "open to the network"
    return {
        "transport": "streamable-http",
        "auth": f"bearer token: whoever holds one can call it, with this user's rights ({reach}, no TLS)",
        "url": address.url,
        "loopbackOnly": is_loopback(address.host),
        "tls": False,
    }


def _tool_record(tool: Tool, policy: Policy, recommended: Policy) -> dict[str, Any]:
    return {
        "name": tool.name,
        **risk_record(tool),
        "threats": review.THREATS[tool.risk],
        "recommendedPolicy": _short_form(*recommended.rules_for(tool.name, tool.risk)),
        "underPolicy": review.standing(policy, tool).value,
    }


def _short_form(rule: Rule) -> dict[str, Any]:
    written: dict[str, Any] = {"action": "require_approval" if rule.effect is Effect.ASK else "allow"}
    if rule.limit:
        written["rate_limit"] = {"max": rule.limit.most, "window": rule.limit.counter.seconds}
    return written


def _print_table(facts: dict[str, Any]) -> None:
    identity, posture, tools = facts["identity"], facts["posture"], facts["tools"]
    rows = [("Tool", "Category", "Severity", "Now", "Recommended", "Reason")]
    for tool in tools:
        rate = tool["recommendedPolicy"].get("rate_limit")
        advice = f"{rate['max']} in {rate['window']} s" if rate else tool["recommendedPolicy"]["action"]
        rows.append((tool["name"], tool["category"], tool["severity"], tool["underPolicy"], advice, tool["reason"]))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    threats = {tool["category"]: tool["threats"] for tool in tools}
    lines = [
        f"{identity['name']} {identity['version']} on {posture['transport']}, with {facts['toolCount']} tools",
        f"Auth: {posture['auth']}",
        f"Policy: {posture['policy'] or 'none'}. Audit log: {'on' if posture['audited'] else 'off'}",
        f"Capabilities: {', '.join(facts['capabilities']) or 'none'}",
        click.wrap_text(f"Risk grade: {facts['riskGrade']}. {facts['riskGradeMethod']}", 100, subsequent_indent="  "),
        "",
        *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows),
        *(f"\nThreats from {category} tools:\n  - " + "\n  - ".join(each) for category, each in threats.items()),
    ]
    click.echo(printable("\n".join(lines)))
