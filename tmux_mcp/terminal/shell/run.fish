# Runs one command in an interactive fish, between a start marker and an end marker.
# `_tmux_mcp` holds the previous command's status. template.py explains the notation, and base.py lists the values.

# Reports the exit code. Ctrl-C can abandon the script, so this is also tied to the end of the command line.
function _tmux_mcp_end --on-event fish_postexec
  set -l code $status
  # The receipt has room for this even on a full disk. A control character in the folder would end its mark early.
  test -d @RECEIPT_FOLDER@; and builtin printf %s $code >>@RECEIPT@
  string match -qr '[[:cntrl:]]' -- $PWD; or builtin printf @FOLDER_FORMAT@ $PWD >/dev/tty  #unless visible
  builtin printf @END_FORMAT@ $code >/dev/tty
  functions -e _tmux_mcp_end
  return $code
end

# Restores `$status`. -V keeps a copy of the variable, which is erased before the call.
function _tmux_mcp_previous -V _tmux_mcp
  functions -e _tmux_mcp_previous
  return $_tmux_mcp
end

string match -q '3.*' $version; or builtin history append -- @ENTRY@  #if remembered

# Show the command and print the start marker.
builtin printf @START_FORMAT@ @DISPLAY@ $_tmux_mcp >/dev/tty
set -e _tmux_mcp
_tmux_mcp_previous

eval @COMMAND@                               #unless subshell leaves
command env (status fish-path) -c @COMMAND@  #if subshell
_tmux_mcp_end                                #unless leaves

# Inside `eval`, `exit` ends only the script, so leave once the command line is over.
function _tmux_mcp_end --on-event fish_postexec; exit; end  #if leaves
