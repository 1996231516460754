import pytest

from tmux_mcp.terminal.picture import fonts


@pytest.fixture(autouse=True, params=["system fonts", "no fonts"])
def font_folders(request, monkeypatch):
    if request.param == "no fonts":
        monkeypatch.setattr(fonts, "FONT_FOLDERS", ())
