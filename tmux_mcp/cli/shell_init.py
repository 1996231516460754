"""`tmux-mcp shell-init`: the text that gives a person's shells the hooks for good."""

import click

from tmux_mcp.backends.logs.notes import scripts
from tmux_mcp.cli.settings import Settings, with_settings
from tmux_mcp.errors import BadInput
from tmux_mcp.programs.profile import Dialect
from tmux_mcp.terminal.shell.init import init_text


@click.command("shell-init")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@with_settings
def shell_init(settings: Settings, shell: str) -> None:
    """Print text for your rc file, so that the commands you type in tmux are listed as jobs too.

    For example: tmux-mcp shell-init zsh >> ~/.zshrc. The text holds --keep-output and --state-dir as they are now.
    """
    if settings.ssh:
        raise BadInput("shell-init prints the same text for every machine. Leave out --ssh, and copy the text there.")
    home = str(settings.state_path / "output") if settings.state_dir else ""
    if "\n" in home:
        raise BadInput("A shell cannot keep notes in a folder with a newline in its name. Give another --state-dir.")
    click.echo(init_text(Dialect(shell), home, settings.keep_seconds, scripts()))
