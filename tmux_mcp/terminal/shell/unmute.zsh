# Undoes mute.zsh, if that has run.

if (( ${+_tmux_mcp_muted} )); then
  unset -f zshaddhistory
  builtin eval "$_tmux_mcp_muted"
  unset _tmux_mcp_muted
fi
