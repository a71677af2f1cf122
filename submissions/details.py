"""Holds what a submitter states about a run, once the form has checked it."""

import dataclasses

from leaderboard.models import Description
from submissions.models import Submission
from submissions.owners import Owner


@dataclasses.dataclass(frozen=True)
class Details:
    description: Description
    contact: str = ""
    replaces: Submission | None = None
    # The remaining fields count only when the upload is created.
    field_map: dict[str, str] = dataclasses.field(default_factory=dict)
    is_unfinished: bool = False
    owner: Owner | None = None
    is_private: bool = False
