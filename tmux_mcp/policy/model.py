"""Defines a policy, whichever dialect it was written in, the actions that it judges, and its decisions."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum, IntEnum, auto
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from tmux_mcp.model import Risk, Submission
from tmux_mcp.policy.commands.model import CommandClass

EVERY_TOOL = "*"
OWN_IDLE_PANE = "own_idle_pane"  # conditions read it as an argument, though no client can send it
WINDOWS = {"minute": 60, "hour": 3600, "day": 86400}


class Verdict(IntEnum):
    """Whether a call may run, must be approved or is denied. A stricter verdict compares greater."""

    ALLOW = 0
    REQUIRE_APPROVAL = 1
    DENY = 2

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Place:
    """Where the input of one pane takes effect."""

    pane_id: str
    pane_pid: int
    folder: str | None  # None behind a relay, unless that shell's hooks have named it
    program: str = ""  # the process that reads the input; empty for the pane's local shell
    is_relayed: bool = False
    shell: str = ""  # behind a relay, the id of a hooked shell
    screen: str = ""  # there too, a digest of the rows at the prompt, which any further command would change
    prompt: str = ""  # and the cursor's line, which is all that can tell the person whose shell it is

    @property
    def identity(self) -> tuple[str, ...]:
        """What tells it from another, besides its pane. Without a folder, only an unchanged screen can."""
        return (self.program, self.screen) if self.folder is None else (self.program, self.shell, self.folder)

    def still_holds(self, now: "Place") -> bool:
        comparable = replace(now, folder=None) if self.folder is None else now
        return self.pane_pid == now.pane_pid and self.identity == comparable.identity

    def __str__(self) -> str:
        if self.is_relayed:
            return f"{self.folder or 'an unknown folder'}, behind {self.program}"
        return f"{self.folder}, to {self.program}" if self.program else str(self.folder)


@dataclass(frozen=True)
class Action:
    """One call, as the policy sees it."""

    tool: str
    risk: Risk
    arguments: Mapping[str, Any] = field(default_factory=dict)  # validated, and only those that were sent
    sessions: tuple[str, ...] = ()  # a window can be in several
    pane_id: str | None = None
    pane_pid: int | None = None  # pane ids start again with each tmux server
    typed_arguments: tuple[str, ...] = ()  # those whose values reach the terminal
    at_secret_prompt: bool = False
    submissions: tuple[Submission, ...] = ()  # the whole lines that the call would have run
    folders: tuple[str, ...] = ()  # where they would run
    others: tuple[tuple[str | None, str], ...] = ()  # further panes that it touches, each with its session
    _: KW_ONLY
    places: tuple[Place, ...] = ()  # of the panes that it types into
    reader_unknown: bool = False  # nothing shows that the text does not go to a password prompt
    own_idle_pane: bool = False  # it would only close the client's own panes, and nothing runs in them

    @property
    def all_sessions(self) -> list[str]:
        return list(dict.fromkeys([*self.sessions, *(session for _, session in self.others)]))


@dataclass(frozen=True)
class Condition:
    """A test of one argument or counter, on which a rule depends."""

    path: str  # under `args.` or `state.`
    operator: str
    value: Any
    test: Callable[[Any], object] = field(compare=False, repr=False)  # of the value found at the path


@dataclass(frozen=True)
class Counter:
    """The name and time window under which calls are counted."""

    key: str
    seconds: float
    sliding: bool = False  # otherwise the windows follow the UTC calendar
    per_client: bool = False  # otherwise shared by every server with the same store


@dataclass(frozen=True)
class Limit:
    """The most that a counter may reach, and how much each call adds to it."""

    counter: Counter
    most: int | None  # None only counts
    amount: int = 1
    amount_from: str | None = None


class Effect(Enum):
    """What a rule does to the calls that it covers."""

    ALLOW = auto()
    REQUIRE = auto()  # denies unless all conditions hold
    DENY = auto()  # this and ASK apply when all conditions hold, and so always if there are none
    ASK = auto()


@dataclass(frozen=True)
class Rule:
    """One named rule for a tool or a risk category: an effect, its conditions and perhaps a limit."""

    name: str
    effect: Effect
    conditions: tuple[Condition, ...] = ()
    reason: str | None = None
    limit: Limit | None = None

    @property
    def covers_all_that_matters(self) -> bool:
        """Whether it applies to every call, or spares only the closing of an idle pane of the client's own."""
        sparing = (f"args.{OWN_IDLE_PANE}", "eq", False)
        return all((each.path, each.operator, each.value) == sparing for each in self.conditions)


@dataclass(frozen=True)
class CommandRule:
    """A verdict for the shell commands that match given words."""

    name: str
    words: tuple[str, ...]
    verdict: Verdict
    reason: str | None
    paths: tuple[str, ...] = ()  # globs


@dataclass(frozen=True)
class Commands:
    """A policy's verdicts on shell commands, by class and by rule."""

    classes: Mapping[CommandClass, Verdict] = field(default_factory=dict)
    rules: tuple[CommandRule, ...] = ()
    housekeeping: Verdict | None = None  # replaces the verdict on `destructive` for mere tidying up

    @property
    def restricts(self) -> bool:
        verdicts = (*self.classes.values(), *(rule.verdict for rule in self.rules), self.housekeeping)
        return any(verdict not in (Verdict.ALLOW, None) for verdict in verdicts)


class UpstreamTool(NamedTuple):
    """What a policy says about one tool of a proxied server."""

    risk: Risk = Risk.EXECUTE
    shell: tuple[str, ...] = ()  # the arguments that hold commands; `a.b` is `b` within `a`


@dataclass(frozen=True)
class Policy:
    """All the rules and settings of one policy file or preset. The default allows everything."""

    default_deny: bool = False
    hidden: frozenset[str] = frozenset()
    tools: Mapping[str, tuple[Rule, ...]] = field(default_factory=dict)
    categories: Mapping[Risk, tuple[Rule, ...]] = field(default_factory=dict)
    denied_sessions: tuple[str, ...] = ()
    read_only_sessions: tuple[str, ...] = ()
    commands: Commands = field(default_factory=Commands)
    redact: bool = False
    counters: Mapping[str, Counter] = field(default_factory=dict)  # those that conditions can read
    warnings: tuple[str, ...] = ()
    upstream: Mapping[str, UpstreamTool] = field(default_factory=dict, kw_only=True)

    def hides(self, tool: str) -> bool:
        return tool in self.hidden or EVERY_TOOL in self.hidden

    def shows_session(self, name: str) -> bool:
        return not any(fnmatchcase(name, glob) for glob in self.denied_sessions)

    def lets_change_session(self, name: str) -> bool:
        return not any(fnmatchcase(name, glob) for glob in self.read_only_sessions)

    def rules_for(self, tool: str, risk: Risk) -> tuple[Rule, ...]:
        return (*self.tools.get(tool, ()), *self.tools.get(EVERY_TOOL, ()), *self.categories.get(risk, ()))


@dataclass(frozen=True)
class Claim:
    """What a call would take from a counter."""

    rule: Rule
    counter: Counter
    most: int | None
    amount: int


@dataclass(frozen=True)
class Decision:
    """The policy's answer for one call: the verdict, the rule and reason behind it, and its claims on counters."""

    verdict: Verdict = Verdict.ALLOW
    rule: str | None = None
    reason: str = ""
    claims: tuple[Claim, ...] = ()
    of_text: bool = False
