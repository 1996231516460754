precmd() { sleep 0.2 }
