# Each command is announced by a PS0 that is set afresh at each prompt.
announce() { PS0='started\n$(history 1 >>~/preexec.log)'; }
PROMPT_COMMAND=announce
