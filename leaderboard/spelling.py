"""The spelling rules, under the path from which released migrations import them."""

from validation.spelling import spelling_key, split_version

__all__ = ["spelling_key", "split_version"]
