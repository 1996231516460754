eval "$(starship init bash)"
