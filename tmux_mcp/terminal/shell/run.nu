# Runs one command in an interactive nushell, between a start marker and an end marker.
# `$env._tmux_mcp` holds the previous command's status. template.py explains the notation; base.py and nushell.py list the values.
# The command is put on the next command line, so the shell parses it, shows its value and records it as if it were typed.

# Behind a relay this script is itself a hook, which must run only once.
$env.config.hooks.pre_prompt = $env.config.hooks.pre_prompt | where {|hook| not (($hook | describe) == string and $hook starts-with '$env._tmux_mcp') }

do --env {
  let previous = $env._tmux_mcp
  hide-env _tmux_mcp
  let others = {|hooks| $hooks | where {|hook| not (($hook | describe) starts-with 'record<tmux_mcp') } }

  # A signal shows as a negative status. A control character in the folder would end its mark early.
  let finish = {|status|
    let code = if $status < 0 { 128 - $status } else { $status } | into string
    try { $code | save --raw --append @RECEIPT@ }
    if $env.PWD !~ '[[:cntrl:]]' { print --no-newline (@FOLDER_MARK@ | str replace %s $env.PWD) }  #unless visible
    print --no-newline (@END_MARK@ | str replace %s $code)
  }
  let start = @START_MARK@ | str replace %s ($previous | math abs | into string)

  print --no-newline (@DISPLAY@ + $start)                                               #if subshell
  do $finish (try { ^$nu.current-exe -c @COMMAND@; 0 } catch {|error| $error.exit_code? | default 1 })  #if subshell
  return  #if subshell

  let end_hook = {tmux_mcp: true, code: {||
    do $finish $env.LAST_EXIT_CODE
    $env.config.hooks.pre_prompt = do $others $env.config.hooks.pre_prompt
  }}
  let start_hook = {tmux_mcp: true, code: {||
    $env.config.hooks.pre_execution = do $others $env.config.hooks.pre_execution
    $env.config.hooks.pre_prompt = [$end_hook] ++ $env.config.hooks.pre_prompt
    print --no-newline $start
    $env.LAST_EXIT_CODE = $previous
  }}
  $env.config.hooks.pre_execution = (do $others $env.config.hooks.pre_execution) ++ [$start_hook]

  # Erase the typed line with every row of its prompt, as the next prompt takes their place.
  let prompt = $env.TRANSIENT_PROMPT_COMMAND? | default { $env.PROMPT_COMMAND? }
  let rows_above = try { (if ($prompt | describe) == closure { do $prompt } else { $prompt } | split row "\n" | length) - 1 } catch { 0 }
  let further_up = if $rows_above > 0 { $"\e[($rows_above)A" } else { '' }
  print --no-newline (@UP_TO_PROMPT@ + $further_up + "\e[2G\e[J\r\e[K")
}

# The typed line puts this on the next command line. From a hook, that would take effect one command too late.
[@LINE@]  #unless subshell
[]        #if subshell
