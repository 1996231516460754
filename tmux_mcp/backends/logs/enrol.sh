# Run by a shell that has `shell-init`: makes its folder of notes, and has the pane's log go on for as long as it lives.
# $1 is that folder, $2 the seconds for which notes are kept, and $3 the prompt that the shell was started from.
# $4, $5 and $6 are the text of writer.sh, sift.sh and tidy.sh. Two may run at once for one shell.

PATH=$PATH:/bin:/usr/bin LC_ALL=C
export PATH LC_ALL
umask 077
notes=$1 keep=$2 outer=$3 writer=$4 sift=$5 tidy=$6
home=${1%/*} id=${1##*/shell-} socket=${TMUX%,*,*} server=${TMUX%,*}
server=${server##*,}
mkdir -p "$notes" && cd "$notes" || exit
: >>log

# The one on the PATH may be of another version than the server.
program=tmux
case $(readlink "/proc/$server/exe") in */tmux*) program=/proc/$server/exe ;; esac
ask() { "$program" -u -S "$socket" "$@"; }
look() {
  facts=$(ask display-message -p -t "$TMUX_PANE" '#{pid} #{start_time} #{pane_pid} #{pane_tty} #{pane_pipe} #{@tmux-mcp-log}')
  set -- $facts
  server=$1 started=$2 process=$3 terminal=$4 piped=$5 tag=$6
}

# The terminal of an editor that was started from the pane has the pane's variables too.
is_in_pane() {
  if [ -e "/proc/${id%x*}/fd/0" ]; then
    [ "$(readlink "/proc/${id%x*}/fd/0")" = "$terminal" ] && return
  fi
  [ "/dev/$(ps -o tty= -p "${id%x*}" | tr -d ' ')" = "$terminal" ]
}

enter() {
  printf '%s\n' "$sift" >"$1/sift.$$" && mv "$1/sift.$$" "$1/sift.sh" &&
    printf '%s\n' "$notes" "$outer" "$program" "$socket" "$TMUX_PANE" "$server" >"$1/shell.$id"
}

begin_log() {
  new=$home/pane-$(od -An -N4 -tx1 /dev/urandom | tr -d ' \n')
  mkdir "$new" || return
  if printf '%s\n' "$writer" >"$new/writer.sh" && echo 0 >"$new/index" && echo "$keep" >"$new/keep" &&
    mkfifo "$new/readers" "$new/alive" && enter "$new"; then
    # The folder goes by way of an option, which tmux quotes for us.
    pipe="exec >/dev/null; cd #{q:@tmux-mcp-$$} && exec /bin/sh writer.sh 86400 #{pane_tty} #{pane_pid} true"
    tag=$(printf %s "$new" | od -An -v -tx1 | tr -d ' \n')
    began=$(ask set-option -p -t "$TMUX_PANE" "@tmux-mcp-$$" "$new" \; \
      if-shell -F -t "$TMUX_PANE" '#{pane_pipe}' '' \
      "pipe-pane -IO -t $TMUX_PANE '$pipe' ; set-option -p -t $TMUX_PANE @tmux-mcp-log $tag" \; \
      set-option -pu -t "$TMUX_PANE" "@tmux-mcp-$$" \; display-message -p -t "$TMUX_PANE" '#{@tmux-mcp-log}')
    [ "$began" = "$tag" ] && log=$new && return
  fi
  rm -rf "$new"
  look
  return 1
}

# As a server does, so that the writer cannot end meanwhile.
join_log() {
  found=$(printf "$(echo "$tag" | awk '{
    for (at = 1; at < length($0); at += 2)
      printf "\\%03o", index("123456789abcdef", substr($0, at, 1)) * 16 + index("123456789abcdef", substr($0, at + 1, 1))
  }')")
  case $found in /*pane-????????) ;; *) return 1 ;; esac
  [ -p "$found/readers" ] && exec 7<>"$found/readers" && [ -p "$found/readers" ] && [ -p "$found/alive" ] &&
    enter "$found" && log=$found
}

look
printf '%s\n' "$tidy" >"tidy.$$" && mv "tidy.$$" tidy.sh
echo "$keep" >keep
if ! is_in_pane; then
  : >off
else
  ask list-panes -a -f "#{==:#{pane_id},$TMUX_PANE}" -F '#{session_name}' | sort -u - $(ls sessions) >"sessions.$$"
  mv "sessions.$$" sessions
  # Someone who closes our pipe wants it for their own, so it is taken again only after theirs.
  log=
  if [ "$piped" = 0 ] && [ ! -e had-pipe ]; then begin_log; fi
  if [ ! "$log" ] && [ "$piped" = 1 ]; then join_log || rm -f had-pipe; fi
  if [ "$log" ] || [ ! -e had-pipe ]; then printf %s "$log" >"log.$$" && mv "log.$$" log; fi
  [ ! "$log" ] || : >had-pipe
  printf '%s\n' "$socket" "$server" "$started" "$TMUX_PANE" "$process" "$outer" >"about.$$" && mv "about.$$" about
fi
exec 7>&-
/bin/sh tidy.sh "$home" &
