set -u -o noclobber -o pipefail
