"""This package reads a large JSON object, one member or list element at a time.

`read_entries` and `MemberReader` are the whole interface. Whatever they do to be quick, they give
the values and the verdict that `plain.loads` gives on the whole text.
"""

from validation.jsonstream.members import MemberReader
from validation.jsonstream.reader import SEQUENCE, Entry, Hints, read_entries

__all__ = ["SEQUENCE", "Entry", "Hints", "MemberReader", "read_entries"]
