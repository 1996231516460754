# Has an interactive bash report its prompts and commands, and take a command at a private key. hooks.py has the protocol.
# Nothing here may fail as a command, as the person may have `set -e` or an ERR trap.

# PS0 came with 4.4.
if [[ $- == *i* ]] && ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) && [[ -o emacs || -o vi ]] &&
  builtin export -n PROMPT_COMMAND && [[ ${PROMPT_COMMAND[0]+${PROMPT_COMMAND[0]@a}} != *r* ]]; then

# An id that `set -a` passed down is another shell's.
if [[ ${_tmux_mcp_id-} != "$$"x* ]]; then
  _tmux_mcp_id=$$x$RANDOM$RANDOM _tmux_mcp_count=0 _tmux_mcp_job= _tmux_mcp_token= _tmux_mcp_receipt= _tmux_mcp_undo=
  _tmux_mcp_more=0 _tmux_mcp_next_key=?
fi

_tmux_mcp_mark() { builtin printf '\e]7770;<%s:%s>\a' "$@" >/dev/tty || :; }
_tmux_mcp_status() { return "$1"; }

_tmux_mcp_report_end() {
  if [[ -e $_tmux_mcp_receipt ]]; then builtin printf %s "$1" >>"$_tmux_mcp_receipt" || :; fi
  if [[ $_tmux_mcp_job ]]; then _tmux_mcp_mark "$_tmux_mcp_job" "D${PWD##*[[:cntrl:]]*}" "$_tmux_mcp_job" "E$1"; fi
  _tmux_mcp_job= _tmux_mcp_receipt=
}

_tmux_mcp_next_prompt() {
  _tmux_mcp_report_end "$1"
  _tmux_mcp_token=${_tmux_mcp_id}_$((++_tmux_mcp_count)) _tmux_mcp_more=0
  _tmux_mcp_job=$_tmux_mcp_token
  _tmux_mcp_repair
  if builtin declare -F _tmux_mcp_on_prompt >/dev/null; then _tmux_mcp_on_prompt; fi
  _tmux_mcp_mark "$_tmux_mcp_token" "P1,bash,${PWD##*[[:cntrl:]]*}"
  if [[ $_tmux_mcp_undo ]]; then builtin eval "_tmux_mcp_undo=; $_tmux_mcp_undo"; fi
}

