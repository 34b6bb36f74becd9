"""Where a workstation keeps what it can make again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """The folder that SIGNKIOSK_CACHE names, else the user's own cache."""
    return Path(os.environ.get("SIGNKIOSK_CACHE") or platformdirs.user_cache_dir("signkiosk")).absolute()
