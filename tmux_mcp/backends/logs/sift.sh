# Run by writer.sh, in the log's folder, while no server reads: moves the output of each noted command to its note, and
# wipes the rest, so that nothing stays of a hidden command or of what was typed. Fails if a server has come.
#
#   shell.ID   for each shell with `shell-init` that has been in the pane: its notes, outer prompt and tmux
#   done.ID    that shell's last prompt whose command has ended
#   sifted     the offset up to which this has come, and the prompt of the command that was printing there
#   sifting    exists while the two disagree with the notes
#   spared     the jobs for whose sake older output was not wiped

half_bytes=33554432

# Sets `notes`, `outer` and `note` for a prompt's token. Fails if its line has no note, or has ended before.
find_note() {
  case $1 in *[!0-9x_]* | *_*_* | *_*x* | *_) return 1 ;; *x*_*) ;; *) return 1 ;; esac
  [ -f "shell.${1%_*}" ] && { read -r notes; read -r outer; } <"shell.${1%_*}" || return
  note=$notes/${1#*_} ended=0
  [ ! -f "done.${1%_*}" ] || read -r ended <"done.${1%_*}"
  [ -f "$note" ] && [ "${1#*_}" -gt "$ended" ]
}

is_later() { [ "${1%_*}" = "${2%_*}" ] && [ "${1#*_}" -gt "${2#*_}" ]; }

# Adds the bytes from `from` up to $1 to the open note. Of a flood, the end is kept.
save() {
  [ -f "$note" ] && [ "$1" -gt "$from" ] || return 0
  tail -c "+$((from + 1))" new | head -c "$(($1 - from))" >>"$note.out" || rm -f "$note.out" "$note.old"
  [ "$(wc -c <"$note.out")" -lt $half_bytes ] || mv "$note.out" "$note.old"
}

# Prints where each mark starts and ends, its token and its kind; last, where the whole marks end.
marks() {
  tr '\000\033' ' \n' <new | awk -v size="$1" '
    /^\]7770;<[0-9x_i]+:[SEWP]/ && (bell = index($0, "\007")) {
      colon = index($0, ":")
      print at - 1, at + bell, substr($0, 8, colon - 8), substr($0, colon + 1, 1)
    }
    { last = substr($0, 1, 7); whole = index($0, "\007") || length($0) > 4200; began = at - 1; at += length($0) + 1 }
    END {
      cut = at > size && began >= 0 && !whole && last == substr("]7770;<", 1, length(last))
      print 0, (cut ? began : size), "-", "."
    }'
}

wipe() {
  for file in $files; do
    if [ "$file" != "$newest" ] && [ "$newest" -le "$2" ] && [ ! -s spared ]; then
      rm -f "$file"
    else
      skip=$(($1 > file ? $1 - file : 0)) length=$(wc -c <"$file")
      length=$(($2 - file < length ? $2 - file : length))
      [ "$length" -gt "$skip" ] || continue
      { [ "$skip" = 0 ] || dd bs="$skip" seek=1 count=0 conv=notrunc </dev/null; head -c "$((length - skip))" /dev/zero; } 1<>"$file"
    fi
  done
}

: >sift-began
files=$(printf '%s\n' [0-9]* | sort -n)
set -- $files
oldest=$1
shift $(($# - 1))
newest=$1
end=$((newest + $(wc -c <"$newest")))
: >sifting
# Each server writes a line as it comes. One that comes after this reads only what follows `end`.
if read -r _ <&5; then rm -f sifting sift-began; exit 1; fi

start=0 open=
[ ! -f sifted ] || read -r start open <sifted
find_note "$open" || open=
if [ "$start" -lt "$oldest" ]; then
  # Output that does not begin with its start mark is known to have lost some.
  [ ! "$open" ] || rm -f "$note.out" "$note.old"
  [ ! -s "$note.end" ] || open=
  start=$oldest
fi
for file in $files; do tail -c "+$((start > file ? start - file + 1 : 1))" "$file"; done | head -c "$((end - start))" >new
size=$(($(wc -c <new))) from=0
marks "$size" >marks

while read -r first after token kind; do
  if [ "$kind" = . ]; then
    [ ! "$open" ] || save "$after"
    [ ! "$open" ] || kill -0 "${open%%x*}" || open=
    end=$((start + after))
    echo "$end $open" >sifted.new && mv sifted.new sifted
  elif [ "$open" ]; then
    # Only a mark that no earlier output can have held ends it.
    case $kind$token in
      "W${open}i") ;;
      "E$open") echo "${open#*_}" >"done.${open%_*}" ;;
      P*) is_later "$token" "$open" || is_later "$token" "$outer" || continue ;;
      *) continue ;;
    esac
    save "$after"
    open=
  elif [ "$kind" = S ] && find_note "$token"; then
    open=$token from=$first
  elif [ "$kind" = E ] && find_note "$token"; then
    from=$first
    save "$after"
    echo "${token#*_}" >"done.${token%_*}"
  fi
done <marks
rm -f sifting new marks

# An agent's job is read from the log itself, until a server has stored it.
jobs=$(ls -d job.*) spared=$(cat spared)
[ "$jobs" = "$spared" ] || printf %s "$jobs" >spared
if [ ! "$jobs" ]; then
  [ ! "$spared" ] || start=0
  wipe "$start" "$end"
elif [ "$jobs" = "$spared" ]; then
  wipe "$start" "$end"
fi

for shell in shell.*; do
  { read -r notes; read -r outer; read -r program; read -r socket; read -r pane; read -r server; } <"$shell"
  [ -d "$notes" ] || { rm -f "$shell" "done.${shell#shell.}"; continue; }
  [ ! -e broken ] || rm -f "$notes/had-pipe"
  # A policy that hides a session hides what ran in a pane that was ever there.
  "$program" -u -S "$socket" list-panes -a -f "#{==:#{pid}#{pane_id},$server$pane}" -F '#{session_name}' |
    grep -Fvx -f "$notes/sessions" >>"$notes/sessions"
  chmod -R go= "$notes"
  tidy=$notes
done
if [ "$tidy" ] && { [ "$size" -gt 1000000 ] || [ ! -p alive ] || [ ! "$(find tidied -mmin -1)" ]; }; then
  : >tidied
  /bin/sh "$tidy/tidy.sh" "${tidy%/*}"
fi
exit 0
