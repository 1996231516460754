PS1='me@box%% '
HISTFILE=~/.history HISTSIZE=100 SAVEHIST=100
bindkey -e
