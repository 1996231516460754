function note_command --on-event fish_preexec
  printf '%s\n' $argv >>~/preexec.log
end
