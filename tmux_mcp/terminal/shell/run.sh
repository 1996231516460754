# Runs one command in an interactive POSIX sh, between a start marker and an end marker.
# `_tmux_mcp` holds the previous command's status. template.py explains the notation, and base.py lists the values.

# Reports the exit code ($1) and removes all that this script added. $2 is the shell's options before the command.
_tmux_mcp_finish() {
  # The receipt has room for this even on a full disk. A control character in the folder would end its mark early.
  { command printf %s "$1" >>@RECEIPT@; } 2>/dev/null
  case ${PWD-} in ''|*[[:cntrl:]]*) ;; *) command printf @FOLDER_FORMAT@ "$PWD" >/dev/tty ;; esac  #unless visible
  command printf @END_FORMAT@ "$1" >/dev/tty
  trap - INT
  unset _tmux_mcp; unset -f _tmux_mcp_finish _tmux_mcp_end

  # Put `set -e` back as it was. With it on, returning a failure would end the shell.
  set +e; case $2 in *e*) set -e; return 0;; esac  #unless clears_errexit
  set +e;                                          #if clears_errexit
  return "$1"
}

# `eval` writes the present options and the previous status into the two functions.
eval "_tmux_mcp_end() { _tmux_mcp_finish \$? '$-'; }
_tmux_mcp_previous() { unset -f _tmux_mcp_previous; return $_tmux_mcp; }"

# A failing command must not end the shell.
set +e

# On Ctrl-C, print the end marker and then let the signal abandon the script.
trap '(exit 130); _tmux_mcp_end; kill -INT $$' INT

# Show the command, print the start marker and restore `$?`. Dropping stderr keeps this quiet under `set -x`.
{ command printf @START_FORMAT@ @DISPLAY@ "$_tmux_mcp" >/dev/tty; _tmux_mcp=1; _tmux_mcp_previous && :; } 2>/dev/null

# A syntax error in a plain `eval` would abandon the script.
command eval @COMMAND@  #unless subshell
( eval @COMMAND@ )      #if subshell

{ _tmux_mcp_end && :; } 2>/dev/null
