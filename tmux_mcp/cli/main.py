"""The entry point of the `tmux-mcp` command."""

from importlib import import_module

import click

from tmux_mcp import __version__
from tmux_mcp.cli.serve import serve
from tmux_mcp.cli.settings import Settings, with_settings

_IN_OWN_MODULE = (
    *("call", "jobs", "record", "policy", "approvals", "audit", "status", "classify", "install", "doctor"),
    *("hook", "proxy"),
)
_MODULES = {name: name for name in _IN_OWN_MODULE} | {
    "approve": "approvals",
    "reject": "approvals",
    "shell-init": "shell_init",
}


class _Subcommands(click.Group):
    """The group of subcommands. Each is imported only when it is used, so that the server starts fast."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"tmux_mcp.cli.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            if ctx.invoked_subcommand == "hook":  # after any other status, a client would run the command
                raise click.UsageError(error.message) from None
            raise


@click.group(cls=_Subcommands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tmux-mcp")
@with_settings
def main(settings: Settings) -> None:
    """An MCP server through which an AI agent works in your tmux. With no command, serves on stdio."""
    if click.get_current_context().invoked_subcommand is None:
        serve(settings)
