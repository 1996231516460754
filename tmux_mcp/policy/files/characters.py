"""Undoes what word processors and web pages do to typed text."""

import unicodedata

_PLAIN = str.maketrans(
    {
        "\u2014": "--",
        "\u2010": "-",
        "\u2011": "-",
        "\u2212": "-",
        "\u201c": '"',
        "\u201d": '"',
        "\u2018": "'",
        "\u2019": "'",
    }
)


def as_typed(text: str) -> str:
    """With plain spaces, dashes and quotes, and without invisible characters."""
    kept = (" " if char.isspace() else char for char in text if unicodedata.category(char) != "Cf")
    words = "".join(kept).translate(_PLAIN).split(" ")
    return " ".join(map(_without_en_dash, words)).strip()


def _without_en_dash(word: str) -> str:
    """It replaces both `-` and `--`. More than three letters are taken for a long flag."""
    is_long = word.startswith("\u2013") and len(word) > 4 and word[1] not in "-\u2013"
    return "-" * is_long + word.replace("\u2013", "-")
