"""Lists every interactive program that is known by name. To add a program, add one entry."""

from tmux_mcp.programs.profile import Dialect, Kind, Language, Profile

SHELLS = (
    Profile(Kind.SHELL, "sh, dash, ash", Language.SHELL, dialect=Dialect.POSIX, line_editor=False),
    Profile(Kind.SHELL, "bash", Language.SHELL, dialect=Dialect.BASH),
    Profile(
        Kind.SHELL,
        "zsh",
        Language.SHELL,
        dialect=Dialect.ZSH,
        continuation=r"(?:(?:[db]?quote|heredocd?|cmd(?:and|or|subst)|(?:err)?pipe|for(?:each)?|while|until|if|then"
        r"|el(?:se|if)|elif-then|case|select|function|cursh|subsh|array|math(?:subst)?|cond|braceparam) ?)+>",
    ),
    Profile(
        Kind.SHELL,
        "fish",
        Language.SHELL,
        dialect=Dialect.FISH,
        question_ends=(": ",),
        init_options=("-C", "--init-command"),
    ),
    Profile(Kind.SHELL, "ksh, mksh, lksh, oksh, loksh, pdksh, rksh", Language.SHELL),
    Profile(Kind.SHELL, "rbash, rzsh, yash, posh, hush, osh, brush", Language.SHELL),
    Profile(Kind.SHELL, "tcsh, csh, bsd-csh", Language.FOREIGN_SHELL, dialect=Dialect.TCSH),
    Profile(
        Kind.SHELL,
        "nu, nushell",
        Language.FOREIGN_SHELL,
        dialect=Dialect.NUSHELL,
        raw_editor=True,
        continuation=":::",
        question_ends=(": ",),
        init_options=("-e", "--execute"),
    ),
    Profile(
        Kind.SHELL, "xonsh", Language.FOREIGN_SHELL, dialect=Dialect.XONSH, raw_editor=True, continuation=r"\.{4,}"
    ),
    Profile(Kind.SHELL, "elvish", Language.FOREIGN_SHELL),
    Profile(Kind.SHELL, "ysh", Language.FOREIGN_SHELL),
    Profile(Kind.SHELL, "murex", Language.FOREIGN_SHELL),
    Profile(Kind.SHELL, "ion", Language.FOREIGN_SHELL),
    Profile(Kind.SHELL, "pwsh, powershell", Language.FOREIGN_SHELL, prompt=r"PS (?:/|[A-Z]:\\)[^>]*>"),
)

REPLS = (
    Profile(
        Kind.REPL,
        "python, pypy, ipython, bpython, py",
        Language.SCRIPT,
        prompt=r">>>|\.\.\.|In \[\d+\]:",
        vague_prompt=r">>>>|\s*\.\.\.:|ipdb>",
        own_language=True,
    ),
    Profile(Kind.REPL, "node, nodejs", Language.SCRIPT, vague_prompt=">|debug>", own_language=True),
    Profile(Kind.REPL, "deno", Language.SCRIPT, own_language=True),
    Profile(Kind.REPL, "bun", Language.SCRIPT, own_language=True),
    Profile(
        Kind.REPL,
        "ruby, irb, pry",
        Language.SCRIPT,
        prompt=r"irb\(\S*\):[\d:]+[>*]|\[\d+\] pry\(\S*\)[>*]",
        vague_prompt=r"irb.*[>*]|.*pry\(.*[>*]",
        own_language=True,
    ),
    Profile(Kind.REPL, "tsx, ts-node", Language.SCRIPT),
    Profile(Kind.REPL, "lua", Language.SCRIPT, prompt="lua>"),
    Profile(Kind.REPL, "R, Rscript", Language.SCRIPT, vague_prompt=r"Browse\[\d+\]>"),
    Profile(Kind.REPL, "julia", Language.SCRIPT, prompt="julia>", vague_prompt=r"help\?>|\(\S+\) pkg>"),
    Profile(Kind.REPL, "php", Language.SCRIPT, prompt="php >"),
    Profile(Kind.REPL, "perl", Language.SCRIPT, vague_prompt=r" *DB<+\d+>+"),
    Profile(Kind.REPL, "osascript", Language.SCRIPT),
    Profile(
        Kind.REPL,
        "psql, pgcli",
        Language.SQL,
        prompt=r"""\w[\w.-]*[=^'"(-][*!?]?[#>]""",
        vague_prompt=r"\S+[=-][*!?]?[#>]|[\w.-]+[$*][*!?]?#|!\?>",
        exit_words=r"\\q\s*\n",
        own_language=True,
    ),
    Profile(
        Kind.REPL,
        "mysql, mariadb, mycli",
        Language.SQL,
        prompt=r"""mysql>|(?:MariaDB|MySQL) \[.*\]>| +(?:[-'"`]|/\*)>""",
        vague_prompt="->",
        own_language=True,
    ),
    Profile(
        Kind.REPL,
        "sqlite3, sqlite, duckdb, litecli",
        Language.SQL,
        prompt=r"sqlite>|duckdb>| +\.\.\.>",
        vague_prompt=r"""(?:[('"`\[/][ x\d*]*)?\.\.\.>""",
        own_language=True,
    ),
    Profile(Kind.REPL, "clickhouse-client, clickhouse, sqlcmd, cockroach, snowsql, usql", Language.SQL),
    Profile(Kind.REPL, "cqlsh", Language.SQL, prompt=r"(?:\w+@)?cqlsh(?::\w+)?>"),
    Profile(Kind.REPL, "trino", Language.SQL, prompt=r"trino(?::\w+)?>"),
    Profile(Kind.REPL, "sqlplus", Language.SQL, prompt="SQL>"),
    Profile(
        Kind.REPL,
        "redis-cli, valkey-cli, keydb-cli",
        Language.REDIS,
        prompt=r"(?:(?:[\w.-]+|\[[\w:.%]+\]):\d+|(?:redis|valkey) [^\s>]+|not connected)"
        r"(?:\[\d+\])?(?:\((?:TX|subscribed mode)\))*>",
        vague_prompt="lua debugger>",
        own_language=True,
    ),
    Profile(
        Kind.REPL,
        "mongosh, mongo",
        Language.MONGO,
        prompt=r"(?:[\w-]+ )*\[(?:direct: \w+|primary|secondary|mongos)\] [\w-]+>|[\w-]+:(?:PRIMARY|SECONDARY)>",
        own_language=True,
    ),
    Profile(Kind.REPL, "gdb, lldb, pdb", vague_prompt=r"\([A-Za-z+]*db\+*\)|gef>|pwndbg>"),
    Profile(Kind.REPL, "iex, erl", vague_prompt=r"iex.*>|(?:\(\S+@\S+\))?\d+>"),
    Profile(Kind.REPL, "ghci", vague_prompt=r"ghci>|Prelude>|\*Main>"),
    Profile(Kind.REPL, "scala", vague_prompt="scala>"),
    Profile(Kind.REPL, "jshell", vague_prompt="jshell>"),
    Profile(Kind.REPL, "gnuplot", vague_prompt="gnuplot>"),
    Profile(Kind.REPL, "octave", vague_prompt=r"octave:\d+>"),
    Profile(Kind.REPL, "nix repl", vague_prompt="nix-repl>"),
    Profile(Kind.REPL, "sftp, ftp, lftp", vague_prompt=r"s?ftp>|lftp \S+>"),
)

