PS1=$'%K{blue} %~ %k%F{blue}\xee\x82\xb0%f '
