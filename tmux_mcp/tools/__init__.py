"""The native tools, by topic. Each is one value with its arguments and its risk."""
