from tmux_mcp.cli.main import main

main(prog_name="tmux-mcp")
