# Has an interactive zsh report its prompts and commands, and take a command at a private key. hooks.py has the protocol.

if [[ -o interactive && -o zle ]] && builtin zmodload zsh/zle zsh/parameter zsh/sched 2>/dev/null; then

# An id that `allexport` passed down is another shell's.
if [[ ${_tmux_mcp_id-} != $$x* ]]; then
  typeset -g _tmux_mcp_id=$$x$RANDOM$RANDOM _tmux_mcp_count=0 _tmux_mcp_job= _tmux_mcp_token= _tmux_mcp_receipt=
  typeset -g _tmux_mcp_undo= _tmux_mcp_parsed= _tmux_mcp_eol= _tmux_mcp_errexit= _tmux_mcp_guarded=
fi

_tmux_mcp_mark() { builtin printf '\e]7770;<%s:%s>\a' "$@" >/dev/tty || : }
_tmux_mcp_status() { return $1 }

_tmux_mcp_report_end() {
  builtin emulate -L zsh
  [[ ! -e $_tmux_mcp_receipt ]] || { builtin printf %s $1 >>$_tmux_mcp_receipt } 2>/dev/null
  [[ -z $_tmux_mcp_job ]] || _tmux_mcp_mark $_tmux_mcp_job "D${PWD##*[[:cntrl:]]*}" $_tmux_mcp_job E$1
  _tmux_mcp_job= _tmux_mcp_receipt=
}

_tmux_mcp_next_prompt() {
  builtin emulate -L zsh
  _tmux_mcp_report_end $1
  [[ -z $_tmux_mcp_eol ]] || PROMPT_EOL_MARK=${${PROMPT_EOL_MARK-}/$_tmux_mcp_eol}
  _tmux_mcp_token=${_tmux_mcp_id}_$((++_tmux_mcp_count)) _tmux_mcp_eol=
  _tmux_mcp_job=$_tmux_mcp_token
  _tmux_mcp_repair
  (( ! $+functions[_tmux_mcp_on_prompt] )) || _tmux_mcp_on_prompt
  _tmux_mcp_mark $_tmux_mcp_token "P1,zsh,${PWD##*[[:cntrl:]]*}"
}

# The two hooks have no `emulate -L`, as the options and traps that they set must last.
_tmux_mcp_prompt() {
  { _tmux_mcp_next_prompt $?; builtin eval "$_tmux_mcp_parsed$_tmux_mcp_undo" } 2>/dev/null
  _tmux_mcp_parsed= _tmux_mcp_undo=
}

_tmux_mcp_start() {
  local code=$?
  {
    builtin eval "$_tmux_mcp_parsed"
    _tmux_mcp_parsed=
    [[ -z $_tmux_mcp_guarded ]] || _tmux_mcp_guard
    # zsh marks an unfinished last line before any hook runs, so the end goes into that mark.
    _tmux_mcp_eol=$'%{\e]7770;<'$_tmux_mcp_job$':D%/>\a\e]7770;<'$_tmux_mcp_job$':E%?>\a%}'
    typeset -g +x PROMPT_EOL_MARK="$_tmux_mcp_eol${PROMPT_EOL_MARK-%B%S%#%s%b}"
    if builtin typeset -f _tmux_mcp_on_start >/dev/null; then _tmux_mcp_on_start "$1"; fi
    _tmux_mcp_mark "$_tmux_mcp_job" "S$code"
  } 2>/dev/null
}

