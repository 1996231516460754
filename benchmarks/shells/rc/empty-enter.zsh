# Enter on an empty line runs a command.
enter() { [[ -n $BUFFER || $CONTEXT != start ]] || BUFFER='echo empty'; zle .accept-line }
zle -N accept-line enter
