# The first contact with a fish: gives it the hooks. `_tmux_mcp` holds the previous command's status.

eval @HOOKS@
eval "set -e _tmux_mcp; _tmux_mcp_status $_tmux_mcp"
