"""Puts together the text that `shell-init` prints for an rc file."""

from collections.abc import Mapping

from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.registry import SHELLS
from tmux_mcp.terminal.shell.template import Template


def init_text(dialect: Dialect, home: str, keep: int, scripts: Mapping[str, str]) -> str:
    """`home` is the folder for the notes, or empty for the usual one. `scripts` are for `sh`, by placeholder."""
    shell = SHELLS[dialect]
    words = {name: shell.quote(Template(code).fill({}, frozenset())) for name, code in scripts.items()}
    words |= {"HOOKS": shell.hooks_code(), "HOME": shell.quote(home), "KEEP": str(keep)}
    code = Template.load(f"init.{dialect.value}").fill(words, frozenset())
    # The file that it is added to may not end with a newline.
    return f"\n# >>> tmux-mcp shell-init {dialect.value} >>>\n{code}\n# <<< tmux-mcp shell-init <<<"
