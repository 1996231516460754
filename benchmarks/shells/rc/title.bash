# The running command goes in the window's title.
trap 'printf "\e]2;%s\a" "${BASH_COMMAND//[^[:print:]]/}"' DEBUG
