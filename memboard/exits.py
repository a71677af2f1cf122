"""Define the commands' exit codes, and the error that ends a command with a message."""

COULD_NOT_TELL = 2
WORSE = 3


class CommandError(Exception):
    """The command could not do its job, for the reason given."""


def exit_code(status: str) -> int:
    return {"accepted": 0, "rejected": 1}.get(status, COULD_NOT_TELL)
