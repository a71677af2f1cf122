"""Why a request cannot be carried out, in words for whoever made it."""

from validation.report import Problem


class Refusal(Exception):
    def __init__(
        self, status: int, code: str, message: str, problems: list[Problem] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.message, self.problems = status, code, message, problems or []
