# Drops the typed line from the history, where it is the last entry or the one before.

for _tmux_mcp_back in 1 2; do
  case $(builtin history "$_tmux_mcp_back") in *@NONCE@*)
    builtin history -d "$(set -f; IFS=' *'; set -- $(builtin history "$_tmux_mcp_back"); echo "$1")"
    break
  esac
done
unset _tmux_mcp_back
