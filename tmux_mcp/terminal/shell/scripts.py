"""The script that runs one command between markers, for each dialect.

It is evaluated at the shell's top level, so that `cd`, `export` and `declare` last, and it removes its own
helpers before the next prompt. The line that starts it sets `_tmux_mcp` to the previous status.
"""

import re
from dataclasses import dataclass

from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.endings import Ending, clears_errexit
from tmux_mcp.terminal.shell.markers import Kind, Markers

# In a child shell that inherits an exported PROMPT_COMMAND, this expands to nothing.
_BASH_HOOK = "${_tmux_mcp:+_tmux_mcp_end}"


@dataclass(frozen=True)
class Plan:
    command: str
    ending: Ending
    markers: Markers
    display: str  # replaces the echo of the typed line with the plain command
    receipt: str = "/dev/null"  # also gets the exit code, in case the end marker is missed


def quote(text: str) -> str:
    # No empty pair of quotes, which zsh's RC_QUOTES would read as a quote.
    parts = re.findall(r"'+|[^']+", text)
    return "".join(f'"{part}"' if part[0] == "'" else f"'{part}'" for part in parts) or '""'


def quote_for_fish(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def script_for(dialect: Dialect, plan: Plan) -> str:
    if dialect is Dialect.POSIX:  # on some systems `sh` is bash
        bash, posix = quote(_bash(plan)), quote(_posix(plan))
        return f'if [ -n "${{BASH_VERSION-}}" ]; then eval {bash}; else eval {posix}; fi'
    return {Dialect.BASH: _bash, Dialect.ZSH: _zsh, Dialect.FISH: _fish}[dialect](plan)


def _bash(plan: Plan) -> str:
    """Ctrl-C abandons the whole script, so PROMPT_COMMAND prints the end marker then."""
    forget_line = f"""\
case $(builtin history 1) in *{plan.markers.nonce}*)
  builtin history -d -1 2>/dev/null || builtin history -d "$(set -f; IFS=' '; set -- $(history 1); echo "$1")"
esac"""
    # The command may have added hooks of its own, before ours or after.
    unhook = f"""\
case ${{PROMPT_COMMAND-}} in
  '{_BASH_HOOK}') unset PROMPT_COMMAND ;;
  *'{_BASH_HOOK};'*) builtin printf -v PROMPT_COMMAND %s "${{PROMPT_COMMAND/'{_BASH_HOOK};'/}}" ;;
  *'{_BASH_HOOK}'*) builtin printf -v PROMPT_COMMAND %s "${{PROMPT_COMMAND/'{_BASH_HOOK}'/:}}" ;;
esac"""
    hook = f"""builtin printf -v PROMPT_COMMAND %s '{_BASH_HOOK}'"${{PROMPT_COMMAND+;$PROMPT_COMMAND}}" 2>/dev/null"""
    # After an open quote in `eval`, bash needs an empty line before it knows a keyword again.
    body = f"{hook}\n{_start(plan, 'builtin')}\n{_evaluate(plan, 'builtin eval')}\n\n{_END}"
    return f"{_helpers(plan, 'builtin', unhook)}\n{forget_line}\n{body}"


def _zsh(plan: Plan) -> str:
    body = f"{{ {_start(plan, 'builtin')}\n{_evaluate(plan, 'builtin eval')}\n}} always {{ {_END} }}"
    return f"{_helpers(plan, 'builtin', ':')}\n{body}"


def _posix(plan: Plan) -> str:
    """`command eval`, as a syntax error in a plain `eval` would abandon the script."""
    trap = "trap '(exit 130); _tmux_mcp_end; kill -INT $$' INT"
    body = f"{trap}\n{_start(plan, 'command')}\n{_evaluate(plan, 'command eval')}\n{_END}"
    return f"{_helpers(plan, 'command', 'trap - INT')}\n{body}"


_END = "{ _tmux_mcp_end && :; } 2>/dev/null"  # quiet under `set -x`


def _helpers(plan: Plan, builtin: str, clean_up: str) -> str:
    """`set -e` is off while the command runs, and as it was afterwards: a failure must not end the shell."""
    restore = "" if clears_errexit(plan.command) else "case $2 in *e*) set -e; return 0;; esac"
    return f"""\
_tmux_mcp_finish() {{
  {builtin} printf %s "$1" >|{quote(plan.receipt)}
  {builtin} printf '{plan.markers.format(Kind.END)}' "$1" >/dev/tty
  {clean_up}
  unset _tmux_mcp; unset -f _tmux_mcp_finish _tmux_mcp_end
  set +e; {restore}
  return "$1"
}}
eval "_tmux_mcp_end() {{ _tmux_mcp_finish \\$? '$-'; }}
_tmux_mcp_previous() {{ unset -f _tmux_mcp_previous; return $_tmux_mcp; }}"
set +e"""


def _start(plan: Plan, builtin: str) -> str:
    mark = f"""{builtin} printf '%s{plan.markers.format(Kind.START)}' {quote(plan.display)} "$_tmux_mcp\""""
    return f"{{ {mark} >/dev/tty; _tmux_mcp=1; _tmux_mcp_previous && :; }} 2>/dev/null"


def _evaluate(plan: Plan, evaluate: str) -> str:
    if plan.ending is Ending.BY_ACCIDENT:
        return f"( eval {quote(' ' + plan.command)} )"
    return f"{evaluate} {quote(' ' + plan.command)}"  # the space keeps a leading dash from being an option


def _fish(plan: Plan) -> str:
    """Ctrl-C can abandon the script, so the end marker is also tied to the end of the command line."""
    command = quote_for_fish(" " + plan.command)
    run = {
        Ending.BY_ACCIDENT: f"command env (status fish-path) -c {command}\n_tmux_mcp_end",
        # Inside `eval`, fish's `exit` ends only the script.
        Ending.LEAVES: "function _tmux_mcp_end --on-event fish_postexec; exit; end",
    }.get(plan.ending, f"eval {command}\n_tmux_mcp_end")
    return f"""\
function _tmux_mcp_end --on-event fish_postexec
  set -l code $status
  builtin printf %s $code >{quote_for_fish(plan.receipt)}
  builtin printf '{plan.markers.format(Kind.END)}' $code >/dev/tty
  functions -e _tmux_mcp_end
  return $code
end
function _tmux_mcp_previous -V _tmux_mcp
  functions -e _tmux_mcp_previous
  return $_tmux_mcp
end
builtin printf '%s{plan.markers.format(Kind.START)}' {quote_for_fish(plan.display)} $_tmux_mcp >/dev/tty
set -e _tmux_mcp
_tmux_mcp_previous
{run}"""
