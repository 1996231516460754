# The first contact with a bash: gives it the hooks, or else runs the command by its script.
# `_tmux_mcp` holds the previous command's status. template.py explains the notation.

builtin eval @HOOKS@
if [[ ${_tmux_mcp_id-} == "$$"x* ]]; then
  builtin eval @FORGET@

  # Ending with the previous status must set off neither `set -e` nor an ERR trap. The next prompt brings them back.
  [[ $- != *e* ]] || _tmux_mcp_undo+='set -e;'
  set +e
  if ((_tmux_mcp)); then _tmux_mcp_undo+=$(builtin trap -p ERR); builtin trap - ERR; fi
  builtin eval "unset _tmux_mcp; _tmux_mcp_status $_tmux_mcp"
else
  builtin eval @SCRIPT@
fi
