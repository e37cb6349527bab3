"""The clang that the package ziglang brings, for machines with no other."""

import importlib.util
import os
import shutil
from pathlib import Path


def bundled_clang() -> list[str]:
    """The words of its command, or none where the library should look for clang itself."""
    if os.environ.get("WARPOOL_CLANG") or shutil.which("clang"):
        return []
    package = importlib.util.find_spec("ziglang")
    return [str(Path(package.origin).with_name("zig")), "clang"] if package and package.origin else []