# The first thing in PROMPT_COMMAND. The alias on the line after it gives the person's hooks $?, $_ and PIPESTATUS back.
_tmux_mcp_prompt() {
  local code=$? codes=("${PIPESTATUS[@]}") again
  _tmux_mcp_argument=$1 _tmux_mcp_has_begun=1
  _tmux_mcp_next_prompt "$code"
  ((${#codes[@]} > 1)) || codes=("$code")
  builtin printf -v again '|_tmux_mcp_status %s "$_"' "${codes[@]}"
  ((code == 0)) || again+='&&:'
  builtin alias _tmux_mcp_again="{ : \"\$_tmux_mcp_argument\";${again#|};} 2>/dev/null"
  _tmux_mcp_code=$code
}
function _tmux_mcp_again { return "${_tmux_mcp_code-0}"; }

# Puts the hooks back where a start-up file or a theme has replaced them.
# The call has a line to itself, as only then does bash-preexec know it for a part of the prompt.
_tmux_mcp_first=$'{\n_tmux_mcp_prompt "$_"\n} 2>/dev/null\n_tmux_mcp_again'
_tmux_mcp_final=$'{ _tmux_mcp_settle && :\n} 2>/dev/null'
_tmux_mcp_arrange() {
  local part parts=()
  for part in "${PROMPT_COMMAND[@]}"; do
    part=${part//"$_tmux_mcp_first"/:} part=${part//"$_tmux_mcp_final"/:} part=${part#:$'\n'} part=${part%$'\n':}
    [[ $part == : ]] || parts+=("${part//$'\n:\n'/$'\n'}")
  done
  parts[0]=$_tmux_mcp_first${parts[0]:+$'\n'${parts[0]}}
  if [[ ${parts[-1]} == *__bp_interactive_mode ]]; then  # bash-preexec takes whatever follows this for a command
    parts[-1]=${parts[-1]%__bp_interactive_mode}$'\n'$_tmux_mcp_final$'\n__bp_interactive_mode'
  elif [[ ${__bp_install_string-} && ${parts[-1]} == *"$__bp_install_string" ]]; then  # and so with this, at first
    parts[-1]=${parts[-1]%"$__bp_install_string"}$'\n'$_tmux_mcp_final$'\n'$__bp_install_string
  elif ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then  # a part of its own outlasts a plain assignment
    parts+=("$_tmux_mcp_final")
  else
    parts[0]+=$'\n'$_tmux_mcp_final
  fi
  if ((${#parts[@]} > 1)); then PROMPT_COMMAND=("${parts[@]}"); else PROMPT_COMMAND=${parts[0]}; fi
  _tmux_mcp_arranged=${PROMPT_COMMAND[*]}
}
_tmux_mcp_repair() {
  local more='${PWD:0:(_tmux_mcp_more=1)*0}' IFS=' '
  [[ ${PROMPT_COMMAND[*]-} == "${_tmux_mcp_arranged-?}" ]] || _tmux_mcp_arrange
  builtin export -n PROMPT_COMMAND
  builtin shopt -q promptvars || return 0
  [[ ${PS2-} == *"$more"* ]] || PS2=${PS2-}$more
  # What bash-preexec's functions print is not the command's.
  if [[ ${preexec_functions+set} && ${preexec_functions[*]} != _tmux_mcp_pause*_tmux_mcp_resume ]]; then
    preexec_functions=(_tmux_mcp_pause ${preexec_functions[@]/#_tmux_mcp_*} _tmux_mcp_resume)
  fi
}

# The last thing in PROMPT_COMMAND, as themes set PS0 there. Once the prompt is drawn, bash holds on to that string.
_tmux_mcp_ps0_head='\e]7770;<${_tmux_mcp_job-}:W>\a' _tmux_mcp_ps0_tail='\e]7770;<${_tmux_mcp_job-}:S$?>\a${_tmux_mcp_ps0-}'
_tmux_mcp_settle() {
  local code=$? theirs=${PS0-}
  [[ ${_tmux_mcp_has_begun-} ]] || _tmux_mcp_next_prompt "$code"
  _tmux_mcp_has_begun=
  if [[ $theirs != "$_tmux_mcp_ps0_head"*"$_tmux_mcp_ps0_tail" ]] && builtin shopt -q promptvars; then
    theirs=${theirs//"$_tmux_mcp_ps0_head"/}
    PS0=$_tmux_mcp_ps0_head${theirs//"$_tmux_mcp_ps0_tail"/}$_tmux_mcp_ps0_tail
  fi
  _tmux_mcp_repair
  return "$code"
}
_tmux_mcp_pause() { _tmux_mcp_mark "$_tmux_mcp_job" W; }
_tmux_mcp_resume() { _tmux_mcp_mark "$_tmux_mcp_job" S; }

# Sets `state` to what stands on the line. $1 is the last command's status.
_tmux_mcp_inspect() {
  state=ok
  [[ ${PS2-} == *_tmux_mcp_more* ]] || state=unsure
  if [[ ${PROMPT_COMMAND-} != *"$_tmux_mcp_first"* ]]; then
    state=unsure
    _tmux_mcp_next_prompt "$1"
  fi
  _tmux_mcp_repair
  ((_tmux_mcp_more == 0)) || state=more
  [[ ! $READLINE_LINE ]] || state=text
  builtin unset _tmux_mcp_last
}

_tmux_mcp_ask() {
  local code=$? state
  _tmux_mcp_inspect "$code"
  _tmux_mcp_mark "$_tmux_mcp_token" "P1,bash,${PWD##*[[:cntrl:]]*}" "$_tmux_mcp_token" "Q$state"
}

# Binds the key that follows a request: to the person's own Enter, or to nothing.
_tmux_mcp_then() {
  local keymap
  [[ $_tmux_mcp_next_key != "$1" ]] || return 0
  _tmux_mcp_next_key=$1
  for keymap in emacs vi-insert vi-command; do builtin bind -m "$keymap" "\"\\C-^;\": \"$1\""; done
}

# Descriptor 3 is the shell's own stderr, where PS0 goes. Before 5.1, each line of a text ends with a prompt hook.
_tmux_mcp_can_type() {
  [[ -t 1 && -t 3 && ${PS0-} == *"$_tmux_mcp_ps0_tail"* ]] && builtin shopt -q promptvars || return
  [[ $1 != *$'\n'* ]] || ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) || return
  [[ $2 != *c* ]] || (builtin eval "builtin exit 0; if false; then $1"$'\nfi')
}

_tmux_mcp_run() {
  local code=$? state token job flags receipt left text
  IFS=, builtin read -r -t 5 -d '~' token job flags receipt left text || token=
  [[ ! $left ]] || builtin printf %b "$left" >/dev/tty
  builtin printf -v text %b "$text"
  _tmux_mcp_inspect "$code"
  [[ $token == "$_tmux_mcp_token" ]] || state=stale
  [[ $state != unsure ]] || state=ok
  [[ $state != ok || $flags == *s* ]] || _tmux_mcp_can_type "$text" "$flags" || state=script
  _tmux_mcp_mark "$job" "Q$state"
  if [[ $state != ok ]]; then
    _tmux_mcp_then ''
    return 0
  fi

  READLINE_LINE=$text READLINE_POINT=${#text}
  _tmux_mcp_then '\C-m'
  if [[ $text == *'!'* || $text == ^* || $text == *$'\n^'* ]]; then
    if [[ ${histchars+set} ]]; then _tmux_mcp_undo+="histchars=${histchars@Q};"; else _tmux_mcp_undo+='unset histchars;'; fi
    histchars=
  fi
  if [[ $flags == *s* ]]; then
    _tmux_mcp_job=script
    return 0
  fi
  _tmux_mcp_job=$job
  builtin printf -v _tmux_mcp_receipt %b "$receipt"
  _tmux_mcp_mark "$job" W

  # A failing command must not end the shell, and `set -e` lasts only if the person chose it.
  if [[ $- == *e* && $flags != *e* ]]; then _tmux_mcp_undo+='set -e;'; else _tmux_mcp_undo+='set +e;'; fi
  set +e
  local word IFS=$' \t\n'
  for word in ${text//[^[:alnum:]_.:+-]/ }; do
    if [[ $word == . || $word == source || $word == eval ]] || builtin declare -F -- "$word" >/dev/null; then
      [[ $- == *E* ]] || _tmux_mcp_guarded='set +E'
      _tmux_mcp_guarded=${_tmux_mcp_guarded-:}
      set -E
      break
    fi
  done
}

# A sourced file or a function may have `set -e` or `exit`. They then end the command, and not the shell.
# This is a call of its own, as a function sees the ERR trap only if `set -E` was on when it was called.
_tmux_mcp_guard() {
  [[ ${_tmux_mcp_guarded-} ]] || return 0
  local own=$(builtin trap -p ERR)
  builtin eval "set -- $own"
  _tmux_mcp_own_trap=${3-}
  builtin trap '{ _tmux_mcp_failed "$_";} 3>&2 2>/dev/null' ERR
  _tmux_mcp_undo+="[[ \$(trap -p ERR) != *_tmux_mcp_failed* ]] || ${own:-trap - ERR}; $_tmux_mcp_guarded;"
  _tmux_mcp_undo+='unset _tmux_mcp_guarded _tmux_mcp_own_trap;'
  if ! builtin shopt -qo posix && ! builtin declare -F exit >/dev/null; then
    builtin eval 'function exit { local code=${1-$?}; _tmux_mcp_is_guarding || builtin exit "$code"; _tmux_mcp_abort "$code"; }'
    _tmux_mcp_undo+='unset -f exit;'
  fi
}
_tmux_mcp_failed() {
  local code=$? callers=${FUNCNAME[*]:1}
  # The person's own trap fires where it would have without our `set -E`.
  if [[ $_tmux_mcp_guarded == : ]] || [[ $BASHPID == "$$" && ${callers//source/} != *[!\ ]* ]]; then
    _tmux_mcp_status "$code" && :
    builtin eval "$_tmux_mcp_own_trap" 2>&3 3>&-
  fi
  [[ $- != *e* ]] || ! _tmux_mcp_is_guarding || _tmux_mcp_abort "$code"
}
# With both prompt hooks gone, nothing would have ended the guard.
_tmux_mcp_is_guarding() { [[ $BASHPID == "$$" && ${PROMPT_COMMAND[*]-} == *_tmux_mcp_* ]]; }
_tmux_mcp_abort() {
  set +e
  _tmux_mcp_report_end "$(($1 & 255))"
  builtin kill -INT $$
}

# The last argument keeps $_ as it was.
for _tmux_mcp_keymap in emacs vi-insert vi-command; do
  builtin bind -m "$_tmux_mcp_keymap" -x '"\C-^,": { _tmux_mcp_ask "${_tmux_mcp_last-$_}";} 2>/dev/null'
  builtin bind -m "$_tmux_mcp_keymap" -x '"\C-^=": { _tmux_mcp_run "${_tmux_mcp_last-$_}"; _tmux_mcp_guard "$_";} 3>&2 2>/dev/null'
done
builtin unset _tmux_mcp_keymap
_tmux_mcp_repair

# This trap comes at the end of each sourced file.
# It would also come as bash-preexec installs itself, which would take it for the first command.
[[ ${PROMPT_COMMAND[*]} == *__bp_install* || $(builtin trap -p RETURN) ]] || builtin trap '{ _tmux_mcp_repair "$_";} 2>/dev/null' RETURN

fi
