"""Tell when two spellings are the same name."""

from validation.spelling import spelling_key, split_version

__all__ = ["spelling_key", "split_version"]
