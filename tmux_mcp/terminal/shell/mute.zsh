# Keeps the next line from the history and from the person's preexec hooks, until unmute.zsh runs.
# It is typed within single quotes, so it is short and has none.

((${+_tmux_mcp_muted}))||{
_tmux_mcp_last=$_
_tmux_mcp_muted=$(typeset -f preexec zshaddhistory;typeset -pg preexec_functions zshaddhistory_functions)
unset -f preexec zshaddhistory
unset {preexec,zshaddhistory}_functions
fc -p
} 2>&-
