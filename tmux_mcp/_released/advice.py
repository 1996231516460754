"""The released ways to word and mask an error, both of which the gate now does in one step."""

from contextlib import AbstractContextManager

from tmux_mcp.compat.advice import family_of
from tmux_mcp.errors import USUAL_TOOLS
from tmux_mcp.gate.finish import errors_worded
from tmux_mcp.model import Mask


def advice_for(tool_name: str) -> AbstractContextManager[None]:
    family = family_of(tool_name, borrowed=True)
    return errors_worded(lambda: {ability: names[0] for ability, names in family.items()}, str)


def errors_masked(mask: Mask) -> AbstractContextManager[None]:
    return errors_worded(lambda: USUAL_TOOLS, mask)
