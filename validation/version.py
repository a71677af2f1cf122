"""The validator's identity, recorded with every attempt."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def validator_version() -> str:
    """A hash of this package's source, the same on every system."""
    root, digest = Path(__file__).parent, hashlib.sha256()
    for name in sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py")):
        digest.update(f"{name}\0{(root / name).read_text(encoding='utf-8')}\0".encode())
    return digest.hexdigest()[:12]
