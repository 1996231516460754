note_command() { print -r -- "$1" >>|~/preexec.log }
preexec_functions+=(note_command)
