import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.needs import shared_data
from tmux_mcp.errors import InvalidPolicy
from tmux_mcp.policy.files.parsing import parse_policy
from tmux_mcp.policy.files.source import load

OFFERED = {"tmux_kill_session": ["session_name"], "tmux_run_command": ["command"]}
CLEAN = 'version: "1"\ntools:\n  tmux_kill_session:\n    rules:\n      - {name: n, action: deny, reason: Nö 🙂}\n'
AS_JSON = {"tools": {"tmux_kill_session": {"rules": [{"name": "n", "action": "deny", "reason": "Nö 🙂"}]}}}


def parse(text):
    return parse_policy(text if isinstance(text, bytes) else text.encode(), "p.yaml", OFFERED)


def errors(text):
    with pytest.raises(InvalidPolicy) as raised:
        parse(text)
    return str(raised.value)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace('"1"', "1"),
        CLEAN.replace("deny", "Deny"),
        f"---\n# mine\n{CLEAN}---\n",
        CLEAN.partition("tools:\n")[2],
        CLEAN.replace("{name: n,", "{<<: {name: n},"),
        json.dumps(AS_JSON, indent="\t"),
        json.dumps(AS_JSON, separators=(",", ":")),
        json.dumps(AS_JSON["tools"]),
    ],
)
def test_files_as_people_save_them(saved):
    assert parse(saved) == parse(CLEAN)


def test_all_errors_come_at_once_with_line_and_suggestion():
    report = errors(
        "defualt: deny\n"
        "tools:\n"
        "  a: {rules: [{action: denny}]}\n"
        "  a: {}\n"
        "  b: {rules: [{rate_limit: {max: '3', windw: 60}}]}\n"
        "  c: {deny_if: [{conditions: [{path: args.x, op: regex, value: '(?!x)'}]}]}\n"
        "  d: {rules: {action: deny}}\n"
        "sessions: {deny: prod}\n"
        "categories: {exec: {}}\n"
    )
    for expected in [
        "p.yaml:1: defualt: unknown key 'defualt'. Did you mean default?",
        "p.yaml:3: tools.a.rules[0].action: unknown action 'denny'. Did you mean deny?",
        "p.yaml:4: 'a' is repeated from line 3",
        "p.yaml:5: tools.b.rules[0].rate_limit.max: must be a positive whole number",
        "Did you mean window?",
        "p.yaml:6: tools.c.deny_if[0].conditions[0].value: Bad regex",
        "p.yaml:7: tools.d.rules: must be a list",
        "p.yaml:8: sessions.deny: must be a list",
        "Did you mean execute?",
    ]:
        assert expected in report


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "blank"),
        ("# nothing\n", "blank"),
        ("{}", "blank"),
        ("deny everything", "must be a mapping"),
        ("- a", "must be a mapping"),
        ("default:", "must be one of allow, deny"),
        ("tools:\n\ta: {}", "not valid YAML"),
        ("hide: [*]", "not valid YAML"),
        ("sessions: {deny: [*-prod]}", "in quotes"),
        ("hide: [\u201ctmux_kill_session\u201d]", "word processor"),
        ("hide: [a]\n---\nhide: [b]", "second YAML document"),
        ("hide: [!!python/name:os.system ]", "not supported"),
        ("description: caf\xe9".encode("latin-1"), "Save it as UTF-8"),
        ("tool:\n  tmux_kill_session: {rules: []}", "Did you mean tools?"),
        ("tools:\ntmux_kill_session: {rules: []}", "unknown key"),
        ("a: {rules: [{conditions: [{path: state.a.n, op: lt, value: 1}]}]}", "no state block"),
        ("a: {rules: [{rate_limit: 1/hour}, {rate_limit: 2/hour}]}", "declared twice"),
        ("[" * 100_000, "nested more than"),
        (
            "a: &a [x, x]\n"
            + "".join(f"{b}: &{b} [{f'*{a},' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)),
            "aliases",
        ),
        ("a: &a [*a]", "no anchor"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_refusals(text, cause):
    assert cause in errors(text)


def test_a_huge_or_missing_file(home):
    (home / "big.yaml").write_text("hide: [a]\n" + "#" * (1 << 20))
    for name, cause in [("big.yaml", "larger than 1 MB"), ("absent.yaml", "No such file"), (".", "not a file")]:
        with pytest.raises(InvalidPolicy, match=cause):
            load(home / name, OFFERED)


def test_an_unknown_tool_or_argument_is_a_warning():
    policy = parse(
        "tmux_kill_sesion: {}\ntmux_run_command: {deny_if: [{conditions: [{path: args.comand, op: eq, value: x}]}]}"
    )
    assert "Did you mean tmux_kill_session?" in policy.warnings[0]
    assert "Did you mean command?" in policy.warnings[1]


WORDS = """tools categories sessions all_tools hide default rules require deny_if limits action conditions path op value
rate_limit max window state counter increment increment_from scope name deny lt regex in read args.x state.a.n 1/day
minute a * <<"""
words = st.sampled_from(WORDS.split())
documents = st.recursive(
    words | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=4),
)


@given(
    documents,
    st.sampled_from(["%s", '{"a": {"rules": [%s]}}', '{"a": {"limits": [%s]}}', "a: {require: [{conditions: [%s]}]}"]),
)
def test_any_document_loads_or_is_explained(document, frame):
    try:
        assert parse(frame % json.dumps(document)).tools is not None
    except InvalidPolicy as error:
        assert "p.yaml:1: " in str(error)


def test_intercepts_own_files():
    folder = shared_data("policies/intercept")
    servers = sorted(folder.glob("servers/*.yaml"))
    assert (len(servers), sum(len(load(path, OFFERED).tools) for path in servers)) == (53, 967)
    assert load(folder / "testdata/default_deny_policy.yaml", OFFERED).default_deny
    assert len(load(folder / "testdata/valid_policy.yaml", OFFERED).counters) == 4
    assert "not valid YAML" in errors((folder / "testdata/invalid_policy.yaml").read_bytes())
    report = errors((folder / "testdata/invalid_schema.yaml").read_bytes())
    places = [
        "version",
        *(f"some_tool.rules[{n}]" for n in range(7)),
        *(f"rate_limit_tool.rules[{n}]" for n in range(6)),
    ]
    assert [place for place in places if place not in report] == []
