"""A large JSON object, read one member or list element at a time.

`read_entries` is the whole interface. Whatever it does to be quick, it gives the values and the
verdict that `plain.loads` gives on the whole text.
"""

from validation.jsonstream.reader import SEQUENCE, Entry, Hints, read_entries

__all__ = ["SEQUENCE", "Entry", "Hints", "read_entries"]
