import base64
import io

import pytest
from PIL import Image

pytestmark = pytest.mark.also_over_ssh


def picture(agent, **arguments):
    (content,) = agent.portal.call(agent.client.call_tool, "tmux_screenshot", arguments).content
    assert content.mime_type == "image/png"
    return Image.open(io.BytesIO(base64.b64decode(content.data))).convert("RGB")


def test_a_pane_and_its_window(agent, tmux, pane):
    right = agent("tmux_split_window", pane_id=pane).json["pane_id"]
    agent.run(right, r"printf '\e[48;2;1;2;250m     \e[0m\n'")
    alone, window = picture(agent, pane_id=pane), picture(agent, pane_id=pane, window=True)
    assert window.width > 1.9 * alone.width
    halves = window.crop((0, 0, alone.width, window.height)), window.crop((alone.width, 0, *window.size))
    assert [(1, 2, 250) in {colour for _, colour in half.getcolors(1 << 20)} for half in halves] == [False, True]
