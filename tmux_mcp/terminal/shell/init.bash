# What `shell-init` adds to the hooks in bash: a note of each typed line. backends/logs/notes.py describes the files.
# Nothing here may fail as a command, as the person may have `set -e` or an ERR trap.

if [[ $- == *i* && ${TMUX-} && ${TMUX_PANE-} && -O ${HOME-} ]]; then
@HOOKS@
if [[ ${_tmux_mcp_id-} == "$$"x* ]] && ((@KEEP@)); then

_tmux_mcp_home=@HOME@
_tmux_mcp_notes=${_tmux_mcp_home:-$HOME/.local/state/tmux-mcp/output}/shell-$_tmux_mcp_id

# Before 5.3, only a subshell can run as a line starts. It prints numbers, which arithmetic brings back.
_tmux_mcp_once=(1)
_tmux_mcp_at_start='${_tmux_mcp_once+${PWD:0:(_tmux_mcp_verdict|=$(_tmux_mcp_note "$?" 2>/dev/null)+0,_tmux_mcp_saved=0)*0}}'
_tmux_mcp_at_more='${_tmux_mcp_once[${_tmux_mcp_saved-1}]+${PWD:0:(_tmux_mcp_saved=$(_tmux_mcp_first_line 2>/dev/null)+0)*0}}'

_tmux_mcp_enrol() {
  /bin/sh -c @ENROL@ sh "$_tmux_mcp_notes" @KEEP@ "${_tmux_mcp_outer-}" @WRITER@ @SIFT@ @TIDY@ </dev/null >/dev/null 2>&1
}

