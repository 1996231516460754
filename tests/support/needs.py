import os

import pytest


def require(found, name):
    """Skips a test whose program is missing, except in CI, which must skip nothing."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
