# What `shell-init` adds to the hooks in zsh: a note of each typed line. backends/logs/notes.py describes the files.

if [[ -o interactive && -n ${TMUX-} && -n ${TMUX_PANE-} && -O ${HOME-} ]]; then
@HOOKS@
if [[ ${_tmux_mcp_id-} == $$x* ]] && (( @KEEP@ )); then

typeset -g _tmux_mcp_home=@HOME@
typeset -g _tmux_mcp_notes="${_tmux_mcp_home:-$HOME/.local/state/tmux-mcp/output}/shell-$_tmux_mcp_id"

# The rest of the rc file may assign precmd_functions.
_tmux_mcp_rescue() { [[ -n $_tmux_mcp_token ]] || _tmux_mcp_next_prompt 0 2>/dev/null }
builtin sched +0 _tmux_mcp_rescue

_tmux_mcp_enrol() {
  /bin/sh -c @ENROL@ sh "$_tmux_mcp_notes" @KEEP@ "${_tmux_mcp_outer-}" @WRITER@ @SIFT@ @TIDY@ </dev/null >/dev/null 2>&1
}

_tmux_mcp_on_prompt() {
  builtin emulate -L zsh
  local log name
  if [[ $_tmux_mcp_enrolled != $_tmux_mcp_id ]]; then
    typeset -g _tmux_mcp_enrolled=$_tmux_mcp_id _tmux_mcp_outer=$TMUX_MCP_PROMPT _tmux_mcp_file=$HISTFILE
    if [[ $_tmux_mcp_outer == $$x* ]]; then
      _tmux_mcp_mark $_tmux_mcp_outer E
    elif [[ -n $_tmux_mcp_outer ]]; then
      _tmux_mcp_mark ${_tmux_mcp_outer}i W
    fi
    _tmux_mcp_enrol &!
  else
    [[ ! -s $_tmux_mcp_notes/log ]] || IFS= builtin read -r log <$_tmux_mcp_notes/log || :
    # The subshell keeps $! as it was.
    [[ -p $log/alive || -e $_tmux_mcp_notes/off ]] || ( _tmux_mcp_enrol &! )
  fi
  typeset -gx TMUX_MCP_PROMPT=$_tmux_mcp_token
  typeset -g _tmux_mcp_hidden=

  # zsh tells nobody what these hooks answered, and calling them again would repeat what they do.
  for name in zshaddhistory $zshaddhistory_functions; do
    [[ $functions[$name] != *'builtin autoload -X'* ]] || builtin autoload +X $name
    [[ -z $functions[$name] || $functions[$name] == *_tmux_mcp_hidden* ]] ||
      functions[$name]=$'{\n'$functions[$name]$'\n} always { (( ! $? )) || _tmux_mcp_hidden=1 }'
  done
}

# With the person's own options, which say what is hidden.
_tmux_mcp_is_hidden() {
  local word="${1%%[[:space:]]*}"
  [[ -n ${_tmux_mcp_hidden-1} || -z $1 ]] ||
    [[ -o histignorespace && ( $1 == ' '* || ${aliases[$word]-} == ' '* ) ]] ||
    [[ -n ${HISTORY_IGNORE-} && $1 == ${~HISTORY_IGNORE} ]] ||
    [[ -o histnostore && ( $word == history || $word == r || $1 == 'fc -l'* ) ]] ||
    [[ -o histnofunctions && ( $word == function || $word == *'()'* || $1 == "$word ()"* ) ]] ||
    [[ ${HISTFILE-} != "$_tmux_mcp_file" && ${HISTFILE:-/dev/null} == /dev/null ]]
}

_tmux_mcp_on_start() {
  [[ $_tmux_mcp_job == "$_tmux_mcp_token" ]] && ! _tmux_mcp_is_hidden "$1" || return 0
  builtin emulate -L zsh
  local note=$_tmux_mcp_notes/$_tmux_mcp_count log
  [[ -e $_tmux_mcp_notes/about || -e $_tmux_mcp_notes/off ]] || _tmux_mcp_enrol || :
  [[ -e $_tmux_mcp_notes/about ]] || return 0
  IFS= builtin read -r log <$_tmux_mcp_notes/log || :
  _tmux_mcp_receipt=$note.end
  { : >>$note.end && builtin printf '%s\0' zsh "$log" "$PWD" "$1" >>$note } || :
}

fi
fi
