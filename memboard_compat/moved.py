"""Where released names are now.

Each old module maps its old names to their new places. Under `*` is the module that has all the
others, unrenamed.
"""

MOVED: dict[str, dict[str, str]] = {
    "validation.archive": {"*": "validation.files.archive"},
    "validation.readahead": {"*": "validation.files.readahead"},
    "validation.releases": {"*": "validation.indexes"},
    "validation.sample": {"*": "validation.files.ends"},
    "validation.tabular": {"*": "validation.files.tables"},
}
