"""What the checks need to know about each kind of shell."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Language:
    """How one kind of shell is set up, and how each check is written in it. None leaves a check out."""

    suffix: str  # of its files in rc/
    start_up_file: str
    loop: str = "for n in 1 2; do\n  echo row$n\ndone"
    bang_and_hash: str = "echo \"a!b\" 'c#d' # comment"
    last_argument: str | None = "echo $_"
    save_history: str | None = None
    unfinished: str | None = "touch theirs &&"
    has_editor: bool = True


SH = Language(suffix="sh", start_up_file=".shrc", last_argument=None, has_editor=False)
BASH = Language(suffix="bash", start_up_file=".bashrc", save_history="history >history.txt")
ZSH = Language(suffix="zsh", start_up_file=".zshrc", save_history="fc -l 1 >history.txt")
FISH = Language(
    suffix="fish",
    start_up_file=".config/fish/config.fish",
    loop="for n in 1 2\n  echo row$n\nend",
    last_argument=None,
    save_history="history >history.txt",
)
TCSH = Language(
    suffix="tcsh",
    start_up_file=".tcshrc",
    loop="foreach n (1 2)\n  echo row$n\nend",
    bang_and_hash="echo a\\!b 'c#d'",
    last_argument=None,
    save_history="history -h >history.txt",
    unfinished="touch theirs \\",
)
NUSHELL = replace(
    TCSH,
    suffix="nu",
    start_up_file=".config/nushell/config.nu",
    loop='for n in [1 2] {\n  print $"row($n)"\n}',
    bang_and_hash='print "a!b c#d" # comment',
    save_history="history | get command | save history.txt",
    unfinished="touch theirs (",
)
XONSH = replace(
    TCSH,
    suffix="xsh",
    start_up_file=".xonshrc",
    loop="for n in (1, 2):\n    print(f'row{n}')",
    bang_and_hash='print("a!b c#d") # comment',
    save_history="history show >history.txt",
    unfinished="open('theirs', 'w',",
)
