"""`python -m benchmarks.large_commands`: the CPU time of judging 100 KB commands under `careful`. None is run."""

import tempfile
import time
from pathlib import Path

from tmux_mcp.cli.settings import Settings
from tmux_mcp.cli.state import build_guard
from tmux_mcp.model import Reading, Risk, Submission
from tmux_mcp.policy.model import Action

SIZE = 100_000
PYTHON, NODE = "python3 - <<'E'\n{}\nE", "cat > a.js <<'E'\n{}\nE\nnode a.js"
# A frame, and what fills it. `#` counts up.
SHAPES = [
    *(("{}", each) for each in ("ls; ", "ls && ", "ls | ", "rm /tmp/a#; ", "rm -f /tmp/#/*/a; ", "a#=#; ", "cd a#; ")),
    *(("{}", each) for each in ("a=# && ", "f#() { a=1; }; ", "if a; then b=#; fi; ", "echo # >> s; sh s; ")),
    *(("{}", each) for each in ("mv a# /tmp/b#; rm /tmp/c#; ", "echo a > #/s; sh s; ", "mkdir -p #; ", "! ", "(", "a")),
    *(("rm {}", each) for each in ("/tmp/a# ", "a#/__pycache__ ", "/tmp/{a,b}{c,d}{e,f}# ", "$HOME/# ", "-f ", "a/")),
    *(("gadget {}", each) for each in ("a# ", "rm ", "sudo ", "'rm #' ", "'a b' ", "find ", "'gadget \"ls a\"; b' ")),
    *(("find . {} -delete", each) for each in ("-name # -o ", "\\( ", "! -name # ", "-exec rm {} + ", "\\( a \\) ")),
    *(("for a in 1 2 3 4 5 6 7 8 9; do {} done", each) for each in ("rm /tmp/$a#; ", "echo $a; ", "b=$a; ")),
    ("for a in 1 2 3 4 5 6 7 8 9; do echo {}; done", "$a"),
    (f"a='{'b ' * 900}'; echo {{}}", "$a "),
    (f"a={'b' * 1900}; cat > f <<E\n{{}}\nE", "$a"),
    ("cat > f <<E\n{}\nE", "some $HOME text #\n"),
    *(
        (PYTHON, each)
        for each in ("os.unlink(a#)\n", "a# = 1\n", "'''", "a", " ", "os.system('ls #')\n", "for ", "a, ")
    ),
    *((PYTHON + "\n", "os.unlink(a)\n" + each * 2000) for each in ("a ", "with ", "a=", "import ", "{a,", "\n", "(")),
    *((NODE, each) for each in ("`${", "=/", "/*", "exec(", "fs.rmSync('/tmp/#');", '"a",', "run('a');", "{ ")),
    *(("psql -c '{}'", each) for each in ("select 1; ", "( ", "alter ", "\\a ", "$a$ ", "a ", "\n")),
    *(("gdb -ex '{}'", each) for each in ("pipe -d a ", "with ", "shell ls\n", "| ", "thread apply a -b ")),
    *((frame, "a ") for frame in ("ssh h {}", "git {}", "mongosh --eval '{}'", "redis-cli {}", "vim -c '{}'")),
    *(("perl -e '{}'", each) for each in ("%x(", "`", "system ", " ")),
]


def filled(frame: str, piece: str) -> str:
    pieces = (piece.replace("#", str(count)) for count in range(SIZE // len(piece)))
    body = "".join(pieces)
    return frame.replace("{}", body if len(body) <= SIZE else body[:SIZE].rpartition(piece[-2:])[0] + piece[-2:], 1)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        guard = build_guard(Settings(policy="careful", state_dir=folder), {}, enforcing=False)
        timings = []
        for frame, piece in SHAPES:
            submission = Submission(filled(frame, piece), Reading.AT_PROMPT)
            start = time.process_time()
            decision = guard.decide_uncounted(
                Action("", Risk.EXECUTE, submissions=(submission,), folders=(str(Path.cwd()),))
            )
            timings.append((time.process_time() - start, f"{frame[:30]!r} of {piece[:30]!r}: {decision.verdict}"))
    print(f"{len(timings)} shapes; the slowest:")
    for seconds, shape in sorted(timings, reverse=True)[:8]:
        print(f"  {seconds:.2f} s  {shape}")


if __name__ == "__main__":
    main()
