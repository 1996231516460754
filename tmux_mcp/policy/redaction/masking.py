"""Replaces secrets by a mask, and keeps the text around them and the number of lines."""

from collections.abc import Iterable, Iterator

from tmux_mcp.policy.redaction.colours import COLOUR, with_colours
from tmux_mcp.policy.redaction.http_credentials import authorization_values, url_passwords
from tmux_mcp.policy.redaction.named_values import named_values
from tmux_mcp.policy.redaction.private_keys import private_keys
from tmux_mcp.policy.redaction.scanning import MASK, Span
from tmux_mcp.policy.redaction.tokens import known_tokens
from tmux_mcp.policy.redaction.wrapping import Page

_FINDERS = (known_tokens, private_keys, url_passwords, authorization_values, named_values)
_MOST_PASSES = 4


def redact(text: str) -> str:
    data = text.encode(errors="surrogatepass")
    # A mask changes how its neighbours read, so repeat until a second call would find nothing.
    for _ in range(_MOST_PASSES):
        masked = _mask_once(data)
        if masked == data:
            break
        data = masked
    return data.decode(errors="surrogatepass")


def _mask_once(data: bytes) -> bytes:
    page = Page(COLOUR.sub(b"", data))
    spans = _merged(span for find in _FINDERS for span in find(page))
    parts, position = [], 0
    for start, end in with_colours(spans, data):
        parts += [data[position:start], b"\n".join(map(_mask_line, data[start:end].split(b"\n")))]
        position = end
    return b"".join([*parts, data[position:]])


def _mask_line(secret: bytes) -> bytes:
    # Colours stay, or one that ends inside the secret would run on.
    return MASK + b"".join(COLOUR.findall(secret)) + (b"\r" if secret.endswith(b"\r") else b"")


def _merged(spans: Iterable[Span]) -> Iterator[Span]:
    start = end = 0
    for next_start, next_end in sorted(spans):
        if next_start > end:
            if end > start:
                yield start, end
            start = next_start
        end = max(end, next_end)
    if end > start:
        yield start, end
