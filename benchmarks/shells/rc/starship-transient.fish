starship init fish | source
enable_transience
