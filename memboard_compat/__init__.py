"""This package keeps released import paths working after code has moved. See `moved.py`.

Each of the other packages calls `keep_old_imports` as it is imported. The project's own code uses
the new names only.
"""

from memboard_compat.finder import keep_old_imports

__all__ = ["keep_old_imports"]
