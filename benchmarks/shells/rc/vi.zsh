bindkey -v
