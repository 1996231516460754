# An opening bracket brings its closing one, which typing then steps over.
typeset -A closing=('{' '}' '(' ')' '[' ']')
open_pair() { LBUFFER+=$KEYS RBUFFER=$closing[$KEYS]$RBUFFER }
close_pair() { if [[ $RBUFFER[1] == "$KEYS" ]]; then ((++CURSOR)); else LBUFFER+=$KEYS; fi }
zle -N open_pair
zle -N close_pair
for key in ${(k)closing}; do bindkey $key open_pair $closing[$key] close_pair; done
