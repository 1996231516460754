"""Writes the Claude Desktop bundle into the folder given, and prints its path.

With GITHUB_REPOSITORY set, it also writes the server.json that publishes the bundle from a release there.
"""

import hashlib
import json
import os
import sys
import tomllib
import zipfile
from pathlib import Path

import tomlkit

from tmux_mcp import __version__

CHECKOUT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
PROJECT = PYPROJECT["project"]


def manifest() -> str:
    written = json.loads((CHECKOUT / "bundle/manifest.json").read_text())
    written["compatibility"]["runtimes"] = {"python": PROJECT["requires-python"]}
    shared = {key: PROJECT[key] for key in ("description", "license", "keywords")}
    return json.dumps(written | shared | {"version": __version__}, indent=2)


def pyproject() -> str:
    """With every extra, as a bundle cannot choose; at the tested versions; and without the development tools."""
    extras = [requirement for extra in PROJECT["optional-dependencies"].values() for requirement in extra]
    pins = [line for line in (CHECKOUT / "constraints.txt").read_text().splitlines() if line[:1].isalnum()]
    return tomlkit.dumps(
        {
            "build-system": PYPROJECT["build-system"],
            "project": PROJECT | {"dependencies": [*PROJECT["dependencies"], *extras]},
            "tool": {"hatch": PYPROJECT["tool"]["hatch"], "uv": {"constraint-dependencies": pins}},
        }
    )


def contents() -> dict[str, str | bytes]:
    package = [path for path in sorted(CHECKOUT.glob("tmux_mcp/**/*")) if "__pycache__" not in path.parts]
    files = [CHECKOUT / "README.md", CHECKOUT / "LICENSE", *filter(Path.is_file, package)]
    return {
        "manifest.json": manifest(),
        "pyproject.toml": pyproject(),
        "server.py": (CHECKOUT / "bundle/server.py").read_bytes(),
        **{str(path.relative_to(CHECKOUT)): path.read_bytes() for path in files},
    }


def build(folder: Path) -> Path:
    bundle, files = folder / f"tmux-mcp-{__version__}.mcpb", contents()
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(bundle, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)  # has a fixed date, so the same source gives the same bytes
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return bundle


def registry_entry(bundle: Path, repository: str) -> str:
    """The name on PyPI is another project's, so the bundle is the one package that the registry can list."""
    entry, url = json.loads((CHECKOUT / "server.json").read_text()), f"https://github.com/{repository}"
    package = {
        "registryType": "mcpb",
        "identifier": f"{url}/releases/download/v{__version__}/{bundle.name}",
        "fileSha256": hashlib.sha256(bundle.read_bytes()).hexdigest(),
        "transport": {"type": "stdio"},
    }
    name = entry["name"].replace("OWNER", repository.partition("/")[0])
    return json.dumps(
        entry | {"name": name, "repository": {"url": url, "source": "github"}, "packages": [package]}, indent=2
    )


if __name__ == "__main__":
    built = build(Path(sys.argv[1]))
    if repository := os.environ.get("GITHUB_REPOSITORY"):
        built.with_name("server.json").write_text(registry_entry(built, repository))
    print(built)
