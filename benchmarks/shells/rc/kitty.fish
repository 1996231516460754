set KITTY_SHELL_INTEGRATION enabled
source /usr/lib/kitty/shell-integration/fish/vendor_conf.d/kitty-shell-integration.fish
