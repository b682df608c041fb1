"""Print each dependency at the lowest version that pyproject.toml allows, as a requirements file."""

import sys
import tomllib
from pathlib import Path

for dependency in tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"][
    "dependencies"
]:
    if ">=" not in dependency:
        sys.exit(f"{dependency} declares no lowest version")
    print(dependency.replace(">=", "=="))
