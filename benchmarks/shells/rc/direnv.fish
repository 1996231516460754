echo 'export PROJECT=here' >~/.envrc
direnv allow ~
direnv hook fish | source
