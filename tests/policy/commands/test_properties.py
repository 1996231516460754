import shlex

from hypothesis import given
from hypothesis import strategies as st

from tmux_mcp.policy.commands.classifier import classify, classify_input

COMMANDS = ["ls", "touch x", "gadget", "rm -rf x", "git push -f", "echo a > f", "psql -c 'drop table t'", "$cmd", "> f"]
# `{text}` takes the command as it is, and `{quoted}` as one word.
WRAPPERS = [
    "ls && {text}",
    "{text}\nls",
    "( {text} ) | cat",
    "{{ {text}; }} 2>/dev/null",
    'echo "$( {text} )"',
    "cat <( {text} )",
    "if true; then {text}; fi",
    "for a in b; do {text}; done",
    "eval {quoted}",
    "sudo -u app env A=1 timeout 5 bash -lc {quoted}",
    "ssh host {quoted}",
    "docker exec box sh -c {quoted}",
    "kubectl exec pod -- sh -c {quoted}",
    "find . -exec sh -c {quoted} \\;",
    "ls | xargs sh -c {quoted}",
    "echo {quoted} | sh",
    "watch {quoted}",
    "tmux new-window {quoted}",
]
PIECES = [
    *"'\"`\\(){}[]<>|&;#$!=\n -",
    "$(",
    "${",
    "<<",
    "((",
    "[[",
    "if ",
    "case ",
    " in ",
    "ls",
    "sh ",
    "sed ",
    "tmux ",
]


@given(st.sampled_from(COMMANDS), st.lists(st.sampled_from(WRAPPERS), min_size=1, max_size=4))
def test_wrapping_never_lowers_the_class(text, wrappers):
    for wrapper in wrappers:
        before = classify(text).worst.command_class
        text = wrapper.format(text=text, quoted=shlex.quote(text))
        assert classify(text).worst.command_class.rank >= before.rank


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text())
def test_any_text_is_judged_without_a_fault(text):
    judgement = classify(text)
    typed = [part for program in ("psql", "python", "vim", "mongosh") for part in classify_input(program, text).parts]
    assert not any("classifier failed" in part.reason for part in [*judgement.parts, *typed])
    assert not judgement.incomplete or any(part.opaque for part in judgement.parts)
