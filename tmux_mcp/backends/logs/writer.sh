# The command of a pane's pipe: keeps the pane's output in this folder for as long as someone may want it.
# $1 is the seconds for which to go on for a job while no server reads; 0 leaves nothing behind.
# $2 and $3 are the pane's terminal and process. The rest is a command to run at the end.
#
#   0, 4194371, ...  the output, each file named after its offset in the whole
#   index            a line for each of those files, and for the end, which wakes a reader on another machine
#   readers          a FIFO that each server holds open. A line in it is the seconds to linger once they are gone
#   alive            a FIFO that is held open while output is copied; renamed `broken` if that fails,
#                    and `closed` if the pane has
#   job.NONCE        for each job whose result no server has stored yet
#   shell.ID         for each shell with `shell-init`, which keeps the log going while it lives. See sift.sh
#
# The pipe is two-way, so tmux frees it as soon as the copying ends.

PATH=$PATH:/bin:/usr/bin LC_ALL=C
export PATH LC_ALL
umask 077
longest=$1 terminal=$2 process=$3
shift 3
file_bytes=4194304 kept_bytes=67108864 pause=2 start_seconds=10

copy() {
  trap 'kill -9 $!; exit' TERM
  start=0 size=0
  set -- 0
  : >>0
  while :; do
    dd bs=65536 count=256 <&3 >>"$start" &
    wait $! || { mv alive broken; break; }
    before=$size size=$(wc -c <"$start")
    if [ $size -le $before ]; then
      { [ -c "$terminal" ] && kill -0 "$process"; } || mv alive closed
      break
    fi
    if [ $size -ge $file_bytes ]; then
      start=$((start + size)) size=0
      true >>"$start"
      echo "$start" >>index
      set -- "$@" "$start"
      while [ $((start - $2)) -ge $kept_bytes ]; do rm -f "$1"; shift; done
    fi
  done
  rm -f alive
  echo end >>index
}

# Blocks, at no cost, until the last server has let go, however it ends.
await_no_readers() {
  while read -r seconds <&5; do linger=$seconds alone=0; done
}

# False once the job's end mark is in the log, or if it never began, as its server was killed before it typed.
may_run() {
  cat $(tail -n 2 index) </dev/null | grep -q "<${1#job.}:E[0-9]*>" && return 1
  case $begun in *" $1 "*) return 0 ;; esac
  [ "$alone" -lt "$start_seconds" ] && return
  { [ ! -f 0 ] || cat [0-9]* | grep -q "<${1#job.}:[SW][0-9]*>"; } && begun="$begun $1 "
}

is_wanted() {
  [ -p alive ] || return 1
  [ "$alone" -lt "$linger" ] && return
  [ "$alone" -lt "$longest" ] || return 1
  for job in job.*; do
    [ -f "$job" ] || continue
    case $ended in *" $job "*) continue ;; esac
    may_run "$job" && return
    ended="$ended $job "
  done
  return 1
}

has_shell() {
  [ -p alive ] || return 1
  for shell in shell.*; do
    shell=${shell#shell.}
    kill -0 "${shell%x*}" && return
  done
  return 1
}

# Only after output, or every ten minutes for the sake of old notes. It fails if a server has come.
sift() {
  for file in [0-9]*; do
    [ sift-began -nt "$file" ] && [ $((alone % 600)) != 0 ] && continue
    /bin/sh sift.sh || alone=0
    break
  done
}

exec 3<&0 </dev/null 4<>readers 5<readers 4>&- 6<>alive
echo $$ >pid
(exec 5<&-; copy) &
copier=$!
exec 3<&- 6>&-

linger=0 alone=0 begun= ended=
while :; do
  await_no_readers
  if is_wanted || { has_shell && { sift; true; }; }; then
    sleep $pause
    alone=$((alone + pause))
    continue
  fi
  # No server can join under this name. One that joined just before is waited for.
  mv readers closing
  await_no_readers
  is_wanted || has_shell || break
  mv closing readers
done

[ -p alive ] && kill "$copier"
wait
[ ! -f sift.sh ] || /bin/sh sift.sh
rm -f alive closing pid
(cd / && exec "$@" 5<&-) &
for job in job.*; do
  [ -f "$job" ] && [ "$longest" -gt 0 ] && exit
done
case $PWD in *pane-????????) rm -rf "$PWD" ;; esac
