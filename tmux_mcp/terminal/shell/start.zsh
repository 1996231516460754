# Read as .zshenv: puts ZDOTDIR back, so that zsh itself finds the rest of the person's start-up files.

if (( $+_tmux_mcp_theirs )); then ZDOTDIR=$_tmux_mcp_theirs; else unset ZDOTDIR; fi
unset _tmux_mcp_theirs

# The hooks wait for the first prompt, as binding a key now would settle the keymap before their files set EDITOR.
# Unlike a precmd function, a scheduled command is one that no theme replaces.
_tmux_mcp_load() {
  builtin unset -f _tmux_mcp_load
  @HOOKS@
  if [[ -n ${_tmux_mcp_id-} && -z ${_tmux_mcp_token-} ]]; then _tmux_mcp_prompt; fi
}
if zmodload zsh/sched 2>/dev/null; then sched +0 _tmux_mcp_load; fi

if [[ -r ${ZDOTDIR-$HOME}/.zshenv ]]; then source "${ZDOTDIR-$HOME}/.zshenv"; fi