# Puts the hooks back where a start-up file or a plugin has replaced them.
_tmux_mcp_repair() {
  builtin emulate -L zsh
  typeset -ga precmd_functions preexec_functions
  precmd_functions=(_tmux_mcp_prompt ${precmd_functions:#_tmux_mcp_prompt})
  preexec_functions=(${preexec_functions:#_tmux_mcp_start} _tmux_mcp_start)
  local keymap
  for keymap in main emacs viins vicmd; do
    builtin bindkey -M $keymap '^^,' _tmux_mcp_ask '^^=' _tmux_mcp_run
  done
}

# Sets `state` to what stands on the line.
_tmux_mcp_inspect() {
  builtin emulate -L zsh
  state=ok
  [[ $CONTEXT == start ]] || state=more
  [[ -z $BUFFER ]] || state=text
  if [[ $state == ok ]] && (( ! $precmd_functions[(I)_tmux_mcp_prompt] )); then _tmux_mcp_next_prompt $1; fi
  [[ $preexec_functions[-1] == _tmux_mcp_start ]] || _tmux_mcp_repair
}

_tmux_mcp_ask() {
  local code=$? state
  {
    _tmux_mcp_inspect "$code"
    _tmux_mcp_mark "$_tmux_mcp_token" "P1,zsh,${PWD##*[[:cntrl:]]*}" "$_tmux_mcp_token" "Q$state"
  } 2>/dev/null
}

# The text is whole if a word on the line after it is a command of its own.
_tmux_mcp_is_whole() {
  builtin setopt localoptions interactivecomments noksharrays
  functions[_tmux_mcp_trial]=$1$'\n_tmux_mcp_after'
  local parsed=${functions[_tmux_mcp_trial]-}
  builtin unset -f _tmux_mcp_trial
  [[ $parsed == *$'\n\t_tmux_mcp_after' ]]
}

# Reads a request and puts its text on the line. Sets `job` and `flags`, and fails unless the line is to be entered.
_tmux_mcp_take() {
  local request state text
  builtin zle .bracketed-paste request
  builtin set -- "$1" "${(@s:,:)request}"
  (( $# == 7 )) || return
  job=$3 flags=$4
  text=${(g::)7}
  _tmux_mcp_inspect "$1"
  [[ $2 == "$_tmux_mcp_token" ]] || state=stale
  if [[ $state == ok ]]; then
    BUFFER=$text
    if [[ $flags != *s* ]] && ! { [[ $BUFFER == "$text" && -t 1 && -t 3 ]] && _tmux_mcp_is_whole "$text" }; then
      BUFFER= state=script
    fi
  fi
  _tmux_mcp_mark "$job" "Q$state"
  [[ $state == ok ]] || return
  CURSOR=${#BUFFER}
  [[ $flags == *s* ]] || _tmux_mcp_receipt=${(g::)5}
}

_tmux_mcp_run() {
  local code=$? job flags option
  {
    _tmux_mcp_take "$code" || return 0

    # The line is read as a script would be, and the options come back before it runs.
    for option in nointeractivecomments correct correctall; do
      if [[ -o $option ]]; then builtin unsetopt $option; _tmux_mcp_parsed+="builtin setopt $option;"; fi
    done
    _tmux_mcp_parsed+="histchars=${(q)histchars};" histchars=$'\1\2#'
    if [[ $flags == *s* ]]; then
      _tmux_mcp_job=script
      builtin eval @MUTE@
    else
      _tmux_mcp_job=$job
      _tmux_mcp_mark "$job" W

      # A failing command must not end the shell, and `set -e` lasts only if the person chose it.
      if [[ -o errexit && $flags != *e* ]]; then _tmux_mcp_undo+='set -e;'; else _tmux_mcp_undo+='set +e;'; fi
      set +e
      for option in ${=BUFFER//[^[:alnum:]_.:+-]/ }; do
        if [[ $option == (.|source|eval) ]] || builtin typeset +f -- "$option" >/dev/null; then _tmux_mcp_guarded=1; break; fi
      done
    fi
    builtin zle -U $'\r'
  } 3>&2 2>/dev/null
}

# A sourced file or a function may have `set -e` or `exit`. They then end the command, and not the shell.
_tmux_mcp_guard() {
  _tmux_mcp_guarded=
  builtin sched +0 _tmux_mcp_revive
  _tmux_mcp_save_trap "$(builtin trap)"
  TRAPZERR() {
    local code=$?
    _tmux_mcp_status "$code" && :
    builtin eval "$_tmux_mcp_own_trap"
    [[ -o errexit ]] && (( ! ZSH_SUBSHELL )) || return 0
    _tmux_mcp_abort "$code"
  }
  if ! builtin typeset -f exit >/dev/null; then
    function exit { local code=${1-$?}; (( ! ZSH_SUBSHELL )) || builtin exit "$code"; _tmux_mcp_abort "$code" }
    _tmux_mcp_undo+='unset -f exit;'
  fi
}
# Runs before the next prompt, even if the command has replaced all hooks.
_tmux_mcp_revive() { local code=$?; [[ -n $_tmux_mcp_undo ]] || return 0; _tmux_mcp_status $code && :; _tmux_mcp_prompt }
_tmux_mcp_save_trap() {
  builtin emulate -L zsh
  local words=(${(z)1}) again='unset -f TRAPZERR'
  local name=${words[(I)(Z|)ERR]}
  typeset -g _tmux_mcp_own_trap=${functions[TRAPZERR]-${functions[TRAPERR]-}}
  if [[ -n $_tmux_mcp_own_trap ]]; then
    again="functions[TRAPZERR]=${(q)_tmux_mcp_own_trap}"
  elif (( name > 1 )); then
    _tmux_mcp_own_trap=${(Q)words[name-1]} again="builtin trap -- $words[name-1] ERR"
  fi
  _tmux_mcp_undo+='[[ ${functions[TRAPZERR]-} != *_tmux_mcp_abort* ]] || '$again';'
}
_tmux_mcp_abort() {
  set +e
  _tmux_mcp_report_end "$(($1 & 255))"
  builtin kill -INT $$
}

builtin zle -N _tmux_mcp_ask
builtin zle -N _tmux_mcp_run
_tmux_mcp_repair

fi
