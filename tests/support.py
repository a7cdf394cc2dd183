"""Where the tests find outside data and programs."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED_DATA = ROOT.parent / "shared" / "data"


def require(condition, reason):
    """Skip a test that lacks something it needs. In CI nothing may be lacking."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
