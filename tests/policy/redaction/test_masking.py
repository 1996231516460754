import random
import re
import string

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tmux_mcp.policy.redaction.masking import redact

MASK = "[REDACTED]"


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def fold(line, width):
    return "\n".join(line[start : start + width] for start in range(0, len(line), width))


def marker(edge, kind="RSA PRIVATE KEY"):
    return f"-----{edge} {kind}-----"


GITHUB = "gh" + "p_" + noise(36)
OF_KNOWN_LENGTH = [
    GITHUB,
    "AK" + "IA" + noise(16, string.ascii_uppercase),
    "github" + "_pat_" + noise(22) + "_" + noise(59),
    "sk-" + "ant-api03-" + noise(95),
    "sk-" + "proj-" + noise(156),
    "gl" + "pat-" + noise(20),
    "AI" + "za" + noise(35),
    "np" + "m_" + noise(36),
    "h" + "f_" + noise(34),
    "S" + "G." + noise(22) + "." + noise(43),
]
OPEN_ENDED = [
    "xo" + "xb-1234567890-1234567890123-" + noise(24),
    "sk" + "_live_" + noise(99),
    "py" + "pi-AgEIcHlwaS5vcmc" + noise(120),
    "ey" + "J" + noise(33) + ".ey" + "J" + noise(80) + "." + noise(43),
    "ey" + "J" + noise(33) + ".ey" + "J" + noise(9000) + "." + noise(342),
]
TOKENS = OF_KNOWN_LENGTH + OPEN_ENDED
BODY = [noise(64), noise(65)[1:], noise(66)[2:], noise(10) + "=="]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:6])
@pytest.mark.parametrize("after", ["", " and more", "\ndone", "\nHOME=/root", "\nme@box:~$", "\n3f2a9c1 Fix", "\n\nx"])
def test_a_token_goes_and_what_follows_stays(token, after):
    assert redact(f"é got {token}{after}") == f"é got {MASK}{after}"


@given(st.sampled_from(OF_KNOWN_LENGTH), st.integers(1, 200), st.integers(0, 200))
def test_a_token_wrapped_at_any_width_goes_whole(token, width, indent):
    text = fold("#" * indent + token, width) + "\nnext line"
    masked = redact(text)
    assert re.fullmatch(r"[#\n]*(\[REDACTED\]\n)+next line", masked)
    assert masked.count("\n") == text.count("\n")
    assert redact(masked) == masked


@example(OPEN_ENDED[-1], 20, 116)
@given(st.sampled_from(OPEN_ENDED), st.integers(20, 200), st.integers(0, 200))
def test_an_open_ended_token_leaves_at_most_a_tail_like_a_word(token, width, indent):
    masked = redact(fold("#" * indent + token, width) + "\nnext line")
    assert re.fullmatch(r"[#\n]*(\[REDACTED\]\n)+(\w{1,8}\n)?next line", masked)


def test_a_list_of_tokens_keeps_its_lines():
    assert redact("\n".join(TOKENS * 3) + "\nok") == f"{MASK}\n" * len(TOKENS) * 3 + "ok"


def test_colours_hide_nothing_and_stay():
    text = f"a \x1b[01;31m\x1b[K{GITHUB[:3]}\x1b[m\x1b[K{GITHUB[3:]} b"
    assert redact(text) == f"a \x1b[01;31m\x1b[K{MASK}\x1b[m\x1b[K b"


