import pytest

from tmux_mcp.patterns import RegexGroup


@pytest.mark.parametrize("large", [0, 60])
def test_each_expression_of_a_group_answers_for_itself_however_large_the_group(large):
    group = RegexGroup()
    tests = [group.add(source) for source in ("^git", "(?i)PUSH$", "rm", "")]
    unmatched = [group.add(rf"{number}x\pL{{30}}") for number in range(large)]
    for text, expected in [("git push", [True, True, False, True]), ("rm git", [False, False, True, True])] * 2:
        assert [test(text) for test in tests] == expected
        assert not any(test(text) for test in unmatched)
    assert (group._combined is None) == bool(large)
