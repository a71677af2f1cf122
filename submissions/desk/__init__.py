"""The maintainers' desk: what needs a person, and what they can do about it."""