_tmux_mcp_on_prompt() {
  local log=
  if [[ ${_tmux_mcp_enrolled-} != "$_tmux_mcp_id" ]]; then
    _tmux_mcp_enrolled=$_tmux_mcp_id _tmux_mcp_outer=${TMUX_MCP_PROMPT-} _tmux_mcp_file=${HISTFILE-} _tmux_mcp_verdict=0
    if [[ $_tmux_mcp_outer == "$$"x* ]]; then
      _tmux_mcp_mark "$_tmux_mcp_outer" E
    elif [[ $_tmux_mcp_outer ]]; then
      _tmux_mcp_mark "${_tmux_mcp_outer}i" W
    fi
    _tmux_mcp_enrol &
    builtin disown "$!" || :
  else
    if [[ -s $_tmux_mcp_notes/log ]]; then IFS= builtin read -r log <"$_tmux_mcp_notes/log" || :; fi
    # The subshell keeps $! as it was.
    [[ -p $log/alive || -e $_tmux_mcp_notes/off ]] || (_tmux_mcp_enrol &) || :
  fi
  if ((_tmux_mcp_verdict & 1)); then _tmux_mcp_drop_duplicate; fi
  _tmux_mcp_verdict=0 _tmux_mcp_saved=0 _tmux_mcp_seen=0 _tmux_mcp_receipt=$_tmux_mcp_notes/$_tmux_mcp_count.end
  builtin export TMUX_MCP_PROMPT=$_tmux_mcp_token
  _tmux_mcp_let_duplicates_in
  if [[ $_tmux_mcp_ps0_tail != "$_tmux_mcp_at_start"* ]]; then
    PS0=${PS0-} PS0=${PS0//"$_tmux_mcp_at_start"/} PS0=${PS0//"$_tmux_mcp_ps0_tail"/}
    _tmux_mcp_ps0_tail=$_tmux_mcp_at_start$_tmux_mcp_ps0_tail
  fi
  if [[ ${PS2-} != *"$_tmux_mcp_at_more"* ]] && builtin shopt -q promptvars; then PS2=${PS2-}$_tmux_mcp_at_more; fi
}

# bash leaves no trace of why it kept a line out of the history. So a duplicate goes in, and out again at the next prompt.
_tmux_mcp_let_duplicates_in() {
  local list
  if [[ ${HISTCONTROL-} == *ignore[bd]* && ${HISTCONTROL@a} != *r* ]]; then
    list=${HISTCONTROL//ignoreboth/ignorespace:ignoredups}
    HISTCONTROL=${list//ignoredups/tmux_mcp_dups}
  fi
  if [[ :${HISTIGNORE-}: == *':&:'* && ${HISTIGNORE@a} != *r* ]]; then
    list=:$HISTIGNORE: list=${list//':&:'/:tmux_mcp_dups:}
    HISTIGNORE=${list:1:-1}
  fi
}
_tmux_mcp_drop_duplicate() { builtin history -d "$((_tmux_mcp_verdict >> 2))" || :; }

# In a subshell only. `history -s` replaces the last entry if that is the line just read, and else adds one.
_tmux_mcp_was_added() {
  [[ -o history ]] || return
  local before=$HISTCMD
  local HISTCONTROL= HISTIGNORE= HISTFILE=/dev/null
  set -o history
  builtin history -s _tmux_mcp
  ((HISTCMD == before))
}
_tmux_mcp_first_line() { if _tmux_mcp_was_added; then builtin echo "$HISTCMD"; else builtin echo 1; fi; }

# Sets `entry` to the last two entries of the history, each after its number and a \1.
_tmux_mcp_entries() {
  local HISTTIMEFORMAT=$'\1' file=$_tmux_mcp_notes/line
  # The file is overwritten, as truncating it can wait for the disk, and `$(…)` costs another process.
  if { builtin history 2 && builtin printf '\0'; } 1<>"$file"; then
    IFS= builtin read -rd '' entry <"$file"
    builtin printf '%*s' "$((4 * ${#entry}))" '' 1<>"$file"
  else
    entry=$(builtin history 2)$'\n'
  fi
}

# Prints 2 for a hidden line, or 1 plus four times the number of a duplicate. $1 is the status of the line before.
_tmux_mcp_note() { _tmux_mcp_write_note "$1" || :; return "$1"; }
_tmux_mcp_write_note() {
  local note=$_tmux_mcp_notes/$_tmux_mcp_count number=$HISTCMD entry text earlier log= verdict=0
  umask 077
  [[ -e $_tmux_mcp_notes/about || -e $_tmux_mcp_notes/off ]] || _tmux_mcp_enrol
  _tmux_mcp_entries
  earlier=${entry#*$'\1'} text=${earlier#*$'\1'} text=${text%$'\n'}
  if [[ ! $text || ! -o history ]] || ! { ((_tmux_mcp_saved == number && number != _tmux_mcp_seen)) || _tmux_mcp_was_added; }; then
    verdict=2
  elif [[ ${HISTCONTROL-}${HISTIGNORE-} == *tmux_mcp_dups* && $earlier == "$text"$'\n'*([ 0-9*])$'\1'* ]]; then
    ((_tmux_mcp_verdict & 1)) || verdict=$((1 + 4 * (number - 1)))
  fi
  # bash-preexec takes `ignorespace` out of HISTCONTROL.
  [[ $text != ' '* || ! ${preexec_functions+set} ]] || ((verdict |= 2))
  [[ ${HISTFILE-} == "$_tmux_mcp_file" || ${HISTFILE:-/dev/null} != /dev/null ]] || ((verdict |= 2))
  builtin printf '(_tmux_mcp_seen=%s)*0+%s' "$number" "$verdict"

  [[ $_tmux_mcp_job == "$_tmux_mcp_token" && -e $_tmux_mcp_notes/about ]] || return 0
  # Pasted lines share one prompt. Its note ends before the first hidden one.
  if ((verdict & 2 || _tmux_mcp_verdict & 2)); then
    [[ -e $note && ! -s $note.end ]] || return 0
    builtin echo "$1" >>"$note.end"
    _tmux_mcp_mark "$_tmux_mcp_token" "E$1"
  elif [[ -e $note ]]; then
    builtin printf '\n%s' "$text" >>"$note.more"
  else
    IFS= builtin read -r log <"$_tmux_mcp_notes/log"
    : >>"$note.end"
    builtin printf '%s\0' bash "$log" "$PWD" "$text" >>"$note"
  fi
}

fi
fi
