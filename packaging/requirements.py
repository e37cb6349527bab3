"""Prints the Python package's requirements, with those of the named extras and dependency groups."""

import sys
import tomllib
from pathlib import Path

settings = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())
lists = settings["project"]["optional-dependencies"] | settings["dependency-groups"]
named = [requirement for name in sys.argv[1:] for requirement in lists[name]]
print(*settings["project"]["dependencies"], *named, sep="\n")