@pytest.mark.parametrize(
    "template",
    [
        "DB_PASSWORD=@@",
        'export API_KEY="@@"',
        "declare -x GH_TOKEN='@@'",
        '{"client_secret": "@@", "id": 1}',
        '{\\"password\\":\\"@@\\"}',
        "  password: @@",
        "aws_secret_access_key = @@",
        "login --password=@@ --verbose",
        "login --password @@",
        "https://h/x?access_token=@@&page=2",
        "postgres://me:@@@db:5432/app",
        "redis://:@@@h",
        "curl -H 'Authorization: Bearer @@' x",
        "Authorization: Basic @@\r\nHost: x",
        "SECRET_KEY_BASE=@@\nHOME=/root",
    ],
)
@pytest.mark.parametrize("value", ["hunter2", noise(40), "s3cr3t-pw.x"])
def test_only_the_value_goes(template, value):
    assert redact(template.replace("@@", value, 1)) == template.replace("@@", MASK, 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (fold("AWS_SECRET_ACCESS_KEY=" + noise(40), 40) + "\nok", f"AWS_SECRET_ACCESS_KEY={MASK}\n{MASK}\nok"),
        ("pg://me:hun\nter2@db", f"pg://me:{MASK}\n{MASK}@db"),
        ("pg://me:p@ss@db", f"pg://me:{MASK}@db"),
        ('PASSWORD="two \\" words"', f'PASSWORD="{MASK}"'),
        ("POSTGRES_PASSWORD: postgres", f"POSTGRES_PASSWORD: {MASK}"),
    ],
)
def test_awkward_values(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize("kind", ["RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
@pytest.mark.parametrize("part", [slice(None), slice(3), slice(2, None)])
@pytest.mark.parametrize(
    "show",
    [
        lambda lines: "$ cat key\n" + "\n".join(lines) + "\ndone\n$",
        lambda lines: "\n".join(f"{number}:{line}" for number, line in enumerate(lines, 9)),
        lambda lines: "\n".join(f"id_rsa:{number}:{line}" for number, line in enumerate(lines, 9)),
        lambda lines: '{"pem": "' + "\\n".join(lines) + '"}',
    ],
)
def test_the_body_of_a_private_key_goes(kind, part, show):
    def key(body):
        return show([marker("BEGIN", kind), *body, marker("END", kind)][part])

    assert redact(key(BODY)) == key([MASK] * len(BODY))


@pytest.mark.parametrize("width", [20, 31, 60, 63])
def test_a_wrapped_private_key_goes(width):
    masked = redact("\n".join(fold(line, width) for line in [marker("BEGIN"), *BODY, marker("END")]))
    assert masked.replace(MASK, "").replace("\n", "") == marker("BEGIN") + marker("END")


@pytest.mark.parametrize(
    "text",
    [
        "commit " + noise(40, "0123456789abcdef"),
        "app@sha256:" + noise(64, "0123456789abcdef"),
        "123e4567-e89b-12d3-a456-426614174000",
        '"integrity": "sha512-' + noise(86) + '=="',
        "\n".join([marker("BEGIN", "CERTIFICATE"), *BODY, marker("END", "CERTIFICATE")]),
        "ssh-ed25519 " + noise(68) + " me@box",
        "PWD=/home/me\nOLDPWD=/tmp\nSSH_AUTH_SOCK=/tmp/ssh-Xy1/agent.1\nTOKEN_FILE=/x\nSECRET=/run/secrets/db",
        "Password:\nhello\nPassword: \nworld",
        "max_tokens=4096 SORT_KEY=name",
        "token = get_token()\npassword: str\nself.token = token\nf(token=token, secret=a.b)\nif token == other:",
        'input("Password: ")',
        'def f(token: OAuthToken):\n    secret = f"{a}:{b}"\n    if token:  # why',
        'TOKEN=$TOKEN API_KEY="${KEY}" Authorization: Bearer $TOKEN pg://me:$PW@db',
        "http://localhost:8080\nme@box:~$",
        "task-proj-with-a-rather-long-name-here",
        "ASIA\nEUROPE\nAFRICA\nAMERICA",
        "/etc/passwd: text\nerror: invalid token: expected a name",
        "a lone surrogate \ud800",
        "",
    ],
)
def test_ordinary_output_stays(text):
    assert redact(text) == text


PIECES = [GITHUB, GITHUB[:9], *BODY, marker("BEGIN"), marker("END"), "TOKEN=", "password: ", "x://u:", "\x1b[m", MASK]


@given(st.lists(st.sampled_from([*PIECES, *"\n\n\r \"'@é\\a"])).map("".join))
def test_any_text_keeps_its_lines_and_settles(text):
    masked = redact(text)
    assert masked.count("\n") == text.count("\n")
    assert redact(masked) == masked
