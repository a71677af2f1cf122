"""This route of the read API compares two memory systems, cohort by cohort."""

from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.decorators import decorate_view

from leaderboard.board.head_to_head import Meeting, head_to_head
from leaderboard.pages.caching import cached_by_revision

router = Router(tags=["Results"])


class ContenderOut(Schema):
    id: str = Field(description="The result that stands for the system in this cohort.")
    score: float
    trust: str


class MeetingOut(Schema):
    benchmark: str
    release: str
    metric: str = Field(description="What the cohort's scores measure.")
    id: str = Field(description="The cohort's id.")
    label: str
    run_by: str = Field(description="Who made the two runs, in words.")
    first: ContenderOut
    second: ContenderOut
    difference: float = Field(description="The first score less the second, in points.")
    interval: tuple[float, float]
    p_value: float
    outcome: str = Field(description="The first system is ahead, behind, or too close to call.")


class HeadToHeadOut(Schema):
    first: str
    second: str
    sentence: str
    cohorts: list[MeetingOut]


@router.get(
    "/head-to-head",
    response=HeadToHeadOut,
    summary="Two memory systems, in every cohort in which both have a rank",
    url_name="head_to_head",
)
@decorate_view(cached_by_revision)
def two_systems(request: HttpRequest, first: str, second: str) -> dict[str, object]:
    found = head_to_head(first, second)
    return {
        "first": found.first,
        "second": found.second,
        "sentence": found.sentence,
        "cohorts": [_cohort(meeting) for meeting in found.meetings],
    }


def _cohort(meeting: Meeting) -> dict[str, object]:
    release = meeting.first.release
    return {
        "benchmark": release.benchmark,
        "release": release.name,
        "metric": meeting.cohort.recall_label or release.spec.score_label,
        "id": meeting.cohort.pk,
        "label": meeting.cohort.label,
        "run_by": meeting.run_by,
        "first": meeting.first,
        "second": meeting.second,
        "difference": meeting.difference.points,
        "interval": (meeting.difference.low, meeting.difference.high),
        "p_value": meeting.difference.p_value,
        "outcome": meeting.outcome,
    }
