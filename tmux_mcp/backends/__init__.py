"""Terminal programs behind one protocol, and what the operating system knows about their panes."""
