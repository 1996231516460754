# Changes "$@", a shell and its options, so that the shell loads the hooks as it starts. Wherever that might change
# which of the person's files it reads, "$@" stays, and the first command brings the hooks.

# Writes the start-up file under the name $1, in a private folder that the file removes as soon as it is read.
_tmux_mcp_write() {
  case ${TMPDIR-} in '' | [!/]* | *[!A-Za-z0-9_./+-]*) _tmux_mcp_folder=/tmp ;; *) _tmux_mcp_folder=$TMPDIR ;; esac
  _tmux_mcp_folder=$(mktemp -d "$_tmux_mcp_folder/tmp.XXXXXXXXXX") || return
  _tmux_mcp_file=$_tmux_mcp_folder/$1
  printf '%s\n' "command rm -rf $_tmux_mcp_folder" @START_UP@ >"$_tmux_mcp_file" && return
  rm -rf "$_tmux_mcp_folder"
  return 1
} 2>/dev/null

# The system's zshenv comes before ours, and may choose ZDOTDIR or turn off all other files.
_tmux_mcp_system_decides() {
  for _tmux_mcp_file in /etc/zshenv /etc/zsh/zshenv /usr/local/etc/zshenv; do
    [ -r "$_tmux_mcp_file" ] || continue
    while read -r _tmux_mcp_line || [ "$_tmux_mcp_line" ]; do
      case ${_tmux_mcp_line%%#*} in *ZDOTDIR* | *[Rr][Cc][Ss]*) return 0 ;; esac
    done <"$_tmux_mcp_file"
  done
  return 1
}

_tmux_mcp_way=@DIALECT@
for _tmux_mcp_word; do
  case $_tmux_mcp_way:$_tmux_mcp_word in
    *:"$1" | *:-i | zsh:-d) ;;
    *:-l | *:--login | *:-il | *:-li) _tmux_mcp_way=$_tmux_mcp_way-login ;;
    *) _tmux_mcp_way= ;;
  esac
done

case $_tmux_mcp_way${POSIXLY_CORRECT+-posix} in
  bash)
    _tmux_mcp_write rc && set -- "$1" --rcfile "$_tmux_mcp_file" ;;
  bash-login)
    # A login shell ignores --rcfile. In POSIX mode it reads ENV and nothing else, except for the bash 3.2 of macOS.
    case $("$1" --version) in *' '[123].[0-9]*'('[0-9]*')-'*) ;; *)
      if _tmux_mcp_write rc; then
        [ -z "${ENV+set}" ] || export _tmux_mcp_theirs="$ENV"
        export ENV="$_tmux_mcp_file"
        set -- "$1" --posix -l
      fi ;;
    esac ;;
  zsh | zsh-login)
    if ! _tmux_mcp_system_decides && _tmux_mcp_write .zshenv; then
      [ -z "${ZDOTDIR+set}" ] || export _tmux_mcp_theirs="$ZDOTDIR"
      export ZDOTDIR="$_tmux_mcp_folder"
    fi ;;
  fish | fish-login)
    _tmux_mcp_write rc && set -- "$@" --init-command "source $_tmux_mcp_file" ;;
esac
