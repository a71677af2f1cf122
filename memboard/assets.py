"""This module finds the folder that holds templates/ and static/."""

from pathlib import Path

# A checkout has both at its top level. A wheel has them inside this package.
_PACKAGE = Path(__file__).resolve().parent
ASSETS = _PACKAGE if (_PACKAGE / "templates/base.html").exists() else _PACKAGE.parent
