# A prompt of two lines that shrinks to one on Enter.
full_prompt() { PS1=$'%~ on main\n❯ ' }
short_prompt() { PS1='› '; zle .reset-prompt }
precmd_functions+=(full_prompt)
zle -N zle-line-finish short_prompt
