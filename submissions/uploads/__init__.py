"""This package gets a file into storage, with the upload protocol, its quotas and the stores."""
