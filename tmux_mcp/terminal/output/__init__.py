"""From the bytes that a pane prints to text that can be stored, searched and returned."""
