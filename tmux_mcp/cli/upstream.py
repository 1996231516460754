"""Reads the `-- COMMAND` with which a subcommand names another server, and describes that server."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import anyio
import click

from tmux_mcp.model import Risk

if TYPE_CHECKING:
    from tmux_mcp.policy.files.parsing import Offered
    from tmux_mcp.server.proxy.catalogue import Catalogue

_KEY = "tmux_mcp.upstream"
_STARTING_RULES = """commands:
  destructive: require_approval
categories:
  destructive:
    rules: [{action: require_approval, reason: This may not be undone}]
redact: true
# hide: [a_tool]         # neither listed nor callable
# tools:
#   "*":
#     rules: [{rate_limit: 60/minute}]
"""


@dataclass(frozen=True)
class OtherServer:
    """The command that starts a stdio server, and the seconds that it has to answer."""

    command: tuple[str, ...]
    timeout: float | None

    def catalogue(self) -> "Catalogue":
        from tmux_mcp.server.proxy.catalogue import read_catalogue

        return anyio.run(read_catalogue, self.command, self.timeout)


class WithUpstream(click.Command):
    """A subcommand that also takes `-- COMMAND` and `--timeout`. `other_server` then gives them."""

    def __init__(self, name: str, callback: Callable[..., Any], **options: Any) -> None:
        super().__init__(name, callback=callback, **options)
        text = "How long COMMAND may give no answer or progress; 0 is for ever. Default: 25 at its start, then 55."
        seconds = click.FloatRange(min=0)
        self.params.insert(
            0,
            click.Option(["--timeout"], type=seconds, metavar="SECONDS", help=text, expose_value=False, callback=_keep),
        )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "--" in args:
            args, ctx.meta[_KEY] = args[: args.index("--")], tuple(args[args.index("--") + 1 :])
            if not ctx.meta[_KEY]:
                raise click.UsageError("Give the other server's command after --.", ctx)
        return super().parse_args(ctx, args)

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]


def _keep(ctx: click.Context, option: click.Parameter, seconds: float | None) -> None:
    ctx.meta[f"{_KEY}.timeout"] = seconds


def other_server() -> OtherServer | None:
    meta = click.get_current_context().meta
    return OtherServer(meta[_KEY], meta[f"{_KEY}.timeout"]) if _KEY in meta else None


def arguments_in(catalogue: "Catalogue") -> "Offered":
    from tmux_mcp.server.proxy.actions import READS
    from tmux_mcp.server.proxy.messages import part

    return {name: list(part(tool, "inputSchema", "properties")) for name, tool in catalogue.tools.items()} | READS


def starting_policy(catalogue: "Catalogue") -> str:
    from tmux_mcp.policy.suggestions import suggest

    suggestions = suggest(catalogue.tools)
    lines = [
        'version: "1"',
        f"description: {_as_yaml(' '.join(['For', str(catalogue.identity.get('name', 'a proxied server'))]))}",
        "# Each category is only a suggestion, from the tool's name and arguments. Check them before you rely on them.",
        "# A tool that is not named here counts as execute. `shell` names the arguments that `commands` judges.",
        "upstream:",
    ]
    for name, each in sorted(suggestions.items(), key=lambda item: list(Risk).index(item[1].risk)):
        shell = f", shell: [{', '.join(map(_as_yaml, each.shell))}]" if each.shell else ""
        lines.append(f"  {_as_yaml(name)}: {{category: {each.risk}{shell}}}  # Suggested. {ascii(each.reason)[1:-1]}")
    return "\n".join([*lines, _STARTING_RULES])


def _as_yaml(text: str) -> str:
    """The text comes from the other server, and must stay one value."""
    is_plain = re.fullmatch(r"(?i)(?!(?:true|false|null|yes|no|on|off)$)[a-z_][\w.-]*", text, re.ASCII)
    return text if is_plain else json.dumps(text)
