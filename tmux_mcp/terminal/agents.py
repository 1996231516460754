"""The coding agents that are known by name, each with its command."""

# Started as a person would start them: no flag here may turn off a permission prompt.
AGENTS = {"claude": "claude", "codex": "codex", "gemini": "gemini", "opencode": "opencode", "goose": "goose session"}
