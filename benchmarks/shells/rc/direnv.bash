echo 'export PROJECT=here' >~/.envrc
direnv allow ~
eval "$(direnv hook bash)"
