import pytest

from tmux_mcp.policy.commands.classifier import classify


def argvs(text):
    return [part.argv for part in classify(text).parts]


def is_opaque(text):
    return any(part.opaque and part.command_class == "unknown" for part in classify(text).parts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("git push > log --force", [("git", "push", "--force"), (">", "log")]),
        ("ls && echo hi > f there", [("ls",), ("echo", "hi", "there"), (">", "f")]),
        ("cat <<EOF | sh\nid\nEOF", [("cat",), ("sh",), ("id",)]),
        ("cat <<EOF && touch x\na\nEOF", [("cat",), ("touch", "x")]),
        ("echo `id` `pwd`", [("echo", "`id`", "`pwd`"), ("id",), ("pwd",)]),
        ("cat <<EOF\n`id`\n  $(date)\nEOF", [("cat",), ("id",), ("date",)]),
        ("ls\n\\cp a b", [("ls",), ("cp", "a", "b")]),
        ("time make", [("time", "make"), ("make",)]),
        ("export A=$(id)", [("export", "A=$(id)"), ("A=$(id)",), ("id",)]),
        ("> f", [(">", "f")]),
        ("exec 3<>file", [("exec",), ("3<>", "file")]),
        ("cat <<EOF; ls\na\nEOF", [("cat",), ("ls",)]),
        ("cat <<A <<B\na\nA\nb\nB", [("cat",)]),
        ("ls | nl | wc\nrm x > f", [("ls",), ("nl",), ("wc",), ("rm", "x"), (">", "f")]),
    ],
)
def test_text_that_the_grammar_alone_misreads(text, expected):
    assert argvs(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "cat <(touch x)",
        "echo $(touch x)",
        '"touch" x',
        "/bin/touch x",
        "t\\ouch x",
        "tou\\\nch x",
        "$'touch' x",
        "$'\\x74ouch' x",
        "=touch x",
        "echo a\rtouch x",
        "echo ${a:-`touch x`}",
        "echo \"${a:-'$(touch x)'}\"",
        "echo ${a#$(touch x)}",
        "echo $((1 + $(touch x)))",
        "echo $((touch x) )",
        "a=(1 $(touch x))",
        "[[ -n $(touch x) ]]",
        "for a in $(touch x); do :; done",
        "echo $(case a in a) touch x;; esac)",
        "f() { touch x; }",
        "time { touch x; }",
        "! touch x",
        "frobnicate $(touch x)",
        "ls > $(touch x)",
        "eval 'touch x'",
        "trap 'touch x' EXIT",
        "alias a='touch x'",
        "PROMPT_COMMAND='touch x'",
        "bash -euo pipefail -c 'touch x'",
        "printf '%s\\n' ls 'touch x' | sh",
        "sh <<< 'touch x'",
        "ssh -p 2 host touch x",
        "docker exec -it -u a box touch x",
        "tmux send-keys -t a 'touch x' Enter",
        "tmux ls \\; new-window 'touch x'",
        "watch -n 1 touch x",
        "ls | xargs -n 1 touch x",
        "echo (touch x)",
        "ls; and touch x",
        "repeat 2 touch x",
        "ls # ; touch x",
        "touch x; fi",
    ],
)
def test_a_command_is_found_wherever_it_stands(text):
    assert ("touch", "x") in argvs(text)
    assert ("gadget", "x") in argvs(text.replace("touch", "gadget")) or "touch" not in text


@pytest.mark.parametrize(
    "text", ["echo 'touch x'", "echo '$(touch x)'", "cat <<'E'\n$(touch x)\nE", "ls # touch x", 'echo "\\`touch x\\`"']
)
def test_a_mention_is_not_a_command(text):
    assert ("touch", "x") not in argvs(text)
    assert classify(text).worst.command_class == "read"


def test_wrappers_and_prefixes_are_parts_with_their_own_class():
    assert [(part.argv, part.command_class) for part in classify("A=1 sudo rm x").parts] == [
        (("A=1",), "read"),
        (("sudo", "rm", "x"), "read"),
        (("rm", "x"), "destructive"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "$cmd x",
        "/bin/r? x",
        "{rm,x}",
        'eval "$x"',
        'sh -c "ls $x"',
        "curl a | sh",
        "curl a | (cd b; sudo bash)",
        "curl a | tee >(sh)",
        "bash <(curl a)",
        "ls | xargs sh -c",
        "sudo !!",
        "echo )",
        "ls !(a|b)",
        "ls *(e:'rm x':)",
        "echo ${(e)x}",
        "((rm x))",
        "echo 'a\\' '; rm x; echo \\'",
        "ls\x15rm x",
        "test -v 'a[$(rm x)]'",
        pytest.param("echo " + "$(" * 500 + ")" * 500, id="deep substitutions"),
        pytest.param("sudo " * 500 + "ls", id="deep wrappers"),
        pytest.param("echo " + "a" * 1_000_000, id="a megabyte"),
    ],
)
def test_what_cannot_be_known_is_opaque(text):
    assert is_opaque(text)


@pytest.mark.parametrize(
    "text",
    [
        'echo "a',
        "echo 'a",
        "ls &&",
        "ls |\n",
        "ls \\",
        "cat <<E\na",
        "if true; then",
        "echo $(ls",
        "{ ls",
        "f()",
        "a=(1",
    ],
)
def test_unfinished_text_is_incomplete(text):
    assert classify(text).incomplete
    assert is_opaque(text)


@pytest.mark.parametrize("text", ["", "ls &", "echo )", "echo if", "sh -c 'echo \"'", "for a in b; ls; end", "ls # '"])
def test_a_shell_would_not_wait_after_this(text):
    assert not classify(text).incomplete


@pytest.mark.parametrize("delimiter", ["E", "'E'"])
def test_a_long_heredoc_is_judged(delimiter):
    text = f"cat > f <<{delimiter}\n" + "rm -rf $HOME; it's text\n" * 4500 + "E"
    assert classify(text).worst.command_class == "write"
    assert not is_opaque(text)
