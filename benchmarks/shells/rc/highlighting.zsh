source /usr/share/zsh-syntax-highlighting/zsh-syntax-highlighting.zsh
