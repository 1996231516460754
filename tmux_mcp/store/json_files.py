"""Reads and writes JSON files, which are checked when read and replaced in one step."""

import json
import os
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from tmux_mcp.errors import StoreFailure
from tmux_mcp.paths import replace_file

_MOST_BYTES = 4 << 20

Saved = TypeVar("Saved", bound=BaseModel)


def read(path: Path, model: type[Saved], what: str) -> Saved:
    """Raises FileNotFoundError if there is none."""
    try:
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            return model.model_validate(json.loads(file.read(_MOST_BYTES)))
    except FileNotFoundError:
        raise
    except ValidationError as error:
        problem = error.errors()[0]
        cause = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
    except (OSError, ValueError, TypeError, RecursionError) as error:
        cause = str(error)
    raise StoreFailure(
        f"{what} is damaged, or from a newer tmux-mcp ({cause}). It is kept as it is in {path}: "
        "repair or remove it there, or use another."
    )


def write(path: Path, text: str, option: str) -> None:
    """`option` is the one that chooses the folder."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        replace_file(path, text.encode())
    except OSError as error:
        raise StoreFailure(f"Cannot write {path}: {error.strerror}. Fix that, or use another {option}.") from None
