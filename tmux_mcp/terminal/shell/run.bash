# Runs one command in an interactive bash, between a start marker and an end marker.
# `_tmux_mcp` holds the previous command's status. template.py explains the notation, and base.py lists the values.

# Reports the exit code ($1) and removes all that this script added. $2 is the shell's options before the command.
_tmux_mcp_finish() {
  # After `exec > >(tee log)`, another process still has to pass the output on.
  if [[ -p /dev/fd/1 ]]; then
    local tries=0
    while builtin read -t 0 </dev/fd/1 && ((tries++ < 200)); do command sleep 0.01; done
    command sleep 0.05
  fi

  # The receipt has room for this even on a full disk. A control character in the folder would end its mark early.
  { builtin printf %s "$1" >>@RECEIPT@; } 2>/dev/null
  case ${PWD-} in ''|*[[:cntrl:]]*) ;; *) builtin printf @FOLDER_FORMAT@ "$PWD" >/dev/tty ;; esac  #unless visible
  builtin printf @END_FORMAT@ "$1" >/dev/tty

  # Take out our hook alone: the command may have added its own, before ours or after.
  case ${PROMPT_COMMAND-} in
    '${_tmux_mcp:+_tmux_mcp_end}') unset PROMPT_COMMAND ;;
    *'${_tmux_mcp:+_tmux_mcp_end};'*) builtin printf -v PROMPT_COMMAND %s "${PROMPT_COMMAND/'${_tmux_mcp:+_tmux_mcp_end};'/}" ;;
    *'${_tmux_mcp:+_tmux_mcp_end}'*) builtin printf -v PROMPT_COMMAND %s "${PROMPT_COMMAND/'${_tmux_mcp:+_tmux_mcp_end}'/:}" ;;
  esac
  ${_tmux_mcp_id:+_tmux_mcp_repair}
  unset _tmux_mcp _tmux_mcp_last; unset -f _tmux_mcp_finish _tmux_mcp_end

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

builtin history -s -- @ENTRY@  #if remembered
builtin eval @FORGET@

# Ctrl-C abandons the whole script, so PROMPT_COMMAND prints the end marker then.
# In a child shell that inherits an exported PROMPT_COMMAND, the hook expands to nothing.
builtin printf -v PROMPT_COMMAND %s '${_tmux_mcp:+_tmux_mcp_end}'"${PROMPT_COMMAND+;$PROMPT_COMMAND}" 2>/dev/null

# Show the command, print the start marker and restore `$?`. Dropping stderr keeps this quiet under `set -x`.
{ builtin printf @START_FORMAT@ @DISPLAY@ "$_tmux_mcp" >/dev/tty; _tmux_mcp=1; _tmux_mcp_previous "${_tmux_mcp_last-}" && :; } 2>/dev/null

# With `&& :`, a `set -e` in a sourced file cannot end the shell.
builtin eval @COMMAND@ && :  #unless subshell
( eval @COMMAND@ )           #if subshell

# After an open quote in `eval`, bash needs an empty line before it knows a keyword again.
@EMPTY_LINE@
{ _tmux_mcp_end && :; } 2>/dev/null
