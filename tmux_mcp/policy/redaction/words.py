"""Tells ordinary words, as people and programs print them, from pieces of a random secret."""

import re

_SEPARATORS = re.compile(rb"[^A-Za-z0-9]+")
_WORD = re.compile(
    rb"(?:[a-z]{1,16}|[A-Z]{1,16}|[a-z]{0,12}(?:[A-Z][a-z]{2,12}){1,4})\d{0,4}|\d{0,14}|\d{1,4}[a-z]{1,2}"
)
_UNPRONOUNCEABLE = re.compile(rb"(?i)[b-df-hj-np-tv-xz]{6}|([a-z])\1{3}")
_HASH = re.compile(rb"[0-9a-f]{7,12}|[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4}")


def is_ordinary(text: bytes) -> bool:
    """Words, numbers, a hash or a UUID."""
    if _HASH.fullmatch(text) and not text.isalpha():
        return True
    return all(map(_WORD.fullmatch, _SEPARATORS.split(text))) and not _UNPRONOUNCEABLE.search(text)
