# Keeps a line of ours from the history and from the person's preexec hooks. unmute.zsh, or any other line, ends that.
# It is typed within a glob qualifier, so it is short and has no single quote and no colon.

_tmux_mcp_last=$_
((${+_tmux_mcp_muted}))||{
_tmux_mcp_muted=$(typeset -f preexec zshaddhistory;typeset -pg preexec_functions zshaddhistory_functions)
unset -f preexec
unset {preexec,zshaddhistory}_functions
# With `!`, its refusal sets off no `set -e`.
zshaddhistory(){ ! { [[ $1 = *(_tmux_mcp|7770)* ]]||{ unset -f zshaddhistory;eval "$_tmux_mcp_muted";! unset _tmux_mcp_muted;};};}
} 2>/dev/null||true
