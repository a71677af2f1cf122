"""Getting a file into storage: the protocol, its quotas and the stores."""
