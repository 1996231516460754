# Runs one command in an interactive zsh, between a start marker and an end marker.
# `_tmux_mcp` holds the previous command's status. template.py explains the notation, and base.py lists the values.

# Reports the exit code ($1) and removes all that this script added. $2 is the shell's options before the command.
_tmux_mcp_finish() {
  # After `exec > >(tee log)`, another process still has to pass the output on.
  if [[ -p /dev/fd/1 ]]; then
    local tries=0
    builtin zmodload zsh/zselect
    while builtin zselect -t 0 -a _tmux_mcp -r 0 </dev/fd/1 && ((tries++ < 200)); do command sleep 0.01; done
    command sleep 0.05
  fi

  # The receipt has room for this even on a full disk. A control character in the folder would end its mark early.
  { builtin printf %s "$1" >>|@RECEIPT@; } 2>/dev/null
  case ${PWD-} in ''|*[[:cntrl:]]*) ;; *) builtin printf @FOLDER_FORMAT@ "$PWD" >/dev/tty ;; esac  #unless visible
  builtin printf @END_FORMAT@ "$1" >/dev/tty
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

# The history and the person's hooks get the command in place of the typed line.
builtin eval @FORGET@
() {                                                                                                   #if remembered
  local hook                                                                                           #if remembered
  [[ $1 == ' '* && -o histignorespace ]] || builtin print -sr -- "$1"                                  #if remembered
  for hook in preexec "${preexec_functions[@]}"; do                                                    #if remembered
    if [[ $hook != _tmux_mcp* ]] && builtin typeset -f -- "$hook" >/dev/null; then "$hook" "$1" "$1" "$1"; fi  #if remembered
  done                                                                                                 #if remembered
} @ENTRY@ >/dev/null                                                                                   #if remembered

{
  # Show the command, print the start marker and restore `$?`. Dropping stderr keeps this quiet under `set -x`.
  { builtin printf @START_FORMAT@ @DISPLAY@ "$_tmux_mcp" >/dev/tty; _tmux_mcp=1; _tmux_mcp_previous && :; } 2>/dev/null

  # With `&& :`, a `set -e` in a sourced file cannot end the shell.
  builtin eval @COMMAND@ && :  #unless subshell
  ( eval @COMMAND@ )           #if subshell
} always {
  # This block runs after Ctrl-C too.
  { _tmux_mcp_end && :; } 2>/dev/null
}
