"""The `theorem` package that ships beside proofkit, under a name that no file of the user's can hide."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

_spec: Any = spec_from_file_location(__name__, Path(__file__).parents[2] / "theorem" / "__init__.py")
sys.modules[__name__] = module_from_spec(_spec)
_spec.loader.exec_module(sys.modules[__name__])
