# The running command goes in the window's title. The last argument keeps $_ as it was.
set_title() { printf '\e]2;%s\a' "${BASH_COMMAND//[^[:print:]]/}"; }
trap 'set_title "$_"' DEBUG
