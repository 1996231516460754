version: "1"
description: The agent may look, and do nothing else.
categories:
  write:
    rules: [{action: deny, reason: This server is read-only}]
  execute:
    rules: [{action: deny, reason: This server is read-only}]
  destructive:
    rules: [{action: deny, reason: This server is read-only}]
