KITTY_SHELL_INTEGRATION=enabled
autoload -Uz /usr/lib/kitty/shell-integration/zsh/kitty-integration
kitty-integration
