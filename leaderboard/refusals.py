"""A refusal says why a request cannot be carried out, in words for whoever made it."""

from validation.report import Problem


class Refusal(Exception):
    def __init__(
        self, status: int, code: str, message: str, problems: list[Problem] | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message
        self.problems = problems or []


def not_possible(message: str) -> Refusal:
    """Return the refusal for an action that the state of a run or a submission rules out."""
    return Refusal(409, "not_possible", message)
