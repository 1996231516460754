import pytest

_START_UP_FILE = {"bash": ".bashrc", "zsh": ".zshrc", "dash": ".shrc", "fish": ".config/fish/config.fish"}


@pytest.fixture
def set_up(open_shell, home):
    """Opens a shell such as `zsh` or `ssh-zsh`, with more lines in its start-up file."""

    def open_with(name, rc=""):
        with (home / _START_UP_FILE[name.removeprefix("ssh-")]).open("a") as file:
            file.write(rc + "\n")
        return open_shell(name)

    return open_with
