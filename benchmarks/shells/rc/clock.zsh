# A right prompt that is drawn again every second.
RPS1='%D{%H:%M:%S}' TMOUT=1
TRAPALRM() { zle && zle reset-prompt }
