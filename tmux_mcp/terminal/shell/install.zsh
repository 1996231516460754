# The first contact with a zsh: gives it the hooks, or else runs the command by its script.
# `_tmux_mcp` holds the previous command's status. template.py explains the notation.

builtin eval @FORGET@
builtin eval @HOOKS@
if [[ ${_tmux_mcp_id-} == $$x* ]]; then
  # Ending with the previous status must not set off `set -e`. The next prompt brings it back.
  [[ ! -o errexit ]] || _tmux_mcp_undo+='set -e;'
  set +e
  builtin eval "unset _tmux_mcp _tmux_mcp_last; _tmux_mcp_status $_tmux_mcp ${(q)_tmux_mcp_last-}"
else
  builtin eval @SCRIPT@
fi
