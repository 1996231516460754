source /usr/share/zsh-autosuggestions/zsh-autosuggestions.zsh
