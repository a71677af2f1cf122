"""This package reads the usage and the retrieved ids that a run's rows record.

None of it changes a score or a hash. A field whose meaning is in doubt is left out.
"""
