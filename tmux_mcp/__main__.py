"""Runs the command line for `python -m tmux_mcp`."""

from tmux_mcp.cli.main import main

main(prog_name="tmux-mcp")
