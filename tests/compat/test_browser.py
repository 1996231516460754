"""What only the cmux app has."""

import base64
from pathlib import Path

import pytest


@pytest.fixture
def terminal():
    return "cmux"


CALLS = [
    (
        "navigate",
        {"action": "goto", "url": "https://example.invalid/b"},
        "navigate",
        {"url": "https://example.invalid/b"},
    ),
    ("navigate", {"action": "back"}, "back", {}),
    ("snapshot", {"interactive": True, "max_depth": 3}, "snapshot", {"interactive": True, "max_depth": 3}),
    ("eval", {"script": "document.title"}, "eval", {"script": "document.title"}),
    ("click", {"selector": "#go"}, "click", {"selector": "#go"}),
    ("fill", {"selector": "#name", "value": ""}, "fill", {"selector": "#name", "text": ""}),
    ("type", {"selector": "#name", "text": "a"}, "type", {"selector": "#name", "text": "a"}),
    ("wait", {"text": "Go", "timeout_ms": 10}, "wait", {"text_contains": "Go", "timeout_ms": 10}),
    ("get", {"property": "url"}, "url.get", {}),
    (
        "get",
        {"property": "attr", "selector": "#name", "attribute": "id"},
        "get.attr",
        {"selector": "#name", "attr": "id"},
    ),
    ("tab", {"action": "switch", "tab_index": "0"}, "tab.switch", {"index": 0}),
    ("console", {"type": "console", "action": "clear"}, "console.clear", {}),
    ("console", {"type": "errors", "action": "clear"}, "errors.list", {"clear": True}),
]


def test_each_tool_sends_the_apps_own_params(client):
    assert "cmux_browser_open" in client.error("browser_click", selector="#go")
    client("browser_open", url="https://example.invalid/a")
    for tool, arguments, method, params in CALLS:
        client(f"browser_{tool}", **arguments)
        sent = client.stand_in.requests[-1]
        given = {name: value for name, value in sent["params"].items() if not name.endswith("_id")}
        assert (sent["method"], given) == (f"browser.{method}", params)


def test_a_browser_is_read_as_a_page_and_never_typed_into(client):
    browser = client("new_pane", type="browser", url="https://example.invalid/a").json["surface"]
    assert "example.invalid/a" in client("browser_get", property="url").raw
    snapshot = client("browser_snapshot", surface=browser).json
    assert snapshot["snapshot"] and "page" not in snapshot
    client.error("browser_wait", selector="#never", timeout_ms=10)
    assert "no terminal" in client.error("send", surface=browser, text="x")
    assert (client("broadcast", text="true").json["total"], client("read_all").json["total"]) == (1, 1)
    client("close_surface", surface=browser)
    assert client.surfaces() == [client.surface]


def test_pictures_never_replace_a_file(client, home):
    client("new_surface", type="browser", url="https://example.invalid/a")
    image, caption = client.agent.portal.call(
        client.agent.client.call_tool, "cmux_browser_screenshot", {"out": "a.png"}
    ).content
    assert (base64.b64decode(image.data), caption.text) == (
        (home / "a.png").read_bytes(),
        f'{{"screenshot":"{home}/a.png"}}',
    )
    assert Path(client("screenshot").json["screenshot"]).read_bytes().startswith(b"\x89PNG")
    assert "exists" in client.error("screenshot", output_path="a.png")
    assert ".png" in client.error("browser_screenshot", out=".bashrc")
    client("rename_workspace", title="prod")
    assert "policy hides" in client.connect("sessions: {deny: [prod]}").error("cmux_screenshot")
