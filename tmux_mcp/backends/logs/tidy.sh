# Removes the notes under $1 that are past their time or too many, so that they stay small though no server ever runs.

cd "$1" || exit
most_notes=1000 most_kilobytes=196608

for notes in shell-*x*; do
  keep= pid=${notes#shell-}
  read -r keep <"$notes/keep"
  minutes=$(((${keep:-86400} + 59) / 60))
  if kill -0 "${pid%x*}"; then
    old=$(find "$notes" -name '*.end' -size +0 -mmin "+$minutes")
  else
    # A line that ended its shell has no exit code.
    for end in "$notes"/*.end; do [ ! -f "$end" ] || [ -s "$end" ] || { echo - >>"$end"; touch -r "${end%.end}" "$end"; }; done
    old=$(find "$notes" -name '*.end' -mmin "+$minutes")
    set -- "$notes"/[0-9]*
    [ -e "$1" ] || rm -rf "$notes"
  fi
  for end in $old; do rm -f "${end%.end}" "${end%end}"*; done
done

for end in $(ls -t shell-*x*/*.end | tail -n "+$((most_notes + 1))"); do
  [ ! -s "$end" ] || rm -f "${end%.end}" "${end%end}"*
done
ls -tsk shell-*x*/*.out shell-*x*/*.old | awk "(used += \$1) > $most_kilobytes { print \$2 }" | xargs rm -f

# The logs whose writer was killed, as by a restart of the machine.
for script in pane-????????/sift.sh; do
  log=${script%/*} keep= pid=
  [ -f "$script" ] && read -r keep <"$log/keep" || continue
  read -r pid <"$log/pid"
  kill -0 "$pid" || [ "$(find "$log" -mmin "-$((keep / 60 + 2))")" ] || rm -rf "$log"
done
