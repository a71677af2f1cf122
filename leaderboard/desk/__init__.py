"""The maintainers' tools for releases, names and published figures."""
