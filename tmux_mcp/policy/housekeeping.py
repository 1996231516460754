"""Tells tidying up that loses nothing from the other destructive commands."""

import re

from tmux_mcp.policy.commands.model import CommandClass, Part
from tmux_mcp.policy.commands.paths import GLOB, UNKNOWN, is_within
from tmux_mcp.policy.locations import Locations, overlaps

_CACHE = re.compile(
    r"/(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis|\.tox|\.nox|\.pytype|htmlcov|\.ipynb_checkpoints"
    r"|[^/]*\.egg-info|\.eggs|\.next|\.nuxt|\.svelte-kit|\.turbo|\.vite|\.parcel-cache|\.sass-cache|\.nyc_output"
    r"|\.angular/cache|\.nx/cache|\.docusaurus|\.?zig-cache|\.dart_tool|\.phpunit\.cache|\.jekyll-cache|tmp/cache"
    r"|\.npm/_(?:cacache|npx|logs)|\.gradle/caches|\.cargo/registry/cache|Xcode/DerivedData"
    r"|(?:\.cache|Library/Caches)/(?:pip|uv|pypoetry|pre-commit|go-build|golangci-lint|[Yy]arn|pnpm|node-gyp|Homebrew"
    r"|composer|ccache|sccache|typescript|deno))(?:/|$)"
    r"|/(?:[^/]*\.(?:py[co]|tsbuildinfo)|\.coverage(?:\.\*)?|\.(?:eslint|stylelint)cache|\.DS_Store"
    r"|\.phpunit\.result\.cache)$"
    r"|^/var/(?:lib/apt/lists|cache/(?:apt|apk|yum|dnf))/"
)
_DEPENDENCIES = re.compile(r"/node_modules(?:/|$)")
_INSTALLED_FOR_ALL = re.compile(
    r"/(?:lib|global|\.nvm|\.vscode[^/]*)/(?:.*/)?node_modules|^(?:~|/usr|/opt|/home)?/\*\*"
)
# Running programs keep their sockets and locks under these names.
_IN_USE = re.compile(
    r"tmux-\d+|\.?tmux-mcp.*|\.[\w-]+-(?:unix|lock)|\.s\.PGSQL.*|ssh-\w{10,}|(?:systemd|snap)-private.*"
)


def is_housekeeping(part: Part, locations: Locations) -> bool:
    if part.command_class is not CommandClass.DESTRUCTIVE or part.opaque:
        return False
    return part.routine or (bool(part.targets) and all(_is_disposable(path, locations) for path in part.targets))


def _is_disposable(path: str, locations: Locations) -> bool:
    """The text itself must show it: whatever folder a pane is in is someone's work."""
    if _is_cache(path):
        worked_in = [folder for folder in locations.precious_folders if _is_cache(folder)]
        reached = locations.reached(path)
        return all(_is_cache(each) and not any(overlaps(each, folder) for folder in worked_in) for each in reached)
    return path.startswith("/") and all(_is_temporary(each, locations) for each in locations.reached(path))


def _is_cache(path: str) -> bool:
    return bool(_CACHE.search(path) or (_DEPENDENCIES.search(path) and not _INSTALLED_FOR_ALL.search(path)))


def _is_temporary(path: str, locations: Locations) -> bool:
    folder = next((each for each in locations.temp_folders if is_within(path, each)), None)
    if folder is None or UNKNOWN in path:
        return False
    top = path[len(folder) + 1 :].partition("/")[0]
    if not top or GLOB.search(top) or _IN_USE.fullmatch(top):
        return False
    return not any(overlaps(path, each) for each in locations.precious_folders)
