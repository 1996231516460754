# Runs one command in an interactive tcsh, between a start marker and an end marker.
# `_tmux_mcp` holds the previous command's status. template.py explains the notation; base.py and tcsh.py list the values.
# This file is sourced, and the typed line then calls `_tmux_mcp_end` with the status.

# After Ctrl-C the status would be 1. The handler lasts only as long as this file.
goto _tmux_mcp_begin
_tmux_mcp_interrupted:
exit 130
_tmux_mcp_begin:
onintr _tmux_mcp_interrupted

# Reports the exit code. The shell has no printf of its own. A control character in the folder would end its mark early.
set _tmux_mcp_report = '{ printf %s "$5" >>"$1"; } 2>/dev/null; case $4 in ""|*[[:cntrl:]]*) ;; *) printf "$2" "$4";; esac; printf "$3" "$5"'
# The line editor takes it that its prompt starts a row. These spaces reach the next one only after an unfinished line.
set _tmux_mcp_report = $_tmux_mcp_report:q'; size=$(stty size 2>/dev/null </dev/tty) && printf "%${size#* }s\r\033[K" ""'
set _tmux_mcp_words = (@RECEIPT@ @FOLDER_FORMAT@ @END_FORMAT@)  #unless visible
set _tmux_mcp_words = (@RECEIPT@ %.0s @END_FORMAT@)             #if visible

# An error abandons the typed line too. `periodic` then runs before the prompt, if `tperiod` is not set.
# The person's own are put back, unless the command has set new ones.
set _tmux_mcp_periodic = "`alias periodic`"
set _tmux_mcp_period = ()
if ($?tperiod) eval 'set _tmux_mcp_period = ($tperiod:q)'
unset tperiod
alias periodic '_tmux_mcp_end $status'
alias _tmux_mcp_unhook 'unalias periodic; if ($#_tmux_mcp_periodic) alias periodic $_tmux_mcp_periodic:q'
alias _tmux_mcp_restore 'if ("`alias periodic`" =~ _tmux_mcp_end*) eval _tmux_mcp_unhook; if ($#_tmux_mcp_period && ! $?tperiod) set tperiod = $_tmux_mcp_period:q'
alias _tmux_mcp_remove 'unset _tmux_mcp*; unalias _tmux_mcp*'
alias _tmux_mcp_end 'set _tmux_mcp = \!:1; /bin/sh -c $_tmux_mcp_report:q sh $_tmux_mcp_words:q $cwd:q $_tmux_mcp >>\! /dev/tty; _tmux_mcp_restore; eval "_tmux_mcp_remove; set status = $_tmux_mcp"'

# No event can be taken out of the history, but the command can be put after the typed line.
if (@FOR_HISTORY@ != "") /bin/sh -c 'printf "%s\n" "$0"' @FOR_HISTORY@ | source -h /dev/stdin

# In a sourced file or `eval`, `exit` ends only that, so leave before the next prompt.
alias _tmux_mcp_end 'set status = \!:1'                                     #if leaves
alias periodic '_tmux_mcp_restore; eval "_tmux_mcp_remove"; exit'  #if leaves

# Show the command, print the start marker and restore `$status`.
/bin/sh -c 'printf "$@" >/dev/tty' sh @START_FORMAT@ @DISPLAY@ $_tmux_mcp
set status = $_tmux_mcp

# The command comes last, so that one that is unfinished cannot take in any code of ours.
@CODE@                         #unless subshell leaves
$shell:q -c @QUOTED_CODE@      #if subshell
