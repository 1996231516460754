"""Keeps shared counters in Redis or Valkey. It is imported only with --state-dsn."""
