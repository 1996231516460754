starship init fish | source
