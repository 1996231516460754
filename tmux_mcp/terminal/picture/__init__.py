"""Draws captured panes as a PNG. Needs Pillow, which the `screenshot` extra installs."""
