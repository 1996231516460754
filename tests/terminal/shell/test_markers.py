from hypothesis import given
from hypothesis import strategies as st

from tmux_mcp.terminal.shell.markers import Kind, Marker, MarkerReader


@given(st.binary(), st.integers(1, 40))
def test_markers_are_found_wherever_the_stream_is_split(output, size):
    data = b"echo\x1b]7770;<abcd:S0>\x07" + output + b"\x1b]7770;<abcd:E130>\x07"
    reader = MarkerReader("abcd")
    pieces = [piece for at in range(0, len(data), size) for piece in reader.feed(data[at : at + size])]
    start, end = pieces.index(Marker(Kind.START, "0")), pieces.index(Marker(Kind.END, "130"))
    assert b"".join(pieces[start + 1 : end]) == output