EDITORS_AND_PAGERS = (
    Profile(
        Kind.EDITOR,
        "vim, vi, nvi, nvim, view, vimdiff",
        Language.EDITOR,
        exit_words=r":(?:w?q|x)a?!?\s*\n|Z[ZQ]",
        own_language=True,
    ),
    Profile(Kind.EDITOR, "ed, ex", Language.EDITOR),
    Profile(Kind.EDITOR, "nano, pico, emacs, micro, hx, helix", Language.EDITOR, exit_words=r"\x18", own_language=True),
    Profile(Kind.EDITOR, "kak, joe, code, subl", Language.EDITOR),
    Profile(
        Kind.PAGER,
        "less, more",
        Language.EDITOR,
        exit_words="^q",
        own_language=True,
        status_line=r"^:$|\(END\)|--More--|^lines \d+-\d+|\(press (?:h for help|RETURN)",
    ),
    Profile(Kind.PAGER, "most, zless, zmore", Language.EDITOR),
    Profile(Kind.PAGER, "moar, ov, top"),
    Profile(Kind.OTHER, "man, info", Language.EDITOR),
    Profile(Kind.OTHER, "cat, tee", own_language=True),
)

WAYS_TO_A_SHELL = (
    Profile(Kind.RELAY, "ssh, autossh, mosh, et, rsh, rlogin"),
    Profile(Kind.RELAY, "telnet", vague_prompt="telnet>"),
    Profile(Kind.RELAY, "docker, docker-compose, podman, nerdctl, kubectl, oc, lxc, incus"),
    Profile(Kind.RELAY, "sudo, su, doas, run0, script"),
    Profile(Kind.MULTIPLEXER, "tmux, tmux:, screen, zellij, byobu, mosh-client"),  # `tmux:` is a client's title
    Profile(Kind.SHELL_STARTER, "$SHELL, login, newgrp, sg, runuser, pkexec, chroot, nsenter, unshare, fakeroot"),
    Profile(Kind.SHELL_STARTER, "nix-shell, nix develop, nix shell, guix shell, devbox shell, toolbox, distrobox, wsl"),
    Profile(Kind.SHELL_STARTER, "poetry shell, pipenv shell, hatch shell, pixi shell"),
    Profile(Kind.SHELL_STARTER, "adb shell, multipass shell, limactl shell, machinectl shell, ssm start-session"),
)

# Started as a person would start them: no word here may turn off a permission prompt.
CODING_AGENTS = (
    Profile(Kind.AGENT, "claude", resume_by_id="--resume", resume_latest="--continue"),
    Profile(Kind.AGENT, "codex", resume_by_id="resume", resume_latest="resume --last"),
    Profile(Kind.AGENT, "gemini", resume_latest="--resume latest"),
    Profile(Kind.AGENT, "opencode", resume_by_id="--session", resume_latest="--continue"),
    Profile(Kind.AGENT, "goose", start_words="session", resume_by_id="--resume --session-id", resume_latest="--resume"),
)

PROFILES = (*SHELLS, *REPLS, *EDITORS_AND_PAGERS, *WAYS_TO_A_SHELL, *CODING_AGENTS)
