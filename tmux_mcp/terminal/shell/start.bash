# Read in place of the person's start-up files: reads them as bash would have, then loads the hooks.
# It is one block, so that it is parsed before they define any alias. `&& :` keeps their `set -e` from ending the shell.
{
  if shopt -q login_shell; then
    # Undoes what came with POSIX mode.
    set +o posix
    shopt -u inherit_errexit shift_verbose 2>/dev/null
    if [[ ${_tmux_mcp_theirs+set} ]]; then ENV=$_tmux_mcp_theirs; else unset ENV; fi
    unset _tmux_mcp_theirs
    [[ ${HISTFILE-} != ~/.sh_history || ${HISTFILE@a} == *x* ]] || HISTFILE=~/.bash_history
    [[ ${MAILCHECK-} != 600 || ${MAILCHECK@a} == *x* ]] || MAILCHECK=60

    if [[ -e /etc/profile ]]; then . /etc/profile && :; fi
    if [[ -e ~/.bash_profile ]]; then . ~/.bash_profile && :
    elif [[ -e ~/.bash_login ]]; then . ~/.bash_login && :
    elif [[ -e ~/.profile ]]; then . ~/.profile && :
    fi
  elif [[ -e ~/.bashrc ]]; then . ~/.bashrc && :
  fi
  @HOOKS@
}
