# What `shell-init` adds to the hooks in fish: a note of each typed line. backends/logs/notes.py describes the files.

if status is-interactive; and test -n "$TMUX"; and test -n "$TMUX_PANE"; and test -O "$HOME"
@HOOKS@
if test @KEEP@ -gt 0

set -g _tmux_mcp_notes @HOME@
test -n "$_tmux_mcp_notes"; or set _tmux_mcp_notes $HOME/.local/state/tmux-mcp/output
set _tmux_mcp_notes $_tmux_mcp_notes/shell-$_tmux_mcp_id

# fish cannot put a job in the background without changing $last_pid, so `sh` does that.
function _tmux_mcp_enrol
  /bin/sh -c "/bin/sh -c \"\$@\" $argv" sh @ENROL@ sh $_tmux_mcp_notes @KEEP@ "$_tmux_mcp_outer" @WRITER@ @SIFT@ @TIDY@ </dev/null >/dev/null 2>&1
end

function _tmux_mcp_on_prompt
  if test "$_tmux_mcp_enrolled" != $_tmux_mcp_id
    set -g _tmux_mcp_enrolled $_tmux_mcp_id
    set -g _tmux_mcp_outer "$TMUX_MCP_PROMPT"
    if string match -q -- {$fish_pid}x'*' $_tmux_mcp_outer
      _tmux_mcp_mark $_tmux_mcp_outer E
    else if test -n $_tmux_mcp_outer
      _tmux_mcp_mark {$_tmux_mcp_outer}i W
    end
  end
  set -gx TMUX_MCP_PROMPT $_tmux_mcp_token
  set -l log
  test -s $_tmux_mcp_notes/log; and read log <$_tmux_mcp_notes/log
  test -p "$log/alive"; or test -e $_tmux_mcp_notes/off; or _tmux_mcp_enrol '&'
end

# A comment counts too, as it would seem to have the status of the command before.
function _tmux_mcp_is_hidden
  string match -q -- ' *' $argv[1]; or test -n "$fish_private_mode"; and return
  string match -qr -- '^(\s*+#.*+)++\s*$' $argv[1]; and return
  set -q fish_history; and test -z "$fish_history"; and return
  functions -q fish_should_add_to_history; and not fish_should_add_to_history $argv[1]
end

function _tmux_mcp_on_start
  test "$_tmux_mcp_job" = "$_tmux_mcp_token"; and test -n "$argv[1]"; and not _tmux_mcp_is_hidden $argv[1]; or return 0
  test -e $_tmux_mcp_notes/about; or test -e $_tmux_mcp_notes/off; or _tmux_mcp_enrol
  test -e $_tmux_mcp_notes/about; and test -w $_tmux_mcp_notes; or return 0
  set -l note $_tmux_mcp_notes/$_tmux_mcp_count
  set -l log
  test -s $_tmux_mcp_notes/log; and read log <$_tmux_mcp_notes/log
  set -g _tmux_mcp_receipt $note.end
  true >>$note.end
  builtin printf '%s\0' fish "$log" $PWD $argv[1] >>$note 2>/dev/null
end

end
end
