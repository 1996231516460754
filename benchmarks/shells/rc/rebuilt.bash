# The prompts are set afresh each time, from the last command's status.
set_prompts() { PS1="[$?] \w\n\$ " PS2='… '; }
PROMPT_COMMAND=set_prompts
