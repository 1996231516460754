"""Masking, amid any text."""

import re
from importlib import import_module

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.policy.redaction.test_masking import MASK, PIECES, TOKENS, noise
from tests.support.fuzzing import cuts, made_of, split
from tmux_mcp.policy.redaction import token_shapes
from tmux_mcp.policy.redaction.masking import redact

SHORT_TOKENS = [token for token in TOKENS if len(token) < 200]
LABELS = ["Authorization: Bearer ", "bearer ", "--token ", '"api_key": ', "?secret=", "_KEY", "://", "sk-", "eyJ"]
TEXT = made_of([*PIECES, *SHORT_TOKENS[::3], *LABELS, *"\n\n\r\t \"'@:=\\é漢\x85\xa0\ud800", "\\n", noise(9)], most=15)
COLOUR = re.compile(r"\x1b\[[0-9;:]*[mK]")


@given(TEXT)
def test_masking_only_takes_away(text):
    masked = redact(text)
    assert redact(masked) == masked
    for before, after in zip(COLOUR.sub("", text).split("\n"), COLOUR.sub("", masked).split("\n"), strict=True):
        remaining = iter(before)
        assert all(char in remaining for char in after.replace(MASK, ""))


@given(TEXT, st.sampled_from(SHORT_TOKENS), cuts, TEXT)
def test_a_token_goes_whatever_surrounds_or_colours_it(before, token, cuts, after):
    coloured = "\x1b[1;31m".join(split(token, cuts))
    before, after = (each.replace(token, "") for each in (before, after))
    assert token[-12:] not in COLOUR.sub("", redact(f"{before} {coloured} {after}")) or token[-12:] in before + after


@pytest.mark.parametrize(("module", "name", "hint"), token_shapes._DETECTORS)
@settings(max_examples=10)
@given(data=st.data())
def test_no_token_of_a_detector_lacks_its_hint(module, name, hint, data):
    for rule in getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist:
        if not rule.pattern.startswith("aws"):
            shape = re.compile(token_shapes._for_re2(rule.pattern), re.ASCII)
            assert re.search(hint, data.draw(st.from_regex(shape, fullmatch=True)))
