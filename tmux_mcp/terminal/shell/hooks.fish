# Has an interactive fish report its prompts and commands, and take a command at a private key. hooks.py has the protocol.

if status is-interactive

if not string match -q -- {$fish_pid}x'*' "$_tmux_mcp_id"
  set -g _tmux_mcp_id {$fish_pid}x(random)(random)
  set -g _tmux_mcp_count 0
  set -g _tmux_mcp_job
end

function _tmux_mcp_mark
  builtin printf '\e]7770;<%s:%s>\a' $argv >/dev/tty
end

function _tmux_mcp_status
  return $argv[1]
end

function _tmux_mcp_note_folder --on-variable PWD
  set -g _tmux_mcp_folder $PWD
  string match -qr '[[:cntrl:]]' -- $PWD; and set _tmux_mcp_folder ''
end
_tmux_mcp_note_folder

# fish leaves $status as it was when Ctrl-Z stops a job, so the stopped jobs are counted.
function _tmux_mcp_stopped
  set -lx LC_ALL C
  jobs | string match -r '^\d+\t.*\tstopped\t' | count
end

function _tmux_mcp_report_end --on-event fish_postexec
  set -l code $status
  set -q _tmux_mcp_job[1] _tmux_mcp_were_stopped[1]; or return
  # Only a next prompt shows that `exit` has not ended the shell.
  string match -qr '^\s*exit[;\s]*$' -- "$argv"; and return
  jobs -q; and test (_tmux_mcp_stopped) -gt $_tmux_mcp_were_stopped; and set code 148
  test -e "$_tmux_mcp_receipt"; and builtin printf %s $code >>$_tmux_mcp_receipt
  _tmux_mcp_mark $_tmux_mcp_job D$_tmux_mcp_folder $_tmux_mcp_job E$code
  set -g _tmux_mcp_job
  set -g _tmux_mcp_receipt
  set -e _tmux_mcp_were_stopped
end

function _tmux_mcp_prompt --on-event fish_prompt
  _tmux_mcp_report_end
  set -e _tmux_mcp_is_running
  set -g _tmux_mcp_count (math $_tmux_mcp_count + 1)
  set -g _tmux_mcp_token {$_tmux_mcp_id}_$_tmux_mcp_count
  set -g _tmux_mcp_job $_tmux_mcp_token
  _tmux_mcp_repair
  functions -q _tmux_mcp_on_prompt; and _tmux_mcp_on_prompt
  _tmux_mcp_mark $_tmux_mcp_token P1,fish,$_tmux_mcp_folder
end

# Handlers run in the order of their definitions, and this one must be the last.
function _tmux_mcp_repair
  function _tmux_mcp_start --on-event fish_preexec
    set -l code $status
    set -g _tmux_mcp_is_running
    set -g _tmux_mcp_were_stopped 0
    jobs -q; and set _tmux_mcp_were_stopped (_tmux_mcp_stopped)
    if test $_tmux_mcp_were_stopped -gt 0; and string match -qr '^\s*fg\b' -- $argv[1]
      set _tmux_mcp_were_stopped (math $_tmux_mcp_were_stopped - 1)
    end
    functions -q _tmux_mcp_on_start; and _tmux_mcp_on_start $argv[1]
    _tmux_mcp_mark "$_tmux_mcp_job" S$code
  end
  bind --user -M tmux_mcp \~ >/dev/null 2>&1; or _tmux_mcp_bind
end

# A request is typed into the line in a mode of its own, or dropped in one that has no keys for it.
function _tmux_mcp_bind
  for mode in default insert visual replace
    bind -M $mode \c^, _tmux_mcp_ask
    bind -M $mode \c^= _tmux_mcp_open
  end
  bind -M tmux_mcp '' self-insert
  bind -M tmux_mcp \~ _tmux_mcp_run
  bind -M tmux_mcp \cc "commandline ''; set fish_bind_mode \$_tmux_mcp_mode"
  bind -M tmux_mcp_void \~ 'set fish_bind_mode tmux_mcp_then'
  bind -M tmux_mcp_void \cc 'set fish_bind_mode $_tmux_mcp_mode'
  bind -M tmux_mcp_then '' 'set fish_bind_mode $_tmux_mcp_mode'
  bind -M tmux_mcp_then \c^\; 'set fish_bind_mode $_tmux_mcp_mode'
end

# `read` has the same keys as the prompt, but what it gets is no command.
function _tmux_mcp_is_empty
  set -q _tmux_mcp_is_running; and return 1
  set -l rows (commandline)
  not commandline --paging-mode; and test -z "$rows"
end

function _tmux_mcp_ask
  _tmux_mcp_is_empty; and set -l state ok; or set -l state text
  set -q _tmux_mcp_is_running; or _tmux_mcp_mark $_tmux_mcp_token P1,fish,$_tmux_mcp_folder
  _tmux_mcp_mark $_tmux_mcp_token Q$state
end

function _tmux_mcp_open
  set -g _tmux_mcp_mode $fish_bind_mode
  if _tmux_mcp_is_empty
    set fish_bind_mode tmux_mcp
  else
    set fish_bind_mode tmux_mcp_void
    _tmux_mcp_mark $_tmux_mcp_token Qtext
  end
end

function _tmux_mcp_run
  set -l request (commandline | string split ,)
  set -l text (string unescape --style=url -- $request[6] | string collect)
  set -l state ok
  commandline -r -- "$text"
  if test "$request[1]" != $_tmux_mcp_token
    set state stale
  else if not string match -q '*s*' -- $request[3]
    commandline --is-valid 2>/dev/null; and test (commandline | string collect) = "$text"; or set state script
  end
  _tmux_mcp_mark "$request[2]" Q$state
  if test $state != ok
    commandline -r ''
    set fish_bind_mode tmux_mcp_then
    return
  end
  if string match -q '*s*' -- $request[3]
    set -g _tmux_mcp_job script
  else
    set -g _tmux_mcp_job $request[2]
    set -g _tmux_mcp_receipt (string unescape --style=url -- $request[4])
    _tmux_mcp_mark $request[2] W
  end

  # The key that follows does what the person's own Enter does.
  set fish_bind_mode $_tmux_mcp_mode
  set -l enter (bind --user -M $fish_bind_mode \r 2>/dev/null | string replace -r ' (\\\\r|enter|ctrl-m) ' ' \\\\c^\\\\; ')
  if set -q enter[1]
    eval $enter[1]
  else if contains -- "$fish_key_bindings" fish_vi_key_bindings fish_hybrid_key_bindings
    bind -M $fish_bind_mode -m insert \c^\; execute
  else
    bind -M $fish_bind_mode \c^\; execute
  end
end

# What the person's own handlers print after a command is not the command's, so they go behind ours.
for _tmux_mcp_handler in (functions --handlers-type generic | string replace -rf '^fish_postexec\s+' '')
  test $_tmux_mcp_handler = _tmux_mcp_report_end; or functions $_tmux_mcp_handler | source
end
set -e _tmux_mcp_handler
_tmux_mcp_repair

end
