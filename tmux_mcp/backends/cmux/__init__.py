"""The back end for the cmux app on macOS, over its control socket."""
