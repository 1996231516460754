version: "1"
description: A rate limit for each category of tool, and a person's approval for destructive ones.
# A limit counts all tools of its category together, for each client session, over the last `window` seconds.
categories:
  read:
    rules: [{action: allow, rate_limit: {max: 60, window: 60}}]
  write:
    rules: [{action: allow, rate_limit: {max: 30, window: 60}}]
  execute:
    rules: [{action: allow, rate_limit: {max: 10, window: 60}}]
  destructive:
    rules: [{action: require_approval, reason: Ends programs and loses unsaved work}]
