# Undoes mute.zsh, if that has run.

if (( ${+_tmux_mcp_muted} )); then
  builtin fc -P
  builtin eval "$_tmux_mcp_muted"
  unset _tmux_mcp_muted
fi
