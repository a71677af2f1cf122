"""A submission's upload, attempts and run each change by themselves. Its status is derived."""

from submissions.models.attempt import OPEN_STATES, Attempt, Blame, Heartbeat, State
from submissions.models.history import Event, Mail
from submissions.models.judging import (
    CaseReservation,
    JudgeHeartbeat,
    JudgeUsage,
    JudgeVerdict,
    Judging,
    JudgingState,
    Wait,
)
from submissions.models.submission import (
    Part,
    Submission,
    SubmissionQuerySet,
    Upload,
    hash_token,
    new_submission_id,
)

__all__ = [
    "OPEN_STATES",
    "Attempt",
    "Blame",
    "CaseReservation",
    "Event",
    "Heartbeat",
    "JudgeHeartbeat",
    "JudgeUsage",
    "JudgeVerdict",
    "Judging",
    "JudgingState",
    "Mail",
    "Part",
    "State",
    "Submission",
    "SubmissionQuerySet",
    "Upload",
    "Wait",
    "hash_token",
    "new_submission_id",
]
