"""This package has the longer actions of `memboard release`, and their messages."""
