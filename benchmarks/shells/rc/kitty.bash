KITTY_SHELL_INTEGRATION=enabled
source /usr/lib/kitty/shell-integration/bash/kitty.bash
