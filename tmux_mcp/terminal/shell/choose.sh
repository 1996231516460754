# Picks the script for a shell named `sh`, which on some systems is bash.
# The placeholders are run.bash and run.sh, filled in. template.py explains the notation.

if [ -n "${BASH_VERSION-}" ]; then eval @BASH_SCRIPT@; else eval @POSIX_SCRIPT@; fi
