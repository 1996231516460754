shopt -s histappend histverify
HISTCONTROL=ignoreboth:erasedups
PROMPT_COMMAND='history -a; history -c; history -r'
