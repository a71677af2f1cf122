"""Finding a result on behalf of the public."""

from django.http import Http404

from leaderboard.models import Result


def public_result(key: str) -> Result:
    results = Result.objects.public().select_related("scored_run", "release", "cohort__release")
    result = results.filter(pk=key).first() if key.isalnum() else None
    if result is None:
        raise Http404(
            "There is no public result at this address. Its author may have withdrawn it."
        )
    return result


def result_with_public_evidence(key: str) -> Result:
    result = public_result(key)
    if not result.scored_run.evidence_public:
        raise Http404("This result's author has not made its evidence public.")
    return result
