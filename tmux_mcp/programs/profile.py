"""Defines what is known about an interactive program."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from tmux_mcp.programs.face import Face


class Kind(Enum):
    """What a program does with the terminal."""

    SHELL = auto()
    REPL = auto()  # or a database client, or a debugger
    EDITOR = auto()
    PAGER = auto()  # may fill the ordinary screen, without switching to the alternate one
    RELAY = auto()  # passes keys on to a terminal that we cannot inspect
    MULTIPLEXER = auto()  # a relay that redraws the screen, and so drops our marks
    SHELL_STARTER = auto()  # starts a shell that its command line does not name
    AGENT = auto()
    OTHER = auto()


class Dialect(StrEnum):
    """A shell language that tmux_run_command can write."""

    BASH = "bash"
    ZSH = "zsh"
    FISH = "fish"
    POSIX = "posix"
    TCSH = "tcsh"
    NUSHELL = "nushell"
    XONSH = "xonsh"


class Language(StrEnum):
    """How the policy reads what is typed into a program."""

    SHELL = "shell"  # near enough to bash for the classifier to parse
    FOREIGN_SHELL = "shell:foreign"  # opaque
    SCRIPT = "script"
    SQL = "sql"
    REDIS = "redis"
    MONGO = "mongo"
    DEBUGGER = "debugger"
    EDITOR = "editor"


class Blocks(Enum):
    """How a REPL is given several lines."""

    WHOLE = auto()  # as one paste, if it takes pastes
    PYTHON = auto()  # likewise, or else with the blank lines that Python's plain prompt needs
    FRAMED = auto()  # likewise, or else always in its frame, as its editor redraws all lines of a statement
    BY_LINE = auto()  # always, as some of its commands end with their line


@dataclass(frozen=True)
class Profile:
    """Describes one program, or several that behave alike, to both the terminal and the policy.

    Prompts are regular expressions for the start of a line, without the space at their end.
    """

    kind: Kind
    names: str  # separated by commas; the first stands for the rest in the classifier's tables
    language: Language | None = None
    prompt: str = ""  # names this program behind a relay
    vague_prompt: str = ""  # is no shell's, but may be another program's
    exit_words: str = ""  # a regular expression; what is typed after them goes to the shell
    own_language: bool = False  # known not to hand its input to a shell

    # REPLs
    more_prompt: str = ""  # those of its prompts that ask for the rest of a statement
    greeting: str = ""  # starts a row, and tells it from others with the same prompt
    blocks: Blocks = Blocks.WHOLE
    block_frame: tuple[str, str] | None = None  # around lines that it must take together
    frame_notice: str = ""  # starts what it prints as that frame opens
    quotes_keys: bool = False  # Ctrl-V makes the next key text
    drops_tabs: bool = False  # a tab cannot be typed as text

    # Pagers
    status_line: str = ""  # a regular expression to search the last row for

    # Shells
    dialect: Dialect | None = None  # None if tmux_run_command cannot drive it
    line_editor: bool = True
    raw_editor: bool = False  # its line editor reads Ctrl-C as a key, as a relay does
    continuation: str = ""  # its prompt for the rest of a command, if that is not `>`
    question_ends: tuple[str, ...] = ()  # of a question that its `read` asks through the line editor
    init_options: tuple[str, ...] = ()  # take code to run before the first prompt

    # Coding agents
    start_words: str = ""  # after its name
    resume_by_id: str = ""  # the words before a conversation's id
    resume_latest: str = ""
    interpreter: str = ""  # whose name its pane shows
    face: Face | None = None  # without one, it has no state

    @property
    def all_names(self) -> list[str]:
        return [name.strip() for name in self.names.split(",")]

    @property
    def name(self) -> str:
        return self.all_names[0]
