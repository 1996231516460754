version: "1"
description: Everyday work flows, whatever would destroy something waits for a person, and secrets are masked.
commands:
  housekeeping: allow
  destructive: require_approval
categories:
  destructive:
    rules:
      - action: require_approval
        reason: Ends programs and loses unsaved work
        conditions: [{path: args.own_idle_pane, op: eq, value: false}]
redact: true
