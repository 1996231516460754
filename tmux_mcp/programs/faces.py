"""Describes each coding agent's screen, for the versions in scripts/install-agents."""

# ruff: noqa: RUF001 (these are the characters that they draw)
from tmux_mcp.programs.face import Face, Signs

_RULE = "─{8}"
_SPINNER = "[\u2800-\u28ff]"
_LAST_ROWS = r"(?:\n.*){0,2}\Z"

CLAUDE = Face(
    box_top=_RULE,
    box_bottom=_RULE,
    box_start="[❯!]",
    empty_box="❯ ?",
    asking=Signs(
        above=rf"^ +Send or clear your message to answer.*{_LAST_ROWS}",
        no_box=rf"(?:^[─▔]{{8}}(?s:.*)^ +❯ \S|^ +❯ \d\. )(?s:.*)\b[Ee]sc\s+to\s+\w+.*{_LAST_ROWS}"
        r"|^ +❯ 1\. Yes.*(?:\n.*){1,8}\Z",
    ),
    working=Signs(title=_SPINNER, above=r"^[·✢✳✶✻✽*] (?!\w+ for \d)[^\n·(]*…", below=r"\besc to interrupt"),
    ready=Signs(
        above=r"^(?:✻ \w+ for \d.*|  ⎿  Interrupted.*)\n*(?:\n  .*)?\Z",
        below=r"\? for shortcuts|\(\S+ to cycle\)",
        below_empty=r"^ *[⏸⏵]+ [\w' ]+ on(?: · ← for agents)?(?:  .*)?$",  # beside a status line of the person's
    ),
    prompt_echo=r"^[❯!] .*(?:\n+  (?!⎿).*)*",
    not_conversation=r"\n.*\Z",
    scrolled=r"Jump to bottom|\d+ new messages? \(",
    page=0.5,
    headless=r"-p|--print|mcp|doctor|update|install",
)

CODEX = Face(
    box_top=_RULE,
    box_bottom=_RULE,
    box_start="[›!]",
    empty_box="› ?",
    asking=Signs(title=r"\[ . \] Action Required", no_box=rf"^› \d+\. (?s:.*)\b[Ee]nter\b.*{_LAST_ROWS}"),
    working=Signs(title=_SPINNER, above=r"^[•◦] .*\(\d[\w ]* • esc to interrupt\)", below=r"\besc to interrupt"),
    ready=Signs(below=r"\? (?:for )?shortcuts|← for agents|^  \S.* · [~/]"),
    starting=Signs(below=r"\A\s*\? for shortcuts\s*\Z"),
    prompt_echo=r"^› .*(?:\n\n?  (?![ ▸]|Worked for).*)*",
    not_conversation=r"\n.*\Z",
    scrolled=r"↓ (?:Back to bottom|New )",
    queue_key=b"\t",
    headless=r"exec|e|review|login|mcp|mcp-server|app-server",
    shared_client="codex-mcp-client",
    calling=r"^ *[▸•◦] .*\bCalling\s+\S+\.",
)

GEMINI = Face(
    box_top="▄{8}|╭?─{8}",
    box_bottom="▀{8}|╰?─{8}",
    box_start=r"│? [>*!](?: |$)",
    empty_box=r"│? [>*] ?",
    asking=Signs(title="✋", no_box=r"^ ?│ +● +\d+\. (?s:.*)╰─+╯(?:\n.*){0,3}\Z"),
    working=Signs(title="[✦⏲]", above=rf"^ ?{_SPINNER} .*\(esc to cancel|^  Queued \(press ↑ to edit\)"),
    ready=Signs(title="◇ +Ready", above=r"^ {20,}\? for shortcuts\n─{8}"),
    prompt_echo=r"^▄{8,}\n [>!] (?:.*\n)+?▀{8,}$",
    not_conversation=r"(?:\n.*(?:\? for shortcuts|\(esc to cancel.*))?\n─{8,}(?:\n.*){0,3}\Z",
    queue_key=b"\t",
    long_paste=r"(?s:.{501})|(?:.*\n){5}",
    folded=r"\[Pasted Text: \d+ ",
    headless=r"-p|--prompt|mcp|extensions",
)

OPENCODE = Face(
    box_top=r"(?! *┃)",
    box_bottom=" *╹",
    box_start=" *┃",
    empty_box=r" *┃.*\n *┃ {0,2}",
    asking=Signs(no_box=r"^ *┃ +△ |^ *┃ .*\benter (?:con|submit|toggle)|^ *┃ .*\besc dismiss"),
    working=Signs(below=r"\A *[■⬝]{3}|\besc (?:again to )?interrupt"),
    ready=Signs(below=r"\A *(?:[~/…]|\S+ agents\b)"),
    prompt_echo=r"(?:\f\s*\n|^ +▣ .*\n\n)(?: *┃.*(?:\n|\Z))+",  # a tool's output has the same bar
    not_conversation=r"\n.*\Z",
    page=0.5,
    # Its dialogs take every key that submits. Left first moves one from Allow to Reject, and in the box C-e undoes it.
    queue_key=b"\x1b[D\x05\r",
    headless=r"run|serve|web|mcp|auth|models|upgrade",
)
